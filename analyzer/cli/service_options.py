"""Options of the commands that use a broker."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

RECORDINGS = Path("recordings")
INTERRUPTED = 130  # the status with which a shell reports Ctrl-C
SLOWEST, FASTEST = 0.01, 10_000

Speed = Annotated[
    str, Option(metavar="1|10|max", help="Times real time, or max for as fast as it can go.")
]
BrokerPort = Annotated[
    int,
    Option(
        min=0,
        max=65535,
        metavar="PORT",
        help="The embedded broker's port [default: any free one].",
        show_default=False,
    ),
]
NoDashboard = Annotated[bool, Option("--no-dashboard", help="Serve no web page.")]
DashboardPort = Annotated[
    int | None, Option("--port", min=0, max=65535, metavar="PORT", help="The web page's port.")
]
Record = Annotated[Path, Option(metavar="FOLDER", help="Where recordings go.")]
NoRecord = Annotated[bool, Option("--no-record", help="Keep no recording.")]


def parse_speed(text: str) -> float | None:
    if text.lower() == "max":
        return None
    try:
        if SLOWEST <= (times := float(text.lower().removesuffix("x"))) <= FASTEST:
            return times
    except ValueError:
        pass
    raise BadParameter(f"give max, or a number from {SLOWEST} to {FASTEST}", param_hint="--speed")
