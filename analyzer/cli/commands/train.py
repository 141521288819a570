from pathlib import Path
from typing import Annotated

from typer import Option

from analyzer.cli import dataset_options, options


def command(
    dataset: dataset_options.DatasetPath,
    out: Annotated[Path, Option(metavar="FILE", help="The model file to write.")] = Path(
        "model.json"
    ),
    method: dataset_options.Method = "auto",
    channels: dataset_options.Channels = "",
    game: options.Game = None,
    labels: dataset_options.Labels = None,
    deceiving: dataset_options.Deceiving = None,
    weighted: dataset_options.Weighted = False,
    jobs: dataset_options.Jobs = None,
    force: options.Force = False,
) -> None:
    """Fit a model on labelled games, for --model.

    \b
    Examples:
      meeting-analyzer train games/ --out ours.json
      meeting-analyzer train games/ --deceiving werewolf,minion --method liarornot
      meeting-analyzer run meeting.toml --model ours.json
    """
    from analyzer.analysis.dataset.folder import open_dataset
    from analyzer.analysis.evaluation.training import choose_method, labelled_games, train
    from analyzer.common.outputs import check_output
    from analyzer.evidence.model_file import write_model
    from bridge.errors import UserError
    from bridge.limits import MAX_ID_CHARS
    from bridge.messages import DISCLAIMER

    wanted = dataset_options.channels_of(channels)
    opened = open_dataset(dataset, labels=labels, deceiving=deceiving or (), weighted=weighted)
    if out.is_dir():
        raise UserError(f"{out}: is a folder; give a file's name, such as model.json")
    if out.is_file() and out.stat().st_size and not force:
        raise UserError(f"{out}: already exists; choose another name with --out, or add --force")
    check_output(out, opened.files, force=force)
    games = labelled_games(opened, wanted, jobs, game)
    model = train(games, choose_method(method, games, wanted), out.stem[:MAX_ID_CHARS])
    write_model(out, model)
    print(f"Wrote {out}: a {model.method} model from {model.games} game(s).")
    if model.summary.ci95 is None:
        print("Too few games to measure its accuracy.")
    else:
        auroc, (low, high) = model.summary.auroc, model.summary.ci95
        print(f"AUROC on games left out: {auroc:.2f} ({low:.2f} to {high:.2f}); 0.5 is chance.")
    if model.method != "play" and any(one.play for one in games):
        print("It scores behaviour, and the shipped model of play joins it; `evaluate` shows both.")
    print(DISCLAIMER)
