from pathlib import Path
from typing import Annotated

from typer import Option

from analyzer.cli import dataset_options, options


def command(
    dataset: dataset_options.DatasetPath,
    json: Annotated[Path | None, Option(metavar="FILE", help="Write every figure as JSON.")] = None,
    method: dataset_options.Method = "auto",
    channels: dataset_options.Channels = "",
    model: Annotated[
        Path | None,
        Option(metavar="FILE", help='Judge a ready model, or "default", instead of training.'),
    ] = None,
    windows: Annotated[
        str | None,
        Option(
            metavar="SECONDS",
            help='Window lengths beside the whole game, or "none" [default: '
            "60,120,180,300,420,600,840; with --model, 60].",
        ),
    ] = None,
    shuffle_roles: Annotated[
        bool, Option("--shuffle-roles", help="A control: deal the roles again first.")
    ] = False,
    game: options.Game = None,
    labels: dataset_options.Labels = None,
    deceiving: dataset_options.Deceiving = None,
    weighted: dataset_options.Weighted = False,
    jobs: dataset_options.Jobs = None,
) -> None:
    """Measure how well deceivers are found in games left out of training.

    \b
    Examples:
      meeting-analyzer evaluate comm-f2f-Resistance.tar.gz --labels node_role.csv
      meeting-analyzer evaluate games/ --deceiving werewolf --json results.json
      meeting-analyzer evaluate games/ --model default
    """
    from analyzer.analysis.dataset.folder import open_dataset
    from analyzer.analysis.evaluation import training
    from analyzer.analysis.evaluation.protocol import WINDOWS_S
    from analyzer.cli.evaluation import (
        RESULTS_START,
        print_evaluation,
        windows_of,
        write_evaluation,
    )
    from analyzer.common.outputs import check_output
    from analyzer.evidence.load import load_model

    ready = load_model(model) if model else None
    wanted = ready.channels if ready else dataset_options.channels_of(channels)
    windows_s = windows_of(windows) if windows is not None else WINDOWS_S[: 1 if ready else None]
    opened = open_dataset(dataset, labels=labels, deceiving=deceiving or (), weighted=weighted)
    if json:
        check_output(json, opened.files, ours=RESULTS_START)
    games = training.labelled_games(opened, wanted, jobs, game)
    if ready:
        evaluation = training.evaluate_model(games, ready, windows_s, shuffle_roles=shuffle_roles)
    else:
        chosen = training.choose_method(method, games, wanted)
        evaluation = training.evaluate(games, chosen, windows_s, shuffle_roles=shuffle_roles)
    evaluation.notes += [f"Left out: {problem}" for problem in opened.problems]
    if json:
        write_evaluation(json, evaluation)
    print_evaluation(evaluation)
