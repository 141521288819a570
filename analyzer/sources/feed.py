"""A feed is whatever yields events: a camera, a file, a look-at table, a recording."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

from bridge.messages import Channel, Event
from bridge.messages.control import FeedState


@dataclass
class Link:
    """What a feed and its consumer, which may be on different threads, tell each other."""

    # Set by the consumer. `now` gives meeting time in seconds. A live feed needs it; a file feed
    # that has it sheds frames when it falls behind, and without it drops nothing.
    now: Callable[[], float] | None = None
    channels: frozenset[Channel] = frozenset()
    stop: threading.Event = field(default_factory=threading.Event)

    # Set by the feed.
    state: FeedState = "starting"
    fps: float | None = None
    drops: int = 0
    reconnects: int = 0
    detail: str | None = None


class Feed(Protocol):
    """Picklable, and holds nothing open until `events` runs."""

    @property
    def participants(self) -> list[str]: ...

    @property
    def decodes(self) -> bool:
        """Whether it decodes media, and so deserves a process of its own."""

    @property
    def seconds(self) -> int | None:
        """The meeting second at which it is expected to end, if known."""

    def events(self, link: Link) -> Iterator[list[Event]]:
        """Yield, for each second in turn with none left out, one event for each participant.

        A file starts at second 0, and a live source at the present second.
        """


@dataclass
class Wrapped:
    """A feed that passes another on. Subclasses change its events."""

    feed: Feed

    @property
    def participants(self) -> list[str]:
        return self.feed.participants

    @property
    def decodes(self) -> bool:
        return self.feed.decodes

    @property
    def seconds(self) -> int | None:
        return self.feed.seconds

    def events(self, link: Link) -> Iterator[list[Event]]:
        return self.feed.events(link)
