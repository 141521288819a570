"""Simulated games with the effects of the DeceptionRank paper planted. They back no claim."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analyzer.common.arrays import Bools, Floats
from analyzer.sources.feed import Link
from bridge.messages import AWAY, SCREEN, Event, Roster, Seat

TURN_S = 7.0  # mean length of a turn
SILENCE = 0.12  # share of turns in which nobody speaks
GAZE_S = 3.0  # mean time between two choices of where to look
# The odds of each gaze target, against 1 for all the silent people together.
SPEAKER_ODDS, SCREEN_ODDS, AWAY_ODDS = 2.5, 0.8, 0.15
TEMPERAMENT = 0.15  # spread of the log of each person's talkativeness and steadiness
# What effect = 1 does to a deceiver, as a change in log odds.
SPEAKS_LESS, GAZES_STEADIER, HEARD_LESS, AVOIDS_PARTNERS = 0.6, 0.4, 0.5, 1.2


@dataclass
class SimulatedGame:
    """A game of n people over T seconds. It is also a feed."""

    participants: list[str]
    deceiver: Bools  # [n]
    speaking: Bools  # [T, n]
    targets: NDArray[np.int64]  # [T, n] a seat, n for the screen, or n + 1 for away
    decodes: bool = False

    @property
    def seconds(self) -> int:
        return len(self.targets)

    @property
    def looks(self) -> Floats:
        """Return [T, n, n + 2], as in `Second`."""
        return np.eye(len(self.participants) + 2)[self.targets]

    def roster(self, meeting: str = "simulated") -> Roster:
        seats = [Seat(id=id_) for id_ in self.participants]
        return Roster(meeting=meeting, participants=seats, simulated=True)

    def events(self, link: Link | None = None) -> Iterator[list[Event]]:
        names = [*self.participants, SCREEN, AWAY]
        rows = zip(self.targets.tolist(), self.speaking.tolist(), strict=True)
        for second, (targets, speaking) in enumerate(rows):
            yield [
                Event(participant=id_, second=second, looks_at={names[to]: 1.0}, speaking=float(on))
                for id_, to, on in zip(self.participants, targets, speaking, strict=True)
            ]


def simulate(
    seed: int,
    *,
    players: int = 7,
    seconds: int = 1200,
    deceivers: int | None = None,
    effect: float = 1.0,
) -> SimulatedGame:
    """Deal roles and play a game. With `effect` 0, the roles change nothing."""
    rng = np.random.default_rng(seed)
    n = players
    deceiver = rng.permutation(n) < (deceivers or -(-n // 3))
    planted = effect * deceiver
    talkative = np.exp(rng.normal(0, TEMPERAMENT, n) - SPEAKS_LESS * planted)
    gaze_s = GAZE_S * np.exp(rng.normal(0, TEMPERAMENT, n) + GAZES_STEADIER * planted)

    chances = [*(1 - SILENCE) * talkative / talkative.sum(), SILENCE]
    new_turn = rng.random(seconds) < 1 / TURN_S
    speaker = rng.choice(n + 1, seconds + 1, p=chances)[np.cumsum(new_turn)]
    speaking = speaker[:, None] == np.arange(n)

    drawn = np.where(speaking, SPEAKER_ODDS * np.exp(-HEARD_LESS * planted), 1 / (n - 1))
    liking = np.exp(-AVOIDS_PARTNERS * np.outer(planted, deceiver)) * (1 - np.eye(n))
    odds = np.empty((seconds, n, n + 2))
    odds[..., :n], odds[..., n:] = drawn[:, None] * liking, (SCREEN_ODDS, AWAY_ODDS)
    wishes = (rng.exponential(size=odds.shape) / np.fmax(odds, 1e-300)).argmin(axis=2)
    chooses = rng.random((seconds, n)) < 1 / gaze_s
    chosen_at = np.maximum.accumulate(chooses * np.arange(seconds)[:, None])
    targets = np.take_along_axis(wishes, chosen_at, axis=0)
    return SimulatedGame([f"P{seat + 1}" for seat in range(n)], deceiver, speaking, targets)
