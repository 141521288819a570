"""A meeting that was found in one file, and the feeds that play back what was measured."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from analyzer.common.spool import Spool
from analyzer.setup.meeting import Meeting
from analyzer.sources.feed import Feed, Link, Wrapped
from bridge.errors import UserError
from bridge.messages import Event


class Portrait(NamedTuple):
    """Where the video shows a face most clearly."""

    time_s: float
    window: tuple[float, float, float, float]


@dataclass
class MeasuredFeed:
    """Events that wait on disk. They hold no prints, so a model that needs some decodes `again`."""

    participants: list[str]
    spool: Spool[list[Event]]
    again: Feed | None = None
    decodes: bool = False

    @property
    def seconds(self) -> int:
        return len(self.spool)

    def events(self, link: Link) -> Iterator[list[Event]]:
        return self.again.events(link) if link.channels and self.again else iter(self.spool)


@dataclass
class Found:
    meeting: Meeting
    feed: MeasuredFeed
    notice: str  # what was assumed; nothing if it is one person's camera
    whereabouts: dict[str, str]  # for each id, words by which a user can tell who it is
    portraits: dict[str, Portrait]


@dataclass
class Relisted(Wrapped):
    """A recording's events under the ids of a meeting file, which may merge or drop people."""

    found_as: dict[str, list[str]]

    @property
    def participants(self) -> list[str]:
        return list(self.found_as)

    def events(self, link: Link) -> Iterator[list[Event]]:
        for batch in self.feed.events(link):
            yield [
                _merged(id_, [event for event in batch if event.participant in found_as])
                for id_, found_as in self.found_as.items()
            ]


def relisted(recording: Feed, meeting: Meeting, place: str) -> Relisted:
    """Someone who is listed, and was not found under any id, is left unknown."""
    owners: dict[str, str] = {}
    for person in meeting.participants:
        where = f'{place}: participant "{person.id}"'
        for id_ in person.found_as:
            if id_ not in recording.participants:
                choices = ", ".join(recording.participants)
                raise UserError(f'{where}: found_as has "{id_}", but those found are {choices}')
            if owners.setdefault(id_, person.id) != person.id:
                raise UserError(
                    f'{where}: "{id_}" is also in the found_as of "{owners[id_]}"; '
                    "to merge two people, keep one section that lists both"
                )
    for person in meeting.participants:
        if not person.found_as and person.id in recording.participants:
            owners.setdefault(person.id, person.id)
    if not owners:
        choices = ", ".join(recording.participants)
        raise UserError(f"{place}: give each participant a found_as, from {choices}")
    found_as: dict[str, list[str]] = {}
    for id_, owner in owners.items():
        found_as.setdefault(owner, []).append(id_)
    return Relisted(recording, found_as)


def _merged(id_: str, events: list[Event]) -> Event:
    clearest = max(events, key=lambda event: len(event.face.t_s) if event.face else 0)
    shares = [event.speaking for event in events if event.speaking is not None]
    return replace(
        clearest,
        participant=id_,
        frames=max(event.frames for event in events),
        speaking=min(sum(shares), 1) if shares else None,
    )
