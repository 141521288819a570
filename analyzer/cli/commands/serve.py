import re
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from analyzer.cli import options, service_options


def command(
    meeting_files: Annotated[
        list[Path] | None,
        Argument(metavar="[MEETING.toml]...", help="With none, any meeting that appears."),
    ] = None,
    broker: options.Broker = None,
    broker_port: service_options.BrokerPort = 0,
    share: Annotated[
        str | None, Option(metavar="K/N", help="Take the Kth of N shares of the meetings.")
    ] = None,
    model: options.ModelFile = None,
    scores: options.Scores = None,
    seconds: options.Seconds = None,
    record: service_options.Record = service_options.RECORDINGS,
    no_record: service_options.NoRecord = False,
) -> None:
    """Score the meetings that `capture` or your own trackers send to a broker.

    It records the measurements, with no pictures or sound, and resumes from them after a restart.

    \b
    Examples:
      meeting-analyzer serve --broker mqtt://hub:1883
      meeting-analyzer serve meeting.toml --broker mqtts://hub:8883
      meeting-analyzer serve --broker mqtt://hub:1883 --share 1/2
    """
    import asyncio
    from contextlib import suppress
    from functools import partial

    from analyzer.common.outputs import scores_file
    from analyzer.evidence.load import load_model
    from analyzer.live.host import open_broker
    from analyzer.live.recorder import check_folder
    from analyzer.live.remote import listed_meetings
    from analyzer.live.service import Service, Share
    from analyzer.live.session import SessionSettings
    from analyzer.live.standby import Standby
    from bridge import loop
    from bridge.broker import Broker

    part = Share(*_numbers(share)) if share else None
    scorer = load_model(model)
    listed = listed_meetings(meeting_files or (), scorer)
    folder = None if no_record else record

    async def serve(address: Broker) -> None:
        with scores_file(scores, meeting_files or (), live=True) as file:
            settings = SessionSettings(record=folder, scores=file)
            await Service(address, scorer, settings, listed=listed, share=part).run()

    async def main() -> None:
        async with open_broker(broker, broker_port) as address:
            if folder:
                check_folder(folder)
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await Standby(address, listed, *(part or Share())).run(partial(serve, address))

    loop.run(main())


def _numbers(share: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", share)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise BadParameter("write 1/2 for the first of two services", param_hint="--share")
    return int(found[1]), int(found[2])
