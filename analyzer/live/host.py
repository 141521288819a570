"""A whole meeting on one machine: its workers and its session, joined by a broker."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import msgspec

from analyzer.engine.attention.table import TableAttention
from analyzer.engine.scoring import Model
from analyzer.live.process import supervise
from analyzer.live.session import Session, SessionSettings, new_session
from analyzer.live.worker import Job
from analyzer.sources.opening import Source
from bridge.broker import Broker
from bridge.client import Client
from bridge.connection import Delivery
from bridge.errors import UserError
from bridge.limits import MAX_SECOND
from bridge.local import announced
from bridge.loop import running
from bridge.messages import Frame, State
from bridge.topics import Kind, parse, topic
from bridge.wire import read

HEARD: tuple[Kind, ...] = ("events", "hello", "status", "marks", "roster", "recall")
RETAINED_S = 0.2  # for a broker to send what it has retained
HEAR_END_S = 1.0  # for workers to hear that the meeting has ended
ALIVE_S = 2.5  # a running meeting publishes a frame within this


@asynccontextmanager
async def open_broker(address: str | Broker | None, port: int = 0) -> AsyncIterator[Broker]:
    """Give the broker at an address or, with none, an embedded one on this port."""
    if address is not None:
        yield Broker.at(address)
        return
    from bridge.embedded import embedded_broker

    async with embedded_broker(port) as broker:
        with announced(broker):
            yield broker


async def check_free(broker: Broker, meeting: str) -> None:
    """Refuse a broker that does not answer, or on which this meeting is being scored."""
    async with Client(broker, [topic(meeting, "state"), topic(meeting, "dashboard")]) as client:
        with suppress(TimeoutError):
            async with asyncio.timeout(RETAINED_S) as limit:
                async for name, payload, retained in client:
                    if name == topic(meeting, "dashboard") and not retained:
                        raise UserError(
                            f'meeting "{meeting}" is already running on {broker.url}; '
                            "give this one another --id"
                        )
                    if (state := read(payload, State)) and state.state in ("running", "paused"):
                        limit.reschedule(asyncio.get_running_loop().time() + ALIVE_S)


async def host(
    source: Source,
    model: Model,
    broker: Broker,
    *,
    speed: float | None = 1.0,
    seconds: int | None = None,
    record: Path | None = None,
    attention: TableAttention | None = None,
    on_frame: Callable[[Frame], None] | None = None,
    meanwhile: Callable[[], Awaitable[None]] | None = None,
) -> None:
    """Run a meeting to its end. A speed of None is as fast as it can go.

    Cancelling it ends the meeting in good order. `record` is a folder. `meanwhile` runs while the
    workers start, and ends before the meeting begins.
    """
    roster = msgspec.structs.replace(source.roster, session=new_session(), hosted=True)
    id_ = roster.meeting
    settings = SessionSettings(
        record=record,
        inputs=source.inputs,
        fed=frozenset(person for feed in source.feeds for person in feed.participants),
        speed=speed,
        limit_s=seconds or MAX_SECOND,
        on_frame=on_frame,
        attention=attention,
    )

    def connected() -> None:
        if client.connections > 1:
            session.reconnected()

    async def route() -> None:
        async for delivery in client:
            if where := parse(delivery.topic):
                session.offer(where, delivery)

    async def score() -> None:
        if meanwhile:
            await asyncio.sleep(0)  # the workers go first
            await meanwhile()
        await session.run()

    unscored = msgspec.json.encode(State(state="waiting", session=roster.session))
    client = Client(
        broker,
        [topic(id_, kind) for kind in HEARD],
        will=Delivery(topic(id_, "state"), unscored, retained=True),
        on_connect=connected,
    )
    session = Session(client, roster, model, settings)
    real_time = roster.live or speed == 1
    jobs = [Job(feed, roster, broker, real_time, seconds) for feed in source.feeds]
    async with client:
        try:
            async with running(score(), route(), *map(supervise, jobs)) as tasks:
                try:
                    await _until_done_or_failed(tasks)
                finally:
                    tasks[0].cancel()
                    session.end()
                    await client.flush(HEAR_END_S if client.connected else 0)
                    await asyncio.wait([tasks[0], *tasks[2:]], timeout=HEAR_END_S)
        finally:
            for person in session.roster.ids:  # a worker that had to be killed has left its will
                client.clear(topic(id_, "status", person))


async def _until_done_or_failed(tasks: list[asyncio.Task[None]]) -> None:
    """Wait until the first of the tasks ends, or any other fails."""
    waiting = set(tasks)
    while tasks[0] in waiting:
        done, waiting = await asyncio.wait(waiting, return_when=asyncio.FIRST_COMPLETED)
        if any(task.exception() for task in done):
            return
