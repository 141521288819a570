"""Assembles each second from events that may be late, repeated, out of order or missing."""

from collections import OrderedDict, defaultdict
from dataclasses import replace
from typing import NamedTuple

import msgspec
import numpy as np

from analyzer.attention.table import TableAttention
from analyzer.engine.course import Course
from analyzer.second import Second
from bridge.messages import Event, Mark, Roster

LATE_LIMIT_S = 900  # an event later than this amends nothing


class Amendment(NamedTuple):
    old: Second
    new: Second
    seat: int


class Assembler:
    def __init__(self, roster: Roster, attention: TableAttention | None = None) -> None:
        self.course = Course()
        self.next_second = 0
        self._pending: defaultdict[int, dict[str, Event]] = defaultdict(dict)
        self._deferred: defaultdict[int, list[Event]] = defaultdict(list)
        self._incomplete: OrderedDict[int, Second] = OrderedDict()
        self._seat(roster, attention)

    def reseat(self, roster: Roster) -> None:
        """Follow a roster whose seats have changed. Look-at calibration starts again."""
        self._incomplete.clear()
        self._seat(roster, None)

    def add(self, event: Event) -> Amendment | None:
        """Take an event. The first for a person and second counts; a late one amends."""
        if event.participant not in self._ids:
            return None
        if event.late_until is not None and event.late_until >= self.next_second:
            on_time = msgspec.structs.replace(event, late_until=None)
            self._deferred[event.late_until].append(on_time)
        elif event.second >= self.next_second:
            self._pending[event.second].setdefault(event.participant, event)
        elif event.second in self._incomplete:
            return self._amend(self._incomplete[event.second], event)
        return None

    def mark(self, mark: Mark) -> None:
        """Take a mark. One for a second that has closed applies from the next."""
        second = max(mark.second or 0, self.next_second)
        self.course.add(msgspec.structs.replace(mark, second=second))

    def release(self, index: int) -> list[Amendment]:
        """Add the events of a replayed recording that arrived late while this second was open."""
        return [made for event in self._deferred.pop(index, ()) if (made := self.add(event))]

    def close(self, index: int) -> Second:
        """Close a second at or after `next_second`."""
        if index > self.next_second:
            for skipped in [second for second in self._pending if second < index]:
                del self._pending[skipped]
        self.next_second = index + 1
        course = self.course
        if begins := course.advance(index):
            self._incomplete.clear()
        arrived = self._pending.pop(index, {})
        events = [arrived.get(id_) for id_ in self._ids]
        reading = self.attention.read(events, course.prompt)
        second = Second(
            index=index,
            ids=self._ids,
            events=events,
            present=np.array([event is not None and event.observed for event in events]),
            looks=reading.looks,
            speaking=reading.speaking,
            calibration=reading.calibration,
            suspects=np.array([s.player and s.id not in course.out for s in self._seats]),
            scored=course.scored,
            begins=begins,
            game=course.game,
            round=course.round,
        )
        self._remember(second)
        return second

    def _seat(self, roster: Roster, attention: TableAttention | None) -> None:
        self._seats = roster.participants
        self._ids = tuple(roster.ids)
        self.attention = attention or TableAttention(roster)

    def _remember(self, second: Second) -> None:
        """Keep a second that a late event could complete, with only the voices it would need."""
        if second.scored and not all(second.events):
            voices = [
                event
                and Event(participant=event.participant, second=event.second, voice=event.voice)
                for event in second.events
            ]
            self._incomplete[second.index] = replace(second, events=voices)
        while self._incomplete and next(iter(self._incomplete)) <= second.index - LATE_LIMIT_S:
            self._incomplete.popitem(last=False)

    def _amend(self, old: Second, event: Event) -> Amendment | None:
        seat = self._ids.index(event.participant)
        if old.events[seat] is not None:
            return None
        events = [*old.events[:seat], event, *old.events[seat + 1 :]]
        reading = self.attention.reread(events)
        looks, speaking, present = old.looks.copy(), old.speaking.copy(), old.present.copy()
        looks[seat], speaking[seat] = reading.looks[seat], reading.speaking[seat]
        present[seat] = event.observed
        new = replace(old, events=events, looks=looks, speaking=speaking, present=present)
        if all(events):
            del self._incomplete[old.index]
        else:
            self._remember(new)
        return Amendment(old, new, seat)
