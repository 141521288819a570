"""Runs a source through the engine with no broker, as fast as the machine allows."""

import itertools
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack

from analyzer.common.progress import track
from analyzer.common.spool import Spool
from analyzer.engine.assembler import Assembler
from analyzer.engine.attention.notices import NoticeLog
from analyzer.engine.attention.table import TableAttention
from analyzer.engine.core import Engine
from analyzer.engine.scoring import Model
from analyzer.engine.second import Second
from analyzer.sources.child import events_from_child
from analyzer.sources.feed import Link
from analyzer.sources.opening import Source
from bridge.errors import UserError
from bridge.messages import Channel, Event, Frame

Batches = Iterable[list[Event]]


def events(
    source: Source, channels: Iterable[Channel] = (), limit_s: int | None = None
) -> Generator[list[Event]]:
    """Yield every feed's events for second 0, 1, 2 and so on, until the last feed ends."""
    if source.roster.live:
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
    source: Source, batches: Batches | None = None, *, two_pass: bool = False
) -> Generator[Second]:
    """Yield who looks at whom and who speaks in each second, without scoring."""
    attention = TableAttention(source.roster)
    batches = events(source) if batches is None else batches
    if two_pass:
        batches = _after_first_pass(source, batches, attention)
    say = NoticeLog()
    for second in _assembled(source, batches, attention):
        say(second.notices)
        yield second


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
        batches = _after_first_pass(source, batches, attention)
    say = NoticeLog()
    for item in source.inputs:
        engine.feed(item)
    for index, batch in enumerate(batches):
        for event in batch:
            engine.feed(event)
        second, frame = engine.close(index)
        say(second.notices)
        yield second, frame


def first_pass(source: Source, batches: Batches, attention: TableAttention) -> None:
    """Calibrate on a whole meeting, and leave `attention` ready to read it from the start."""
    for _ in _assembled(source, batches, attention):
        pass
    attention.rewind()


def _after_first_pass(source: Source, batches: Batches, attention: TableAttention) -> Batches:
    """Calibrate on all the batches, and return them to be read again. They wait on disk."""
    spool, measured = Spool(list[Event]), False
    for batch in batches:
        spool.append(batch)
        measured = measured or any(event.face or event.voice for event in batch)
    if measured:  # ready looks and speech need no calibration
        first_pass(source, spool, attention)
    return spool


def _assembled(source: Source, batches: Batches, attention: TableAttention) -> Iterator[Second]:
    assembler = Assembler(source.roster, attention)
    for item in source.inputs:
        assembler.add(item)
    for index, batch in enumerate(batches):
        for event in batch:
            event.late_until = None  # with no live frames to match, every event counts
            assembler.add(event)
        yield assembler.close(index)
