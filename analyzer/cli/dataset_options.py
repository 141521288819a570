"""Arguments and options of the commands that read a data set."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, get_args

from typer import Argument, Option

from bridge.errors import UserError

if TYPE_CHECKING:
    from bridge.messages import Channel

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
Method = Annotated[
    Literal["auto", "gaze", "liarornot", "play"],
    Option(
        help="gaze uses looks and speech; liarornot adds faces and works where gaze is unknown; "
        "play uses teams, votes and missions."
    ),
]
Channels = Annotated[
    str,
    Option(
        metavar="LIST",
        show_default=False,
        help="Let liarornot use mfcc, appearance or both. These can identify a person.",
    ),
]


def channels_of(text: str) -> list[Channel]:
    from bridge.messages import Channel

    known: tuple[Channel, ...] = get_args(Channel)
    names = set(text.casefold().replace(",", " ").split())
    if unknown := names - set(known):
        raise UserError(f'--channels: no channel "{min(unknown)}"; use {" or ".join(known)}')
    return [channel for channel in known if channel in names]
