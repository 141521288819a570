"""A Bayesian filter for where each person's targets lie along one axis, yaw or pitch.

It weighs a grid of hypotheses, such as "camera 10 degrees to the left, turns 70% of the way, eyes
count half". Each keeps its own account of how often each target is looked at and how far it is off
the hypothesis, so none is rewarded for spreading a person's looks evenly.

Shapes: n people, t targets, h hypotheses (last, where numpy is fastest), s slices of a second.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.second import Floats

Grid = NDArray[np.float32]

CUE_WORTH = 0.7  # the cues of successive looks are not independent
DRAWS = 16  # hypotheses that stand for all when a second is read
MEMORY_LOOKS = 300.0  # what was learnt fades over this many looks
HABIT_LOOKS = 20.0  # the usual habits count as much as this many observed looks
SCATTER_LOOKS = 15.0  # and the usual scatter as this many
MIN_SCATTER = 0.4  # of the usual variance: one long stare must not make the filter sure of itself
BUMP_CHANCE = 1e-4  # a second, that a camera is moved
UPKEEP_S = 5  # fading and bumps are applied this often, which is cheaper than every second
TAILS = 5.0  # degrees of freedom of Student's t: a tracker's errors have long tails
T_PEAK = 0.38  # that distribution's density at 0


class Assumptions(NamedTuple):
    prior: Floats  # [n, eye weights, shapes, offsets]; a bump changes only the offset
    eye_weights: Floats  # gaze is head + weight * eyes
    scatter_deg: Floats  # [t] of the looks at a target
    slack_deg: Floats  # [t] how far a target may be from where a hypothesis puts it
    usual: Floats  # [t] the share of looks that people in general give each target
    cluster_worth: float  # how much it counts that looks cluster where a hypothesis expects


class Expected(NamedTuple):
    """Where each hypothesis puts each target, [n, t, shapes, offsets] each."""

    angle_deg: Floats
    squeeze: Floats  # scales the variance of the looks there


class Draws(NamedTuple):
    """Equally likely hypotheses, [n, t, DRAWS] each."""

    eye_weight: Grid  # [n, 1, DRAWS]
    centre_deg: Grid
    variance: Grid  # of a look about the centre
    looks: Grid  # how many have gone to the target
    doubt: Grid  # the part of the variance that is the centre's


class Axis:
    def __init__(self, assumed: Assumptions, expected: Expected) -> None:
        n, targets = expected.angle_deg.shape[:2]
        self._cluster_worth = assumed.cluster_worth
        self._prior = assumed.prior / assumed.prior.sum(axis=(1, 2, 3), keepdims=True)
        self._weights = self._prior.reshape(n, -1).copy()
        self._eye_weights = assumed.eye_weights
        self._usual_variance = _single(assumed.scatter_deg**2)[:, None]
        self._narrow = assumed.scatter_deg < 2 * assumed.scatter_deg.min()
        self._firmness = _single(assumed.scatter_deg / assumed.slack_deg)[:, None] ** 2  # in looks
        self.usual_looks = _single(HABIT_LOOKS * assumed.usual)[:, None]
        self._looks = np.zeros((n, targets, self._weights.shape[1]), np.float32)
        self._misses_deg = np.zeros_like(self._looks)  # summed over those looks
        self._scatter = np.zeros((2, n))  # looks, and their squared misses over the usual variance
        self._moments = np.zeros((3, n, len(self._eye_weights)))  # of the gaze: count, sum, squares
        self._variance = np.tile(self._usual_variance, (n, 1, 1))
        self._unfaded = np.zeros(n)
        self._seconds = 0
        self.aim(expected)

    def aim(self, expected: Expected) -> None:
        self._expected_deg, self._squeeze = (
            np.tile(_single(part).reshape(*self._looks.shape[:2], -1), len(self._eye_weights))
            for part in expected
        )
        self.draws = self._draw()

    def density(self, head_deg: Floats, eyes_deg: Floats) -> Grid:
        """Return [s, n, t, DRAWS]: the density of [n, s] angles, given each target."""
        head, eyes = _single(head_deg.T)[..., None, None], _single(eyes_deg.T)[..., None, None]
        misses = head + self.draws.eye_weight * eyes - self.draws.centre_deg
        return _student(misses, self.draws.variance)

    def doubt(self) -> Grid:
        """Return the [n, t] variance of each target's direction."""
        centres = self.draws.centre_deg
        spread = centres - centres @ _MEAN[:, None]
        doubt: Grid = (spread * spread + self.draws.doubt) @ _MEAN
        return doubt

    def learn(
        self, head_deg: Floats, eyes_deg: Floats, chances: Floats, other: Floats, worth: Floats
    ) -> None:
        """Learn from one look of each person, which is `worth` [n] from 0 to 1 look.

        chances: [n, 2, t] whether each target is possible, and how much likelier than usual it is
            just now.
        other: [n, t] the look's density on the other axis.
        """
        n, _, size = self._looks.shape
        gaze = head_deg[:, None] + eyes_deg[:, None] * self._eye_weights
        misses = _single(gaze).repeat(size // gaze.shape[1], axis=1)[:, None] - self._expected_deg
        trust: Grid = np.reciprocal(self._looks + self._firmness)
        left: Grid = misses - self._misses_deg * trust
        trust += 1
        trust *= self._variance
        trust *= self._squeeze
        best = np.arange(n), slice(None), self._weights.argmax(axis=1)
        surprise = left[best] ** 2 / trust[best]
        joint = _student(left, trust)
        habit = self._looks + self.usual_looks
        joint *= habit
        other = other / other.max(axis=1, keepdims=True)
        evidence = _single(chances * other[:, None]) @ joint
        likelihoods = evidence / (_single(chances) @ habit)
        likelihoods[:, 1] /= likelihoods[:, 0]  # what the cues add to the clustering
        if len(self._eye_weights) > 1:
            likelihoods[:, 0] *= self._breadth(gaze, worth).repeat(size // gaze.shape[1], axis=1)
        powers = _single(np.outer(worth, (self._cluster_worth, CUE_WORTH)))
        self._weights *= np.exp(powers[:, None] @ np.log(likelihoods))[:, 0]
        self._weights /= self._weights.sum(axis=1, keepdims=True)

        joint *= _single(chances[:, 1] * other * worth[:, None])[..., None]
        joint /= evidence[:, 1:]
        shares = joint[best] * self._narrow
        squares = shares * surprise * (TAILS + 1) / (TAILS + surprise)
        self._scatter[0] += shares.sum(axis=1)
        self._scatter[1] += squares.sum(axis=1) * (
            self._variance[:, 0, 0] / self._usual_variance[0]
        )
        self._looks += joint
        joint *= misses
        self._misses_deg += joint
        self._unfaded += worth
        self._seconds += 1
        if self._seconds % UPKEEP_S == 0:
            self._upkeep()
        self.draws = self._draw()

    def _breadth(self, gaze_deg: Floats, worth: Floats) -> Grid:
        """Return [n, eye weights]: how widely the gaze ranges under each weight.

        Scaling a density by this makes weights comparable. Without it, ignoring the eyes of someone
        whose head is still would seem to explain them perfectly.
        """
        self._moments += worth[:, None] * gaze_deg ** np.arange(3)[:, None, None]
        mean, square = self._moments[1:] / np.maximum(self._moments[0], 1e-9)
        return _single(np.sqrt(square - mean**2 + self._usual_variance[0]))

    def _upkeep(self) -> None:
        """Fade old looks, and give every offset a small chance with the habits learnt so far."""
        shapes = self._weights.reshape(self._prior.shape).sum(axis=3, keepdims=True)
        offsets = self._prior.sum(axis=(1, 2), keepdims=True)
        bumped = (shapes * offsets + 0.1 * self._prior).reshape(self._weights.shape)
        bumped *= BUMP_CHANCE * UPKEEP_S
        weights = self._weights + bumped
        fading = np.exp(-self._unfaded / MEMORY_LOOKS)[:, None]
        kept = _single(fading * self._weights / weights)[:, None]
        taken = _single(fading * bumped / weights)[:, None]
        for account in (self._looks, self._misses_deg):
            mean = account @ _single(self._weights)[..., None]
            account *= kept
            account += mean * taken
        self._weights = weights / weights.sum(axis=1, keepdims=True)
        self._moments *= fading
        self._scatter *= fading.T
        self._unfaded[:] = 0
        looks, squares = self._scatter + SCATTER_LOOKS
        scale = np.maximum(squares / looks, MIN_SCATTER)[:, None, None]
        self._variance[:, self._narrow] = scale * self._usual_variance[self._narrow]

    def _draw(self) -> Draws:
        """Pick hypotheses at even steps of cumulative probability, which needs no randomness."""
        n, targets, size = self._looks.shape
        rows = np.arange(n)[:, None]
        picked = (np.searchsorted(self._weights.cumsum(), rows + _STEPS) - rows * size)[:, None]
        cells = np.arange(0, n * targets * size, size).reshape(n, targets, 1) + picked
        looks = self._looks.take(cells)
        trust = 1 / (looks + self._firmness)
        centre = self._expected_deg.take(cells) + self._misses_deg.take(cells) * trust
        eye_weight = _single(self._eye_weights[picked * len(self._eye_weights) // size])
        scatter = self._variance * self._squeeze.take(cells)
        return Draws(eye_weight, centre, scatter * (1 + trust), looks, scatter * trust)


_STEPS = (np.arange(DRAWS) + 0.5) / DRAWS
_MEAN = np.full(DRAWS, 1 / DRAWS, np.float32)


def _single(values: Floats) -> Grid:
    return values.astype(np.float32)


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
