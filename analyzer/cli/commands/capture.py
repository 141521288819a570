from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from analyzer.cli import options


def command(
    meeting_file: Annotated[Path, Argument(metavar="MEETING.toml", show_default=False)],
    broker: Annotated[str, Option(metavar="URL", help="mqtt://HOST:PORT or mqtts://HOST:PORT.")],
    only: Annotated[
        list[str] | None,
        Option(metavar="ID", help="A participant at this machine; repeat it for several."),
    ] = None,
    meeting_id: options.MeetingId = None,
    seconds: options.Seconds = None,
) -> None:
    """Send this machine's feeds to a broker, for `serve` to score.

    \b
    Examples:
      meeting-analyzer capture meeting.toml --broker mqtt://hub:1883
      meeting-analyzer capture meeting.toml --only P1 --only P2 --broker mqtts://hub:8883
    """
    from analyzer.live.remote import capture, capture_jobs
    from bridge import loop
    from bridge.broker import Broker

    jobs = capture_jobs(meeting_file, Broker.at(broker), only or (), meeting_id, seconds)
    loop.run(capture(jobs))
