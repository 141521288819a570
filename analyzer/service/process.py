"""A worker in a process of its own, which is restarted if it crashes and never outlives its parent.

The job goes to the child on its standard input, so no password is in its arguments. The end of
that input tells it to stop, and comes too when the parent is killed.
"""

import asyncio
import logging
import os
import pickle
import threading
import time
from contextlib import suppress

from analyzer import children
from analyzer.feed import Link
from analyzer.service.worker import Job, work
from bridge import loop
from bridge.errors import UserError

POLL_S = 0.2  # the selector loop cannot wait for a process on Windows
FIRST_RESTART_S, LAST_RESTART_S = 0.5, 10.0
FILE_ATTEMPTS = 3  # a file that crashes its worker will do so again
FINISH_S = 1.5  # for a stopping worker to have its last events acknowledged
EXIT_S = 1.5  # and then to say goodbye
MAX_ERROR_BYTES = 2000  # fits any pipe's buffer

log = logging.getLogger(__name__)


async def supervise(job: Job) -> None:
    """Run a job to its end. A live feed is restarted for ever; a file's error is raised."""
    if not job.feed.decodes:
        await work(job, Link())
        return
    delay_s, attempts = FIRST_RESTART_S, 0
    while True:
        started_s = time.monotonic()
        status, error = await _run_child(job)
        if status == 0:
            return
        attempts += 1
        trouble = error or f"the worker for {job.name} crashed (status {status})"
        # In a meeting that `run` hosts, one worker's trouble must not end the others' evening.
        stubborn = job.roster.live and (job.roster.hosted or not error)
        if not stubborn and (error or attempts >= FILE_ATTEMPTS):
            raise UserError(trouble)
        if time.monotonic() - started_s > LAST_RESTART_S:
            delay_s = FIRST_RESTART_S
        log.warning(f"{trouble}; starting it again")
        await asyncio.sleep(delay_s)
        delay_s = min(2 * delay_s, LAST_RESTART_S)


async def _run_child(job: Job) -> tuple[int, str]:
    with children.start(__name__) as child:
        assert child.stdin and child.stdout
        try:
            with suppress(OSError):  # it has died already
                pickle.dump(job, child.stdin)
                child.stdin.flush()
            while child.poll() is None:
                await asyncio.sleep(POLL_S)
        finally:
            with suppress(OSError):  # closing tries a failed write again
                child.stdin.close()
            try:
                deadline_s = time.monotonic() + FINISH_S + EXIT_S + POLL_S
                while child.poll() is None and time.monotonic() < deadline_s:
                    await asyncio.sleep(POLL_S / 10)
            finally:
                child.kill()
        return child.wait(), child.stdout.read().decode(errors="replace")


async def _work_while_wanted(job: Job, from_parent: int) -> None:
    link, events = Link(), asyncio.get_running_loop()
    task = asyncio.current_task()
    assert task

    def watch_parent() -> None:
        os.read(from_parent, 1)
        link.stop.set()
        time.sleep(FINISH_S)
        events.call_soon_threadsafe(task.cancel)
        time.sleep(EXIT_S)
        os._exit(1)

    threading.Thread(target=watch_parent, daemon=True).start()
    await work(job, link)


def _main() -> None:
    from_parent, to_parent = children.take_pipes()
    finished = False
    with suppress(EOFError, BrokenPipeError), open(from_parent, "rb", closefd=False) as pipe:
        try:
            finished = loop.run(_work_while_wanted(pickle.load(pipe), from_parent))
        except UserError as error:
            os.write(to_parent, str(error).encode(errors="replace")[:MAX_ERROR_BYTES])
    os._exit(0 if finished else 1)  # a thread may be stuck in a dead camera's connection


if __name__ == "__main__":
    _main()
