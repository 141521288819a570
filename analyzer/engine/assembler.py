"""Assembles each second from events that may be late, repeated, out of order or missing."""

import heapq
import itertools
from collections import OrderedDict, defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

import msgspec
import numpy as np

from analyzer.engine.attention.table import Reading, TableAttention
from analyzer.engine.game_state import GameState, standing
from analyzer.engine.second import Second
from bridge.messages import Event, Mark, Roster

LATE_LIMIT_S = 900  # an event later than this amends nothing
NOBODY = Reading(np.empty((0, 2)), np.empty(0), np.empty(0))


class Amendment(NamedTuple):
    old: Second
    new: Second
    seat: int


def reseated(roster: Roster, seating: Roster) -> Roster:
    """Return a roster with another's seats. Its other settings hold for the whole run."""
    return msgspec.structs.replace(
        roster,
        participants=seating.participants,
        layout=seating.layout,
        order_stated=seating.order_stated,
    )


def marked(state: GameState, roster: Roster) -> dict[str, Any]:
    """Return the fields of a Second that the marks decide, but for `begins`."""
    suspects = [seat.player and seat.id not in state.out for seat in roster.participants]
    return {
        "suspects": np.array(suspects, bool),
        "scored": state.scored,
        "game": state.game.name,
        "round": state.round,
        "marks": state.marks,
    }


class Assembler:
    """A replayed input says when it arrived, and waits until then, so that frames repeat."""

    def __init__(self, roster: Roster, attention: TableAttention | None = None) -> None:
        self.roster = roster
        self.attention = attention or TableAttention(roster)
        self.marks: list[Mark] = []  # those that stand; a new list whenever they change
        self.state = GameState()
        self.next_second = 0
        self._ids = tuple(roster.ids)
        self._given: list[Mark] = []
        self._pending: defaultdict[int, dict[str, Event]] = defaultdict(dict)
        self._deferred: defaultdict[int, list[Event]] = defaultdict(list)
        self._changes: list[tuple[int, int, Mark | Roster]] = []  # a heap, by second and arrival
        self._arrivals = itertools.count()
        self._incomplete: OrderedDict[int, Second] = OrderedDict()

    def add(self, item: Event | Mark | Roster) -> Amendment | None:
        """Take an input. Marks and seats count from the next second to close."""
        if isinstance(item, Event):
            return self._add_event(item)
        if isinstance(item, Mark) and item.second is None:
            item = msgspec.structs.replace(item, second=self.next_second)
        due = item.late_until if isinstance(item, Mark) else item.since
        heapq.heappush(self._changes, (due or self.next_second, next(self._arrivals), item))
        return None

    def release(self, index: int) -> list[Amendment]:
        """Add the events of a replayed recording that arrived late while this second was open."""
        return [made for event in self._deferred.pop(index, ()) if (made := self.add(event))]

    def close(self, index: int) -> Second:
        """Close a second at or after `next_second`."""
        if index > self.next_second:
            for skipped in [second for second in self._pending if second < index]:
                del self._pending[skipped]
        self._follow_changes(index)
        self.next_second = index + 1
        begins = self.state.advance(index)
        arrived = self._pending.pop(index, {})
        events = [arrived.get(id_) for id_ in self._ids]
        reading = self.attention.read(events, self.state.prompt) if events else NOBODY
        second = Second(
            index=index,
            ids=self._ids,
            events=events,
            present=np.array([event is not None and event.observed for event in events], bool),
            looks=reading.looks,
            speaking=reading.speaking,
            calibration=reading.calibration,
            begins=begins,
            notices=tuple(self.attention.notices),
            **marked(self.state, self.roster),
        )
        self._remember(second)
        return second

    def _add_event(self, event: Event) -> Amendment | None:
        """The first event for a person and second counts; a late one amends."""
        if event.late_until is not None and event.late_until >= self.next_second:
            on_time = msgspec.structs.replace(event, late_until=None)
            self._deferred[event.late_until].append(on_time)
        elif event.second >= self.next_second:
            self._pending[event.second].setdefault(event.participant, event)
        elif event.second in self._incomplete and event.participant in self._ids:
            return self._amend(self._incomplete[event.second], event)
        return None

    def _follow_changes(self, index: int) -> None:
        known = len(self._given)
        while self._changes and self._changes[0][0] <= index:
            change = heapq.heappop(self._changes)[-1]
            if isinstance(change, Mark):
                self._given.append(change)
            else:
                self._reseat(change)
        if len(self._given) > known:
            self.marks = standing(self._given)
            self.state = GameState(self.marks)
            self.state.advance(self.next_second - 1)

    def _reseat(self, seating: Roster) -> None:
        if (roster := reseated(self.roster, seating)) != self.roster:
            self.roster, self._ids = roster, tuple(roster.ids)
            self.attention.reseat(roster)
            self._incomplete.clear()

    def _remember(self, second: Second) -> None:
        """Keep a second that a late event could complete, with only the voices it would need."""
        if not all(second.events):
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
