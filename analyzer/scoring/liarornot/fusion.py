"""Late fusion, and the step from a fused score to a probability."""

from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta, Struct

from analyzer.liarrank.signals import mean_or_nan
from analyzer.scoring.liarornot.classifiers import sigmoid
from analyzer.second import Floats
from bridge.messages import Roster

Z_95 = 1.96


def fuse(scores: Floats, weights: Floats) -> Floats:
    """Return S = sum of alpha_i S_i from scores [person, channel] and weights [channel, ...].

    The weights of a person's missing channels are shared out among the rest.
    """
    return mean_or_nan(np.nan_to_num(scores) @ weights, np.isfinite(scores) @ weights)


def logit(rate: float) -> float:
    return float(np.log(rate / (1 - rate)))


class Estimate(NamedTuple):
    base_rate: float
    probability: Floats  # [person]
    interval: Floats  # [person, 2]


class Calibration(Struct, kw_only=True):
    """Log odds are those of the base rate, plus `slope` times the score's distance from usual."""

    base_rate: Annotated[float, Meta(gt=0, lt=1)]
    base_error: float  # standard error, in log odds
    usual: float
    slope: float  # already shrunk toward 0
    slope_error: float
    full_s: Annotated[float, Meta(gt=0)]  # with less footage than this, a score counts for less

    def estimate(self, fused: Floats, present_s: Floats, roster: Roster) -> Estimate:
        """Take each person's fused score, and the seconds that it rests on."""
        base_rate, base_error = self.base_rate, self.base_error
        if roster.deceivers:
            players = sum(seat.player for seat in roster.participants)
            base_rate, base_error = roster.deceivers / players, 0.0
        evidence = (fused - self.usual) * np.sqrt(np.minimum(present_s / self.full_s, 1))
        log_odds = logit(base_rate) + self.slope * evidence
        margin = Z_95 * np.hypot(base_error, self.slope_error * evidence)
        interval = sigmoid(np.column_stack((log_odds - margin, log_odds + margin)))
        return Estimate(base_rate, sigmoid(log_odds), interval)
