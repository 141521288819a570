"""Counts seconds into a game's evidence, and counts them again when a mark changes the past."""

from collections import deque
from copy import deepcopy
from dataclasses import replace
from typing import Any, NamedTuple

import msgspec

from analyzer.engine.assembler import LATE_LIMIT_S, Amendment, marked
from analyzer.engine.evidence import GameEvidence
from analyzer.engine.game_state import GameState
from analyzer.engine.graph.measures import NetworkMeasures
from analyzer.engine.scoring import Model
from analyzer.engine.second import Second
from bridge.messages import Event, Mark, Roster

CHECKPOINT_S = 120  # the most that a mark which is a moment late has counted again

_events = msgspec.msgpack.Decoder(list[Event | None])


class Checkpoint(NamedTuple):
    next_second: int  # the first second that the evidence lacks
    start_s: int  # when its game began
    evidence: GameEvidence


class Ledger:
    """Keeps the last LATE_LIMIT_S seconds. A mark reaches no further back into live scores."""

    def __init__(self, roster: Roster, model: Model) -> None:
        self.roster = roster
        self.evidence = GameEvidence(roster, model)
        self._model = model
        self._start_s = 0
        self._kept: dict[int, tuple[Second, bytes]] = {}  # events are a sixth of the size packed
        self._checkpoints: deque[Checkpoint] = deque(maxlen=LATE_LIMIT_S // CHECKPOINT_S + 2)

    def add(self, second: Second) -> NetworkMeasures:
        if (
            not self._checkpoints
            or second.index >= self._checkpoints[-1].next_second + CHECKPOINT_S
        ):
            copy = deepcopy(self.evidence, {id(self._model): self._model})
            self._checkpoints.append(Checkpoint(second.index, self._start_s, copy))
            oldest = self._checkpoints[0].next_second
            self._kept = {index: kept for index, kept in self._kept.items() if index >= oldest}
        self._keep(second)
        if second.begins:
            self.evidence, self._start_s = GameEvidence(self.roster, self._model), second.index
        return self.evidence.add(second)

    def amend(self, amendment: Amendment) -> None:
        _, new, seat = amendment
        second = self._second(new.index)
        second.events[seat] = new.events[seat]
        self._keep(replace(second, looks=new.looks, speaking=new.speaking, present=new.present))
        present = Checkpoint(max(self._kept) + 1, self._start_s, self.evidence)
        for index, start_s, evidence in (*self._checkpoints, present):
            if second.scored and start_s <= new.index < index:
                evidence.amend(amendment)

    def reseat(self, roster: Roster) -> None:
        seats = {id_: seat for seat, id_ in enumerate(self.roster.ids)}
        if seats:
            self.evidence.reseat(roster, [seats.get(id_) for id_ in roster.ids])
        else:
            self.evidence = GameEvidence(roster, self._model)
        self.roster = roster
        self._kept.clear()
        self._checkpoints.clear()

    def revise(self, marks: list[Mark]) -> None:
        """Count again from the first second that these standing marks score differently."""
        if not self._checkpoints:
            return
        state, (oldest, start_s, _) = GameState(marks), self._checkpoints[0]
        state.advance(oldest - 1)
        missed_start = state.game.start_s > start_s
        revised: dict[int, dict[str, Any]] = {}
        changed = []
        for index, (old, _) in self._kept.items():
            begins = state.advance(index) or (missed_start and index == oldest)
            revised[index] = fields = marked(state, self.roster) | {"begins": begins}
            if (old.scored, old.begins) != (fields["scored"], begins):
                changed.append(index)
        if not changed:
            return
        while (checkpoint := self._checkpoints.pop()).next_second > changed[0]:
            pass
        first, self._start_s, self.evidence = checkpoint
        again = [replace(self._second(i), **revised[i]) for i in self._kept if i >= first]
        self._kept = {index: kept for index, kept in self._kept.items() if index < first}
        for second in again:
            self.add(second)

    def _keep(self, second: Second) -> None:
        self._kept[second.index] = replace(second, events=[]), msgspec.msgpack.encode(second.events)

    def _second(self, index: int) -> Second:
        second, packed = self._kept[index]
        return replace(second, events=_events.decode(packed))
