"""The loop of a feed: observe a second, then yield its events."""

import contextlib
import itertools
from collections.abc import Callable, Generator, Sequence
from typing import Protocol

from analyzer.sources.feed import Link
from analyzer.sources.media.files import FileReader
from analyzer.sources.media.intake import MediaAnalyzer
from analyzer.sources.media.keep import Keepers
from analyzer.sources.media.live import LiveReader
from bridge.messages import Event

GRACE_S = 0.04  # for the last frame and sound of a second to arrive
HICCUP_DROPS = 2  # in a second; they are counted, but are no overload


class Reader(Protocol):
    """Gives a source's pictures and sound to its analyzer."""

    @property
    def trouble(self) -> str | None: ...

    def advance(self, until_s: float) -> bool:
        """Read up to a meeting time, and return whether there is more."""

    def close(self) -> None: ...


def observe(
    intakes: Sequence[MediaAnalyzer],
    people: list[str],
    link: Link,
    reader_for: Callable[[MediaAnalyzer], Reader] | None = None,
) -> Generator[list[Event]]:
    """`reader_for` stands in for reading each source's address."""
    keepers = Keepers(intakes[0].meeting, [intake.source for intake in intakes])

    def open_reader(intake: MediaAnalyzer) -> Reader:
        return LiveReader(intake, keepers) if intake.source.live else FileReader(intake)

    live = any(intake.source.live for intake in intakes)
    with contextlib.ExitStack() as stack:
        for intake in intakes:
            stack.callback(intake.close)
        readers: list[Reader] = []
        for intake in intakes:
            readers.append((reader_for or open_reader)(intake))
            stack.callback(readers[-1].close)

        first = max(int(link.now()), 0) if live and link.now else 0
        drops = link.drops
        for second in itertools.count(first):
            more = [reader.advance(second + 1) for reader in readers]
            if live:
                _wait(link, second + 1 + GRACE_S)
            if link.stop.is_set():
                break
            events = {person: Event(participant=person, second=second) for person in people}
            for intake in intakes:
                intake.fill(second, events)
            if not any(more) and not any(event.observed for event in events.values()):
                break
            link.fps = float(max(event.frames for event in events.values()))
            if troubles := [reader.trouble for reader in readers if reader.trouble]:
                link.state, link.detail = "reconnecting", "; ".join(troubles)
            elif link.drops - drops > HICCUP_DROPS:
                link.state = "overloaded"
                wanted = intakes[0].meeting.fps
                link.detail = f"too little CPU: {link.fps:g} of {wanted:g} frames analysed"
            else:
                link.state = "running"
            drops = link.drops
            yield list(events.values())
    link.state = "ended"


def _wait(link: Link, until_s: float) -> None:
    assert link.now, "a live feed needs the meeting's clock"
    # In steps, since the clock may be corrected meanwhile.
    while (left_s := until_s - link.now()) > 0 and not link.stop.wait(min(left_s, 0.5)):
        pass
