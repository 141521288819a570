"""Publishes one feed's events and health."""

import asyncio
import itertools
import logging
from collections.abc import AsyncGenerator, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, aclosing, closing
from dataclasses import dataclass

from analyzer.sources.feed import Feed, Link
from bridge.broker import Broker
from bridge.messages import Event, Roster, Status
from bridge.publisher import InvalidEventError, Publisher

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    feed: Feed
    roster: Roster
    broker: Broker
    real_time: bool  # if so, a feed that falls behind analyses fewer frames
    limit_s: int | None = None

    @property
    def name(self) -> str:
        return ", ".join(self.feed.participants)


async def work(job: Job, link: Link) -> None:
    """Publish until the feed or the meeting ends, or `link.stop` is set."""
    async with AsyncExitStack() as stack:
        publishers = {
            id_: await stack.enter_async_context(
                Publisher(job.broker, job.roster.meeting, id_, roster=job.roster, patient=True)
            )
            for id_ in job.feed.participants
        }
        lead = publishers[job.feed.participants[0]]
        link.now, link.channels = lead.now if job.real_time else None, lead.channels
        warned = False
        async for events in await stack.enter_async_context(aclosing(_seconds(job, link))):
            for event in events:
                await _send(publishers[event.participant], event)
            if lead.ended:
                break
            for publisher in publishers.values():
                publisher.report(_status(publisher.participant, link))
            if link.state == "overloaded" and not warned:
                warned = True
                log.warning(f"{job.name}: {link.detail}")
            link.channels = lead.channels


async def _seconds(job: Job, link: Link) -> AsyncGenerator[list[Event]]:
    def batches() -> Generator[list[Event]]:
        yield from itertools.islice(job.feed.events(link), job.limit_s)

    if not job.feed.decodes:
        with closing(batches()) as quick:
            for events in quick:
                yield events
        return
    loop, slow = asyncio.get_running_loop(), batches()
    with ThreadPoolExecutor(1) as thread:
        try:
            while found := await loop.run_in_executor(thread, next, slow, None):
                yield found
        finally:
            link.stop.set()
            await loop.run_in_executor(thread, slow.close)


async def _send(publisher: Publisher, event: Event) -> None:
    try:
        await publisher.send(event)
    except InvalidEventError as error:
        log.warning(f"{error}; that second counts as unknown")
        await publisher.send(Event(participant=event.participant, second=event.second))


def _status(participant: str, link: Link) -> Status:
    return Status(
        participant=participant,
        # A feed has not ended until all that it observed is acknowledged.
        state="running" if link.state in ("starting", "ended") else link.state,
        fps=link.fps,
        drops=link.drops,
        reconnects=link.reconnects,
        detail=link.detail,
    )
