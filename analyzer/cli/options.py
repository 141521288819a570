"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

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
    Literal["table", "seats", "room", "call"] | None, Option(help="How people are placed.")
]
Tracker = Annotated[Literal["litert", "mediapipe"] | None, Option(help="The face tracker.")]
Fps = Annotated[float | None, Option(min=1, max=60, help="Frames analysed a second [default: 10].")]
Window = Annotated[
    int | None, Option(min=1, metavar="SECONDS", help="Length of the networks [default: 60].")
]
Deceivers = Annotated[int | None, Option(min=1, help="How many players have a deceiving role.")]
TwoPass = Annotated[
    bool, Option("--two-pass", help="Calibrate look-at on the whole recording first.")
]
Broker = Annotated[str | None, Option(metavar="URL", help="mqtt://HOST:PORT or mqtts://HOST:PORT.")]
Force = Annotated[bool, Option("--force", help="Replace an earlier output of the same name.")]
