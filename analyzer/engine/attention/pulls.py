"""How strongly something draws one person's looks, learnt from those looks."""

import math

from analyzer.engine.attention.axis import Grid

FIRST_FIRMNESS = 1.5  # the first guess is good to about 0.8
MAX_FIRMNESS = 60.0  # so that a habit can change
LIMIT = 3.5
PROOF = 1.5  # standard deviations


class Pull:
    """One weight of a logistic choice among targets, fitted by a Newton step at each look.

    A fixed weight would find what it assumes: someone who ignores the speaker would be measured
    as watching them whenever their gaze is in doubt.
    """

    def __init__(self, value: float) -> None:
        self.value = value
        self._firmness = FIRST_FIRMNESS

    @property
    def proven(self) -> float:
        """The part of it that the looks so far leave in little doubt."""
        return max(self.value - PROOF / math.sqrt(self._firmness), 0.0)

    def learn(self, amounts: Grid, expected: Grid, found: Grid) -> None:
        """Take how much of it [t] targets have, and their chances before and after a look."""
        (before, doubt), (after, left) = _moments(amounts, expected), _moments(amounts, found)
        share = float(found.sum())
        firmness = self._firmness + share * (doubt - left)  # a vague look teaches little
        self._firmness = max(FIRST_FIRMNESS, min(firmness, MAX_FIRMNESS))
        self.value = max(-LIMIT, min(self.value + share * (after - before) / self._firmness, LIMIT))


def _moments(amounts: Grid, chances: Grid) -> tuple[float, float]:
    """Return the mean and the variance."""
    total = float(chances.sum()) + 1e-20
    mean = float(chances @ amounts) / total
    return mean, float(chances @ (amounts * amounts)) / total - mean**2
