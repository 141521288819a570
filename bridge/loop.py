"""The event loop that commands run on."""

import asyncio
import signal
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any


def run(main: Coroutine[Any, Any, object]) -> bool:
    """Run until done, or cancel at Ctrl-C or SIGTERM. Return whether it ran to its end."""
    stops = (signal.SIGINT, signal.SIGTERM)
    before = [signal.getsignal(number) for number in stops]
    # Windows' default loop cannot watch the MQTT client's socket.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        loop = runner.get_loop()
        task = loop.create_task(main)
        for number in stops:
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(task.cancel))
        try:
            loop.run_until_complete(task)
        except asyncio.CancelledError:
            return False
        finally:
            for number, handler in zip(stops, before, strict=True):
                signal.signal(number, handler)
    return True


async def wait(event: asyncio.Event, timeout_s: float | None) -> bool:
    """Wait for an event for at most this long, and return whether it is set."""
    with suppress(TimeoutError):
        async with asyncio.timeout(timeout_s):
            await event.wait()
    return event.is_set()


@asynccontextmanager
async def running(*jobs: Coroutine[Any, Any, None]) -> AsyncIterator[list[asyncio.Task[None]]]:
    """Run jobs for as long as the block does. The first error in one is raised at its end."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        yield tasks
    finally:
        if alive := [task for task in tasks if task.cancel()]:
            await asyncio.wait(alive)
        errors = [task.exception() for task in tasks if not task.cancelled()]
    for error in filter(None, errors):
        raise error


async def race(*jobs: Coroutine[Any, Any, None]) -> None:
    """Run jobs until the first of them ends or fails."""
    async with running(*jobs) as tasks:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
