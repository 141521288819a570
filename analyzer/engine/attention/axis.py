"""A Bayesian filter for where one person's targets lie along one axis, yaw or pitch.

It weighs a grid of hypotheses, such as "camera 10 degrees to the left, turns 70% of the way, eyes
count half". Each keeps its own account of how often each target is looked at and how far it is off
the hypothesis, so none is rewarded for spreading a person's looks evenly.

Shapes: t targets, h hypotheses (eye weights, shapes and offsets, flattened).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.common.arrays import Floats

Grid = NDArray[np.float32]

CUE_WORTH = 0.35  # the cues of successive looks are not independent
MEMORY_LOOKS = 300.0  # what was learnt fades over this many looks
HABIT_LOOKS = 65.0  # the usual habits count as much as this many observed looks
BUMP_CHANCE = 3e-4  # for each look, that the camera was moved
UPKEEP_LOOKS = 5  # fading and bumps are applied this often, which is cheaper than at every look
STRAY_DEG = 15.0  # a look that misses a target by more moves it no further
TAILS = 7.0  # degrees of freedom of Student's t: a tracker's errors have long tails
T_PEAK = 0.385  # that distribution's density at 0


class Hypotheses(NamedTuple):
    prior: Floats  # [eye weights, shapes, offsets]; a bump changes only the offset
    start: Floats  # the same, given what an earlier calibration found
    eye_weights: Floats  # gaze is head + weight * eyes
    cluster_worth: float  # how much it counts that looks cluster where a hypothesis expects


class Expected(NamedTuple):
    angle_deg: Floats  # [t, shapes, offsets] where each hypothesis puts each target
    scatter_deg: Floats  # [t, shapes, offsets] of the looks there
    firmness: Floats  # [t] how many looks it takes to move a target half-way to where they fall
    usual: Floats  # [t] the share of looks that people in general give each target
    upward: Floats | None = None  # [t] how many times wider the scatter is above the target


class Fit(NamedTuple):
    """How one gaze direction suits each target, [t, h] each."""

    gaze_deg: Grid  # [h]
    misses_deg: Grid
    density: Grid


class Axis:
    def __init__(self, hypotheses: Hypotheses, expected: Expected) -> None:
        self._cluster_worth = hypotheses.cluster_worth
        self._prior = single(hypotheses.prior / hypotheses.prior.sum())
        self.weights = single(hypotheses.start / hypotheses.start.sum()).ravel()
        self._eye_weights = single(hypotheses.eye_weights).repeat(self._prior[0].size)
        self._looks = np.zeros((len(expected.usual), self.weights.size), np.float32)
        self._misses_deg = np.zeros_like(self._looks)  # summed over those looks
        self._lessons = 0
        self.aim(expected)

    def aim(self, expected: Expected) -> None:
        self._expected_deg, self._variance = (
            np.tile(single(part).reshape(len(part), -1), len(self._prior))
            for part in (expected.angle_deg, expected.scatter_deg**2)
        )
        self._firmness = single(expected.firmness)[:, None]
        self._upward = None if expected.upward is None else single(expected.upward)[:, None]
        self._usual_looks = single(HABIT_LOOKS * expected.usual)[:, None]
        self._update()

    def fit(self, head_deg: float, eyes_deg: float) -> Fit:
        gaze = head_deg + eyes_deg * self._eye_weights
        misses = gaze - self._centre_deg
        if self._upward is not None:
            misses = np.minimum(misses, misses / self._upward)
        density = misses * misses  # Student's t with 7 degrees of freedom needs no exponential
        density += self._scale
        np.divide(self._scale, density, out=density)
        density *= density
        density *= density
        density *= self._peak
        return Fit(gaze, misses, density)

    def learn(self, fit: Fit, shares: Grid, clustering: Grid, cues: Grid | None = None) -> None:
        """Learn from one look, which each hypothesis `shares` [t, h] among the targets.

        clustering: [h] the look's likelihood. cues: [h] the factor that its cues add to that.
        """
        self.weights *= clustering**self._cluster_worth
        if cues is not None:
            self.weights *= cues**CUE_WORTH
        self.weights /= self.weights.sum()
        self._looks += shares
        self._misses_deg += shares * (fit.misses_deg.clip(-STRAY_DEG, STRAY_DEG) + self._shift_deg)
        self._lessons += 1
        if self._lessons % UPKEEP_LOOKS == 0:
            self._upkeep()
        self._update()

    def miss_deg(self, fit: Fit, shares: Grid) -> float:
        """Return how far a look lies off its target, given the [t, h] shares that targets have."""
        miss_deg = float(((shares * fit.misses_deg) @ self.weights).sum())
        return max(-STRAY_DEG, min(miss_deg, STRAY_DEG))

    def doubt(self) -> Grid:
        """Return the [t] variance of each target's direction."""
        spread = self._centre_deg - (self._centre_deg @ self.weights)[:, None]
        spread *= spread
        spread += self._unsure
        doubt: Grid = spread @ self.weights
        return doubt

    def marginals(self) -> list[Floats]:
        """Return the probabilities of the eye weights, of the shapes and of the offsets."""
        weights = self.weights.reshape(self._prior.shape).astype(np.float64)
        return [weights.sum(axis=others) for others in ((1, 2), (0, 2), (0, 1))]

    def _update(self) -> None:
        trust = np.reciprocal(self._looks + self._firmness)
        self._shift_deg = self._misses_deg * trust
        self._centre_deg = self._expected_deg + self._shift_deg
        self._unsure = self._variance * trust
        self._scale = (self._variance + self._unsure) * TAILS
        self._peak = (T_PEAK * TAILS**0.5) / np.sqrt(self._scale)
        if self._upward is not None:
            self._peak *= 2 / (1 + self._upward)
        self.habit: Grid = self._looks + self._usual_looks  # [t, h], each column summing to 1
        self.habit /= self.habit[:, 0].sum()

    def _upkeep(self) -> None:
        """Fade old looks, and give every offset a small chance with the habits learnt so far."""
        shapes = self.weights.reshape(self._prior.shape).sum(axis=2, keepdims=True)
        bumped = (shapes * self._prior.sum(axis=(0, 1)) + 0.1 * self._prior).ravel()
        bumped *= BUMP_CHANCE * UPKEEP_LOOKS
        weights = self.weights + bumped
        fading = 1 - UPKEEP_LOOKS / MEMORY_LOOKS
        kept, taken = fading * self.weights / weights, fading * bumped / weights
        for account in (self._looks, self._misses_deg):
            mean = account @ self.weights
            account *= kept
            account += mean[:, None] * taken
        self.weights = weights / weights.sum()


def single(values: Floats) -> Grid:
    return values.astype(np.float32)
