"""How strongly something draws one person's looks, learnt from those looks."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from analyzer.engine.attention.axis import Grid

FIRST_FIRMNESS = 1.5  # the first guess is good to about 0.8
MAX_FIRMNESS = 60.0  # so that a habit can change
LIMIT = 3.5
PROOF = 1.5  # standard deviations
PERSONAL = 0.3  # the standard deviation of one person's pull about their table's


class Following(NamedTuple):
    """A person's pull, judged with the help of everyone else's."""

    likeliest: float
    proven: float  # the part of it that the looks so far leave in little doubt


class Pull:
    """One weight of a logistic choice among targets, fitted by a Newton step at each look.

    A fixed weight would find what it assumes: someone who ignores the speaker would be measured
    as watching them whenever their gaze is in doubt.
    """

    def __init__(self, value: float) -> None:
        self.value = value
        self.firmness = FIRST_FIRMNESS

    def learn(self, amounts: Grid, expected: Grid, found: Grid) -> None:
        """Take how much of it [t] targets have, and their chances before and after a look."""
        (before, doubt), (after, left) = _moments(amounts, expected), _moments(amounts, found)
        share = float(found.sum())
        firmness = self.firmness + share * (doubt - left)  # a vague look teaches little
        self.firmness = max(FIRST_FIRMNESS, min(firmness, MAX_FIRMNESS))
        self.value = max(-LIMIT, min(self.value + share * (after - before) / self.firmness, LIMIT))


def pooled(pulls: Sequence[Pull], guess: float) -> list[Following]:
    """Draw each person's pull toward the table's, the more so the less their own looks show.

    Someone whose calibration is a seat off seems to ignore the speaker. Judged alone, they would
    lose the very cue that puts it right.
    """
    repeated = (len(pulls) - 1) * FIRST_FIRMNESS  # all began with one guess, which counts once
    variance = 1 / (sum(pull.firmness for pull in pulls) - repeated)
    mean = variance * (sum(pull.firmness * pull.value for pull in pulls) - repeated * guess)
    mean = max(-LIMIT, min(mean, LIMIT))
    trust = 1 / (variance + PERSONAL**2)
    values = (mean + (p.value - mean) * p.firmness / (p.firmness + trust) for p in pulls)
    return [Following(value, max(value - PROOF * math.sqrt(variance), 0.0)) for value in values]


def _moments(amounts: Grid, chances: Grid) -> tuple[float, float]:
    """Return the mean and the variance."""
    total = float(chances.sum()) + 1e-20
    mean = float(chances @ amounts) / total
    return mean, float(chances @ (amounts * amounts)) / total - mean**2
