"""Arguments and options of the commands that read a data set."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

DatasetPath = Annotated[
    Path,
    Argument(
        metavar="DATASET",
        help="A folder of games with labels.csv, or the SNAP release (folder or tar.gz).",
        show_default=False,
    ),
]
Labels = Annotated[
    Path | None, Option(metavar="FILE", help="The roles [default: labels.csv in the data set].")
]
Deceiving = Annotated[
    list[str] | None,
    Option(
        metavar="ROLE", help='A deceiving value of the column "role". Repeat it, or use commas.'
    ),
]
Weighted = Annotated[
    bool, Option("--weighted", help="Take SNAP's weighted networks where a game has them.")
]
Jobs = Annotated[
    int | None, Option(min=1, metavar="N", help="Recordings to read at once [default: one a core].")
]
