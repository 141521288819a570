"""What is learnt of one person beside the directions of their targets."""

import numpy as np

from analyzer.engine.attention.axis import MEMORY_LOOKS, Grid

FADING = 1 - 1 / MEMORY_LOOKS  # for each look
SLANT_RIDGE_DEG = 120.0  # head turns must spread this far in all before a slant is half believed
FIRST_TURNS = 5.0  # looks straight ahead, with which the usual turn starts
LONG_DWELL_S = 6.0  # a look that lasts longer tells no more of its target
USUAL_DWELL_LOOKS = 5.0  # a target's looks start as this many of the person's usual length
DWELL_WORTH = 0.5  # the lengths of looks vary more than an exponential's


class Slant:
    """How the pitch of a person's looks rises with their turn, as it does if the camera leans.

    A ridge regression. Left in, a slant would make the looks to one side pass for looks up.
    """

    def __init__(self) -> None:
        self._looks, self._usual_deg = FIRST_TURNS, 0.0
        self._products = self._squares = 0.0

    def at(self, turn_deg: float) -> float:
        return (turn_deg - self._usual_deg) * self._products / (self._squares + SLANT_RIDGE_DEG**2)

    def learn(self, turn_deg: float, miss_deg: float) -> None:
        """Take a look that, with the present slant taken out, lay this far above its target."""
        aside_deg = turn_deg - self._usual_deg
        self._products = FADING * self._products + aside_deg * (miss_deg + self.at(turn_deg))
        self._squares = FADING * self._squares + aside_deg**2
        self._looks = FADING * self._looks + 1
        self._usual_deg += aside_deg / self._looks


class Dwells:
    """How long a person's looks at each of t targets last: some get only glances."""

    def __init__(self, targets: int) -> None:
        self._looks, self._seconds = np.zeros((2, targets), np.float32)
        self._all_looks = self._all_s = 1.0
        self._rates = np.zeros(targets, np.float32)  # of ending, a second

    def lasting(self, look_s: float) -> Grid:
        """Return [t]: how likely a look at each target is to last this long."""
        chances: Grid = np.exp(self._rates * (-DWELL_WORTH * min(look_s, LONG_DWELL_S)))
        return chances

    def learn(self, shares: Grid, look_s: float) -> None:
        look_s = min(look_s, LONG_DWELL_S)
        self._looks = FADING * self._looks + shares
        self._seconds = FADING * self._seconds + shares * look_s
        self._all_looks, self._all_s = FADING * self._all_looks + 1, FADING * self._all_s + look_s
        usual_s = USUAL_DWELL_LOOKS * self._all_s / self._all_looks
        self._rates = (self._looks + USUAL_DWELL_LOOKS) / (self._seconds + usual_s)
