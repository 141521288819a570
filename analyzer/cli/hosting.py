"""What `run`, `replay` and `demo` share: a broker, a dashboard, a meeting and its results."""

import asyncio
import logging
import sys
from collections.abc import Callable
from contextlib import AsyncExitStack, closing, suppress
from pathlib import Path

from analyzer.common.outputs import scores_file
from analyzer.common.progress import track
from analyzer.engine.attention.table import TableAttention
from analyzer.engine.scoring import Model
from analyzer.live.host import check_free, host, open_broker
from analyzer.live.recorder import check_folder
from analyzer.sources.opening import Source
from bridge import loop
from bridge.broker import Broker
from bridge.dashboard.phones import PhoneEntrance
from bridge.messages import Frame
from bridge.topics import topic

log = logging.getLogger(__name__)


def play(
    source: Source,
    model: Model,
    *,
    broker: str | None = None,
    broker_port: int = 0,
    speed: float | None = 1.0,
    seconds: int | None = None,
    scores: Path | None = None,
    record: Path | None = None,
    attention: TableAttention | None = None,
    dashboard: bool = True,
    port: int | None = None,
    phones: PhoneEntrance | None = None,
    on_dashboard: Callable[[str], None] | None = None,
    on_end: Callable[[], None] | None = None,
) -> bool:
    """Run a meeting, print its summary and call `on_end`. Return False if it was interrupted.

    At a terminal, the page of a meeting that was played back then stays until Ctrl-C.
    """
    meeting = source.roster.meeting
    live = source.roster.live or record is not None
    progress = MeetingProgress(source, seconds)

    async def show(address: Broker, stack: AsyncExitStack) -> None:
        from bridge.dashboard.server import serve_dashboard

        pinned = None if broker is None else meeting  # a given broker may hold other meetings
        serving = serve_dashboard(address, port=port, meeting=pinned, phones=phones)
        links = await stack.enter_async_context(serving)
        links.announce()
        if on_dashboard:
            on_dashboard(links.host)

    async def score(address: Broker, stack: AsyncExitStack) -> None:
        with scores_file(scores, source.files, live=live) as file:

            def take(frame: Frame) -> None:
                if file:
                    file.write(frame)
                progress.count(frame)

            log.info(f"Frames: {address.url}, topic {topic(meeting, 'dashboard')}")
            await host(
                source,
                model,
                address,
                speed=speed,
                seconds=seconds,
                record=record,
                attention=attention,
                on_frame=take,
                meanwhile=(lambda: show(address, stack)) if dashboard else None,
            )

    async def main() -> None:
        async with AsyncExitStack() as stack:
            address = await stack.enter_async_context(open_broker(broker, broker_port))
            if broker is not None:
                await check_free(address, meeting)
            if record:
                check_folder(record)
            if phones:
                await stack.enter_async_context(phones.serving(address))
            with suppress(asyncio.CancelledError), closing(progress):  # Ctrl-C gets a summary too
                await score(address, stack)
                progress.finished = True
            progress.print_summary()
            if on_end:
                on_end()
            if progress.finished and dashboard and not live and sys.stdout.isatty():
                print("The meeting has ended. Its page stays open until you press Ctrl-C.")
                await asyncio.Event().wait()

    loop.run(main())
    return progress.finished


class MeetingProgress:
    """Shows the seconds as they are scored, and then the last one's results."""

    def __init__(self, source: Source, limit_s: int | None) -> None:
        self.finished = False
        self._roster = source.roster
        self._last: Frame | None = None
        self._closed = False
        lengths = filter(None, (limit_s, None if source.roster.live else source.seconds))
        ticks = iter(lambda: self._closed, True)
        self._bar = track(ticks, "Seconds scored", min(lengths, default=None))

    def count(self, frame: Frame) -> None:
        self._last = frame
        next(self._bar)

    def close(self) -> None:
        self._closed = True
        if self._last:
            next(self._bar, None)  # the bar goes when its items end

    def print_summary(self) -> None:
        from analyzer.cli.summary import print_summary

        if self._last and self._last.participants:
            print_summary(self._last, self._roster)
