"""Late fusion, and the step from a fused score to a probability."""

from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta, Struct

from analyzer.common.arrays import Bools, Floats
from analyzer.engine.liarrank.signals import mean_or_nan
from analyzer.engine.scoring import base_rate, logit, sigmoid
from analyzer.evidence.gaze.model import Z_95, summing_to
from bridge.messages import Roster


def fuse(scores: Floats, weights: Floats) -> Floats:
    """Return S = sum of alpha_i S_i from scores [person, channel] and weights [channel, ...].

    The weights of a person's missing channels are shared out among the rest.
    """
    return mean_or_nan(np.nan_to_num(scores) @ weights, np.isfinite(scores) @ weights)


class Estimate(NamedTuple):
    base_rate: float
    probability: Floats  # [..., n]
    interval: Floats  # [..., n, 2]
    own: Floats  # [..., n] before the table is made to sum to a given number of deceivers


class ScoreCalibration(Struct, kw_only=True):
    """Log odds are those of the base rate, plus `slope` times the score's distance from usual."""

    base_rate: Annotated[float, Meta(gt=0, lt=1)]
    base_error: float  # standard error, in log odds
    usual: float
    slope: float  # already shrunk toward 0
    slope_error: float
    full_s: Annotated[float, Meta(gt=0)]  # with less footage than this, a score counts for less

    def estimate(
        self, fused: Floats, present_s: Floats, suspects: Bools, roster: Roster
    ) -> Estimate:
        """Take [..., n]: each person's fused score, and the seconds that it rests on."""
        base = base_rate(roster, self.base_rate)
        evidence = (fused - self.usual) * np.sqrt(np.minimum(present_s / self.full_s, 1))
        own = log_odds = logit(base) + self.slope * evidence
        if roster.deceivers:
            known = np.isfinite(own)
            shifted = summing_to(base, np.nan_to_num(own), suspects & known)
            log_odds = np.where(known, shifted, np.nan)
        base_error = 0.0 if roster.deceivers else self.base_error
        margin = Z_95 * np.hypot(base_error, self.slope_error * evidence)
        interval = sigmoid(np.stack((log_odds - margin, log_odds + margin), axis=-1))
        return Estimate(base, sigmoid(log_odds), interval, sigmoid(own))
