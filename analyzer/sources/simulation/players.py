"""Simulated players of The Resistance. They follow a few habits, and know nothing of any model."""

from collections.abc import Iterator, Sequence

import numpy as np

from analyzer.common.arrays import Bools, Floats
from analyzer.engine import rules
from analyzer.engine.board import Referee
from bridge.messages import Mark, Roster

WHIM = 0.25  # spread of the noise on a player's doubts, in each choice
PATIENCE = 0.25  # how much more doubt a voter accepts with each rejected team
BLUFF = 0.25  # how often a deceiver votes as a loyal player would
FIRST_FAIL_RATE, LATER_FAIL_RATE = 0.4, 0.85


class SimulatedPlayers:
    """Everyone doubts those who went on failed missions. Deceivers want one of theirs aboard."""

    def __init__(self, roster: Roster, deceiver: Bools, seed: int) -> None:
        self._referee, self._deceiver = Referee(roster), deceiver
        self._rng = np.random.default_rng(seed)
        self._doubt = np.zeros(len(deceiver))

    def play(self) -> Iterator[Mark]:
        """Yield a whole game's marks, without times. The table must be one that the rules cover."""
        ids = self._referee.players
        while not (board := self._referee.board()).winner:
            leader = ids.index(board.leader or ids[0])
            team = self._choose(leader, board.team_size or 0)
            yield self._mark(Mark(kind="team", participant=ids[leader], team=self._named(team)))
            approve = [
                seat for seat in range(len(ids)) if self._approves(seat, team, board.attempt)
            ]
            yield self._mark(Mark(kind="vote", approve=self._named(approve)))
            if self._referee.proposals[-1].approved:
                rate = FIRST_FAIL_RATE if board.mission == 1 else LATER_FAIL_RATE
                fails = int(self._rng.binomial(self._deceiver[team].sum(), rate))
                self._doubt[team] += 2 * fails / len(team) if fails else -0.3
                yield self._mark(Mark(kind="mission", fails=fails))

    def _mark(self, mark: Mark) -> Mark:
        self._referee.add(mark)
        return mark

    def _named(self, seats: Sequence[int]) -> list[str]:
        return [self._referee.players[seat] for seat in sorted(seats)]

    def _view(self, seat: int) -> Floats:
        """Return one player's doubt of each player at this moment. Nobody doubts themselves."""
        doubt = self._doubt + self._rng.normal(0, WHIM, len(self._doubt))
        doubt[seat] = -np.inf
        return doubt

    def _choose(self, leader: int, size: int) -> list[int]:
        doubt = self._view(leader)
        if self._deceiver[leader]:  # two deceivers on one team might both fail it
            doubt[self._deceiver] += 1
        return list(np.argsort(doubt)[:size].tolist())

    def _approves(self, seat: int, team: list[int], attempt: int) -> bool:
        if attempt == rules.ATTEMPTS:
            return True
        if self._deceiver[seat] and self._rng.random() > BLUFF:
            return bool(self._deceiver[team].any())
        doubt = self._view(seat)
        return bool(doubt[team].max() <= np.sort(doubt)[len(team) - 1] + PATIENCE * attempt)


def simulate_play(roster: Roster, deceiver: Bools, seconds: int, seed: int) -> list[Mark]:
    """Return a whole game's teams, votes and missions, spread evenly over its seconds."""
    marks = list(SimulatedPlayers(roster, deceiver, seed).play())
    for index, mark in enumerate(marks, start=1):
        mark.second = index * seconds // (len(marks) + 2)  # the last scores stand for a while
    return marks
