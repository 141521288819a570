"""What `train` and `evaluate` need from a way of finding deceivers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from analyzer.common.arrays import Floats, Ints
from analyzer.engine.scoring import base_rate
from analyzer.engine.timeline import Timeline
from bridge.messages import Channel

WHOLE = 0  # stands for the whole game among lengths of window
# Cross-validation uses each pair of games twice, once on each side. That can double the variance
# which permuting or resampling against fixed predictions shows.
UNREFITTED_SPREAD = 2**0.5


@dataclass(frozen=True)
class Sample[T]:
    """One game as a method sees it. Take the roles from here, where they may be shuffled."""

    game: Timeline
    spans: Ints  # [w, 2] first and past-the-last scored second; the last span is the whole game
    measured: T  # what `measure` returned for these spans
    deceiver: Floats  # [n] 1, 0, or NaN for no label; all NaN in `predict`
    group: int  # games that share a person share a group, which no inner split may divide


class Fitted[T](Protocol):
    def predict(self, samples: Sequence[Sample[T]]) -> dict[str, list[Floats]]:
        """Return, for each result's name, each game's probabilities [w, n]; NaN is no score.

        The result under the method's own name is what a live scorer gives at the end of a span
        if it starts at the span's beginning. Others, such as ablations, are reported beside it.
        """

    def parameters(self) -> object:
        """Return what the model file keeps: anything that msgspec can write as JSON."""


class Method[T](Protocol):
    @property
    def name(self) -> str:
        """Also names the kind of evidence whose model reads `parameters`."""

    @property
    def channels(self) -> frozenset[Channel]:
        """The identifying channels that extraction must gather."""

    def measure(self, game: Timeline, spans: Ints) -> T:
        """Measure a game without its labels. Called once a game, whatever the folds."""

    def fit(self, samples: Sequence[Sample[T]]) -> Fitted[T]:
        """Make every choice from these games alone. The same games give the same result."""


def window_lengths(spans: Ints) -> Ints:
    """Return each span's length in seconds, with WHOLE for the last."""
    return np.append(spans[:-1, 1] - spans[:-1, 0], WHOLE)


def starting_rates(game: Timeline, learnt: Floats) -> Floats:
    """Return `base_rate` for the learnt rate [p] of each labelling."""
    return np.full_like(learnt, base_rate(game.roster, 0.0)) if game.roster.deceivers else learnt
