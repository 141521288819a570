"""What the engine needs from a model."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from analyzer.graph.standing import Standing
from analyzer.second import Floats, Second
from bridge.messages import Channel, ModelSummary, Reason, Roster


@dataclass(slots=True)
class Suspicion:
    """One value a seat. Only the values of suspects are published."""

    probability: Floats  # [n]; NaN where `unscored` says why
    unscored: list[str | None]
    base_rate: float | None = None
    interval: Floats | None = None  # [n, 2]
    reasons: list[list[Reason]] | None = None
    reference_rank: list[dict[str, float] | None] | None = None


class Scorer(Protocol):
    """The evidence of one game."""

    def update(self, second: Second, window: Standing) -> Suspicion:
        """Take the game's next scored second, and the rolling window that ends with it."""


class Model(Protocol):
    @property
    def summary(self) -> ModelSummary: ...

    @property
    def channels(self) -> frozenset[Channel]:
        """The identifying channels that workers must send."""

    def start(self, roster: Roster) -> Scorer:
        """Begin a game. Raises UserError if the meeting cannot supply what the model needs."""


def base_rate(roster: Roster, learnt: float) -> float:
    """Return suspicion before any evidence: the share of deceivers if known, else as learnt."""
    if roster.deceivers is None:
        return learnt
    return roster.deceivers / sum(seat.player for seat in roster.participants)


def sigmoid(log_odds: Floats) -> Floats:
    return np.add(0.5, 0.5 * np.tanh(0.5 * log_odds))


def logit(probability: Floats | float) -> Floats:
    return np.log(np.divide(probability, 1 - probability))
