"""What the engine needs from a model."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from analyzer.common.arrays import Floats
from analyzer.engine.graph.measures import NetworkMeasures
from analyzer.engine.second import Second
from bridge.messages import Board, Channel, DeceiverSet, ModelSummary, Reason, Roster


@dataclass(slots=True)
class Assessment:
    """What a game's marks add to a frame. The fields are the frame's, but for `from_marks`."""

    board: Board | None = None
    likeliest: list[DeceiverSet] = field(default_factory=list)
    notice: str | None = None
    model: ModelSummary | None = None
    stage: str | None = None
    from_marks: bool = False  # every player has a score, even if out or never seen


@dataclass(slots=True)
class Suspicion:
    """One value a seat. Only the values of suspects are published, unless marks give them."""

    probability: Floats  # [n]; NaN where `unscored` says why
    unscored: list[str | None]
    base_rate: float | None = None
    interval: Floats | None = None  # [n, 2]
    reasons: list[list[Reason]] | None = None
    reference_rank: list[dict[str, float] | None] | None = None
    assessment: Assessment | None = None


class Scorer(Protocol):
    """The evidence of one game."""

    def update(self, second: Second, window: NetworkMeasures) -> Suspicion | None:
        """Take the game's next second, and the rolling window that ends with it.

        The engine gives every second to the fused scorer, which gives only the scored ones to a
        scorer of behaviour. None means that nothing has been scored yet.
        """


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
    players = sum(seat.player for seat in roster.participants)
    if roster.deceivers is None or roster.deceivers >= players:  # an open table may be filling up
        return learnt
    return roster.deceivers / players


def sigmoid(log_odds: Floats) -> Floats:
    return np.add(0.5, 0.5 * np.tanh(0.5 * log_odds))


def logit(probability: Floats | float) -> Floats:
    return np.asarray(np.log(np.divide(probability, 1 - probability)))
