"""Runs a source through the engine with no broker, as fast as the machine allows."""

import itertools
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack

import msgspec

from analyzer.attention.table import TableAttention
from analyzer.engine.assembler import Assembler
from analyzer.engine.core import Engine
from analyzer.feed import Link
from analyzer.progress import track
from analyzer.replay.child import events_from_child
from analyzer.replay.sources import Source
from analyzer.scoring.base import Model
from analyzer.second import Second
from bridge.errors import UserError
from bridge.messages import Channel, Event, Frame

Batches = Iterable[list[Event]]


def events(
    source: Source, channels: Iterable[Channel] = (), limit_s: int | None = None
) -> Generator[list[Event]]:
    """Yield every feed's events for second 0, 1, 2 and so on, until the last feed ends."""
    if source.meeting.live:
        raise UserError(f'meeting "{source.meeting.id}" has live sources; use `run` for those')
    wanted = frozenset({*channels, *source.roster.channels})
    parallel = sum(feed.decodes for feed in source.feeds) > 1
    with ExitStack() as children:
        streams = [
            children.enter_context(events_from_child(feed, wanted))
            if feed.decodes and parallel
            else feed.events(Link(channels=wanted))
            for feed in source.feeds
        ]
        for batches in itertools.islice(itertools.zip_longest(*streams), limit_s):
            yield [event for batch in batches if batch for event in batch]


def tracked(batches: Batches, source: Source, limit_s: int | None) -> Batches:
    """Show progress while the batches are read."""
    total = min(filter(None, (limit_s, source.seconds)), default=None)
    return track(batches, "Seconds analysed", total)


def seconds(
    source: Source, batches: Batches | None = None, attention: TableAttention | None = None
) -> Generator[Second]:
    """Yield who looks at whom and who speaks in each second, without scoring."""
    assembler = Assembler(source.roster, attention)
    for mark in source.marks:
        assembler.mark(mark)
    for index, batch in enumerate(events(source) if batches is None else batches):
        for event in batch:
            event.late_until = None  # with no live frames to match, every event counts
            assembler.add(event)
        yield assembler.close(index)


def first_pass(source: Source, batches: Batches, attention: TableAttention) -> None:
    """Calibrate on a whole meeting, and leave `attention` ready to read it from the start."""
    for _ in seconds(source, batches, attention):
        pass
    attention.rewind()


def frames(
    source: Source,
    model: Model,
    *,
    limit_s: int | None = None,
    two_pass: bool = False,
    watch: Callable[[Batches], Batches] = iter,
) -> Generator[tuple[Second, Frame]]:
    """Yield each second with its frame. `watch` wraps the slow part, to show progress."""
    attention = TableAttention(source.roster)
    engine = Engine(source.roster, model, attention)
    batches = watch(events(source, model.channels, limit_s))
    if two_pass:
        packed = [msgspec.msgpack.encode(batch) for batch in batches]
        unpack = msgspec.msgpack.Decoder(list[Event]).decode
        first_pass(source, map(unpack, packed), attention)
        batches = map(unpack, packed)
    for mark in source.marks:
        engine.feed(mark)
    for index, batch in enumerate(batches):
        for event in batch:
            engine.feed(event)
        yield engine.close(index)
