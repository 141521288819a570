"""What the engine needs from a model."""

from dataclasses import dataclass
from typing import Protocol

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
