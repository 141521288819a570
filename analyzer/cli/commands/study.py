from pathlib import Path
from typing import Annotated

import typer

from analyzer.cli import dataset_options, options


def command(
    path: dataset_options.DatasetPath,
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="Where the tables go.")] = Path(
        "tables"
    ),
    labels: dataset_options.Labels = None,
    deceiving: dataset_options.Deceiving = None,
    weighted: dataset_options.Weighted = False,
    model: options.ModelFile = None,
    game: options.Game = None,
    layout: options.Layout = None,
    fps: options.Fps = None,
    tracker: options.Tracker = None,
    jobs: dataset_options.Jobs = None,
    force: options.Force = False,
) -> None:
    """Tabulate a data set: a row for each game, round and player.

    It also writes pairs, whole games, proposals, a codebook, and the versions and settings used.
    A recording that cannot be read is reported and left out.

    \b
    Examples:
      meeting-analyzer study games --out tables
      meeting-analyzer study games --deceiving werewolf --out tables
    """
    from analyzer.analysis.dataset.folder import open_dataset
    from analyzer.analysis.study import FILES, write_study

    dataset = open_dataset(path, labels=labels, deceiving=deceiving or (), weighted=weighted)
    settings = {"game": game, "layout": layout, "fps": fps, "tracker": tracker}
    count = write_study(dataset, out, model=model, settings=settings, jobs=jobs, force=force)
    typer.echo(f"Wrote {count} game(s) in {out}: {', '.join(FILES)}")
    if dataset.problems:
        typer.echo(f"{len(dataset.problems)} left out; provenance.json says why")
