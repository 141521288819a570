"""A Bayesian filter for where each person's targets lie along one axis, yaw or pitch.

It weighs a grid of hypotheses, such as "camera 10 degrees to the left, turns 70% of the way".
Each keeps its own account of how often each target is looked at and how far it is off the
hypothesis, so none is rewarded for spreading a person's looks evenly.

Shapes: n people, t targets, h hypotheses (last, where numpy is fastest), s slices of a second.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.second import Floats

Grid = NDArray[np.float32]

DRAWS = 16  # hypotheses that stand for all when a second is read
MEMORY_LOOKS = 300.0  # habits and small corrections fade over this many looks
HABIT_LOOKS = 20.0  # the usual habits count as much as this many observed looks
BUMP_CHANCE = 1e-4  # a second, that a camera is moved
UPKEEP_S = 5  # fading and bumps are applied this often, which is cheaper than every second
TAILS = 5.0  # degrees of freedom of Student's t: a tracker's errors have long tails
T_PEAK = 0.38  # that distribution's density at 0


class Draws(NamedTuple):
    """Equally likely hypotheses, [n, t, DRAWS] each."""

    centre_deg: Grid
    doubt_deg2: Grid  # the variance of the centre
    habit: Grid


class Axis:
    def __init__(
        self, prior: Floats, scatter_deg: Floats, slack_deg: Floats, usual: Floats
    ) -> None:
        """Start from the prior; `expected_deg` [n, t, h] must be set before use.

        prior: [n, shapes, offsets]. A bump changes the offset and keeps the shape.
        scatter_deg: [t] spread of the looks at a target.
        slack_deg: [t] how far a target may be from where a hypothesis puts it.
        usual: [n, t] share of looks that people in general give each target.
        """
        n, targets = usual.shape
        self._prior = prior / prior.sum(axis=(1, 2), keepdims=True)
        self._weights = self._prior.reshape(n, -1).copy()
        self._scatter2 = np.square(scatter_deg, dtype=np.float32)[:, None]
        self._firmness = np.square(scatter_deg / slack_deg, dtype=np.float32)[:, None]  # in looks
        self._usual = (HABIT_LOOKS * usual[..., None]).astype(np.float32)
        self._looks = np.zeros((n, targets, self._weights.shape[1]), np.float32)
        self._misses_deg = np.zeros_like(self._looks)  # summed over those looks
        self.expected_deg = np.zeros_like(self._looks)
        self._seconds = 0
        self._learnt = np.zeros(n)

    def draws(self) -> Draws:
        """Pick hypotheses at even steps of cumulative probability, which needs no randomness."""
        n, targets, size = self._looks.shape
        rows = np.arange(n)[:, None]
        steps = rows + (np.arange(DRAWS) + 0.5) / DRAWS
        picked = np.searchsorted(self._weights.cumsum(), steps) - rows * size
        cells = np.arange(0, n * targets * size, size).reshape(n, targets, 1) + picked[:, None]
        looks = self._looks.take(cells)
        trust = 1 / (looks + self._firmness)
        centre = self.expected_deg.take(cells) + self._misses_deg.take(cells) * trust
        return Draws(centre, self._scatter2 * trust, looks + self._usual)

    def density(self, draws: Draws, angles_deg: Floats) -> Grid:
        """Return [s, n, t, DRAWS]: the density of [n, s] angles, given each target."""
        misses = angles_deg.T.astype(np.float32)[..., None, None] - draws.centre_deg
        return _student(misses, self._scatter2 + draws.doubt_deg2)

    def learn(self, angle_deg: Floats, cue: Floats, elsewhere: Floats, worth: Floats) -> None:
        """Learn from one look of each person.

        angle_deg: [n]. cue: [n, t] how much likelier than usual each target is just now.
        elsewhere: [n, t] the look's density on the other axis. worth: [n] from 0 to 1 look.
        """
        trust = 1 / (self._looks + self._firmness)
        misses = angle_deg.astype(np.float32)[:, None, None] - self.expected_deg
        joint = _student(misses - self._misses_deg * trust, self._scatter2 * (1 + trust))
        habit = self._looks + self._usual
        joint *= habit
        joint *= (cue * elsewhere / elsewhere.max(axis=1, keepdims=True)).astype(np.float32)[
            ..., None
        ]
        evidence = joint.sum(axis=1)
        chance = (cue.astype(np.float32)[:, None] @ habit)[:, 0]
        self._weights *= (evidence / chance) ** worth.astype(np.float32)[:, None]
        self._weights /= self._weights.sum(axis=1, keepdims=True)
        joint *= (worth.astype(np.float32)[:, None] / evidence)[:, None]
        self._looks += joint
        joint *= misses
        self._misses_deg += joint
        self._learnt += worth
        self._seconds += 1
        if self._seconds % UPKEEP_S == 0:
            self._allow_for_change()

    def _allow_for_change(self) -> None:
        """Fade old looks, and give every offset a small chance with the habits learnt so far."""
        shapes = self._weights.reshape(self._prior.shape).sum(axis=2, keepdims=True)
        offsets = self._prior.sum(axis=1, keepdims=True)
        bumped = (shapes * offsets + 0.1 * self._prior).reshape(self._weights.shape)
        bumped *= BUMP_CHANCE * UPKEEP_S
        weights = self._weights + bumped
        fading = np.exp(-self._learnt / MEMORY_LOOKS)[:, None]
        kept = (fading * self._weights / weights).astype(np.float32)[:, None]
        taken = (fading * bumped / weights).astype(np.float32)[:, None]
        for account in (self._looks, self._misses_deg):
            mean = account @ self._weights.astype(np.float32)[..., None]
            account *= kept
            account += mean * taken
        self._weights = weights / weights.sum(axis=1, keepdims=True)
        self._learnt[:] = 0


def _student(misses_deg: Grid, variance: Grid) -> Grid:
    """Return the density of Student's t with 5 degrees of freedom, which needs no exponential."""
    scale = TAILS * variance
    base = misses_deg * misses_deg
    base += scale
    np.divide(scale, base, out=base)
    density: Grid = base * base
    density *= base
    density *= T_PEAK / np.sqrt(variance)
    return density
