"""Options of the commands that use a broker."""

from pathlib import Path
from typing import Annotated

from typer import Option

RECORDINGS = Path("recordings")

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
