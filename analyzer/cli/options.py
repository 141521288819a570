"""Arguments and options that several commands share."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

if TYPE_CHECKING:
    from analyzer.sources.opening import Source

Sources = Annotated[
    list[Path],
    Argument(
        metavar="SOURCE...",
        help="A meeting file, videos (one a seat), a look-at CSV, OpenFace CSVs, a recording, "
        "or snap:N to fetch a public game.",
        show_default=False,
    ),
]
Turns = Annotated[Path | None, Option(metavar="FILE", help="Who spoke when, as RTTM or VTT.")]
Marks = Annotated[Path | None, Option(metavar="FILE", help="A spreadsheet of game boundaries.")]
MeetingId = Annotated[str | None, Option("--id", help="The meeting's id, as used in topics.")]
Seconds = Annotated[int | None, Option(min=1, metavar="N", help="Stop after N seconds.")]
Scores = Annotated[Path | None, Option(metavar="FILE", help="Write one dashboard frame a line.")]
ModelFile = Annotated[
    Path | None, Option("--model", metavar="FILE", help="Score with a model made by `train`.")
]
Layout = Annotated[
    Literal["table", "seats", "room", "panorama", "call"] | None,
    Option(help="How people are placed."),
]
Game = Annotated[
    Literal["resistance", "avalon"] | None,
    Option(case_sensitive=False, help="Count this game's teams, votes and missions as evidence."),
]
Tracker = Annotated[Literal["litert", "mediapipe"] | None, Option(help="The face tracker.")]
Fps = Annotated[float | None, Option(min=1, max=60, help="Frames analysed a second [default: 10].")]
Window = Annotated[
    int | None,
    Option("--window", min=1, metavar="SECONDS", help="Length of the networks [default: 60]."),
]
Deceivers = Annotated[int | None, Option(min=1, help="How many players have a deceiving role.")]
TwoPass = Annotated[
    bool, Option("--two-pass/--one-pass", help="Calibrate look-at on the whole recording first.")
]
Broker = Annotated[str | None, Option(metavar="URL", help="mqtt://HOST:PORT or mqtts://HOST:PORT.")]
Force = Annotated[bool, Option("--force", help="Replace an earlier output of the same name.")]


@dataclass
class SourceOptions:
    """Options that win over the meeting file. A command takes them all as one parameter."""

    turns: Turns = None
    marks: Marks = None
    game: Game = None
    layout: Layout = None
    deceivers: Deceivers = None
    window_s: Window = None
    fps: Fps = None
    tracker: Tracker = None
    fov_deg: Annotated[
        float | None, Option(min=5, max=360, help="How wide a shared camera sees, in degrees.")
    ] = None
    screens: Annotated[
        bool | None, Option(help="Whether people have screens to look at.", show_default=False)
    ] = None
    align: Annotated[
        bool | None,
        Option(
            help="Line files up by sound [default: where they share it].",
            show_default=False,
        ),
    ] = None

    @property
    def settings(self) -> dict[str, Any]:
        """The meeting file's settings that were given."""
        return {name: value for name, value in asdict(self).items() if value is not None}

    def open(self, paths: Sequence[Path], **more: Any) -> Source:
        from analyzer.sources.opening import open_source

        return open_source(paths, **self.settings, **more)
