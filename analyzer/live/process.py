"""A worker in a process of its own, which is restarted if it crashes."""

import asyncio
import logging
import os
import sys
import threading
import time
from functools import partial

from analyzer.common.children import GRACE_S, Child, ChildCrashError
from analyzer.live.worker import Job, work
from analyzer.sources.feed import Link
from bridge import loop
from bridge.errors import UserError

POLL_S = 0.2  # the selector loop cannot wait for a process on Windows
FIRST_RESTART_S, LAST_RESTART_S = 0.5, 10.0
FILE_ATTEMPTS = 3  # a file that crashes its worker will do so again
NICENESS = 5  # on a busy machine, the service that makes the frame goes before the workers
FINISH_S = GRACE_S / 2  # to have the last events acknowledged; the rest is for saying goodbye

log = logging.getLogger(__name__)


async def supervise(job: Job) -> None:
    """Run a job to its end. A live feed is restarted for ever; a file's error is raised."""
    if not job.feed.decodes:
        return await work(job, Link())
    delay_s, attempts = FIRST_RESTART_S, 0
    while True:
        started_s = time.monotonic()
        try:
            return await _run_child(job)
        except UserError as error:
            attempts += 1
            crashed = isinstance(error, ChildCrashError)
            # In a meeting that `run` hosts, one worker's trouble must not end the others' evening.
            restarts_for_ever = job.roster.live and (job.roster.hosted or crashed)
            if not (restarts_for_ever or (crashed and attempts < FILE_ATTEMPTS)):
                raise
            log.warning(f"{error}; starting it again")
        if time.monotonic() - started_s > LAST_RESTART_S:
            delay_s = FIRST_RESTART_S
        await asyncio.sleep(delay_s)
        delay_s = min(2 * delay_s, LAST_RESTART_S)


async def _run_child(job: Job) -> None:
    with Child(partial(_work_in_child, job), job.name) as child:
        try:
            while child.running:
                await asyncio.sleep(POLL_S)
        finally:
            child.stop()
            deadline_s = time.monotonic() + GRACE_S + POLL_S
            while child.running and time.monotonic() < deadline_s:
                await asyncio.sleep(POLL_S / 10)
        if list(child) != [True]:
            raise ChildCrashError(f"the worker for {job.name} was stopped")


def _work_in_child(job: Job, stop: threading.Event) -> list[bool]:
    """Return whether the job ran to its end."""
    link = Link()
    if sys.platform != "win32":
        os.nice(NICENESS)

    async def until_stopped() -> None:
        while not stop.is_set():
            await asyncio.sleep(POLL_S)
        link.stop.set()
        await asyncio.sleep(FINISH_S)

    return [loop.run(loop.race(work(job, link), until_stopped()))]
