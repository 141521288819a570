"""What `run`, `replay` and `demo` share: a broker, a dashboard, a meeting and its results."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import AsyncExitStack, ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

from analyzer.attention.table import TableAttention
from analyzer.outputs import scores_file
from analyzer.progress import track
from analyzer.replay.sources import Source
from analyzer.scoring.base import Model
from analyzer.service.host import check_free, host, open_broker
from analyzer.service.recorder import check_folder
from bridge import loop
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
    on_frame: Callable[[Frame], None] | None = None,
    on_dashboard: Callable[[str], None] | None = None,
) -> bool:
    """Run a meeting and print its summary. Return False if it was interrupted."""
    last: Frame | None = None
    live = source.roster.live or record is not None
    total = min(
        filter(None, (seconds, None if source.roster.live else source.seconds)), default=None
    )
    over = False
    progress = track(iter(lambda: over, True), "Seconds scored", total)

    async def main() -> None:
        async with AsyncExitStack() as stack:
            address = await stack.enter_async_context(open_broker(broker, broker_port))
            if broker is not None:
                await check_free(address, source.roster.meeting)
            if record:
                check_folder(record)
            write = stack.enter_context(frame_writer(scores, source.files, live=live))
            log.info(f"Frames: {address.url}, topic {topic(source.roster.meeting, 'dashboard')}")

            async def show() -> None:
                from bridge.dashboard.server import serve_dashboard

                url = await stack.enter_async_context(serve_dashboard(address, port=port))
                if broker is not None:  # it may hold other meetings
                    url += ("&" if "?" in url else "?") + urlencode(
                        {"meeting": source.roster.meeting}
                    )
                print(f"Dashboard: {url}", flush=True)
                if on_dashboard:
                    on_dashboard(url)

            def take(frame: Frame) -> None:
                nonlocal last
                write(last := frame)
                next(progress)
                if on_frame:
                    on_frame(frame)

            await host(
                source,
                model,
                address,
                speed=speed,
                seconds=seconds,
                record=record,
                attention=attention,
                on_frame=take,
                meanwhile=show if dashboard else None,
            )

    try:
        finished = loop.run(main())
    finally:
        over = True
        if last:
            next(progress, None)  # the bar goes when its items end
    if last:
        from analyzer.cli.summary import print_summary

        print_summary(last, source.roster)
    return finished


@contextmanager
def frame_writer(
    path: Path | None, inputs: Iterable[Path], *, live: bool
) -> Iterator[Callable[[Frame], None]]:
    """Give a function that writes a scores file. A full disk does not stop a live meeting."""
    failed = False

    def write(frame: Frame) -> None:
        nonlocal failed
        try:
            if file and not failed:
                file.write(frame)
        except OSError as error:
            if not live:
                raise
            failed = True
            log.error(f"{path}: no more scores are written ({error.strerror}); scoring goes on")

    with ExitStack() as stack:
        file = stack.enter_context(scores_file(path, inputs))
        yield write
        if failed:
            with suppress(OSError):  # closing tries the failed write again
                stack.close()
