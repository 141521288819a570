"""Facial action units from distances between landmarks, relative to a person's own neutral face.

The distances follow the descriptions in the Facial Action Coding System; none is fitted to labels.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from analyzer.common.arrays import Floats
from analyzer.perception.mesh import POINTS
from analyzer.perception.pose import Pose

X, Y = 0, 1
INNER_CANTHI, OUTER_CANTHI = (133, 362), (33, 263)
CANTHI = INNER_CANTHI + OUTER_CANTHI
INNER_BROWS, OUTER_BROWS = (55, 285, 107, 336), (46, 276, 70, 300, 53, 283)
UPPER_LIDS, LOWER_LIDS = (159, 386, 160, 387, 158, 385), (145, 374, 144, 373, 153, 380)
CHEEKS, NOSTRILS = (50, 280, 101, 330, 118, 347), (129, 358, 98, 327)
MOUTH_CORNERS, UPPER_LIP, CHIN = (61, 291), (0, 37, 267, 39, 269), (152, 175, 199)


class Distance(NamedTuple):
    """How far one group of landmarks lies right of, or below, another on the frontal face."""

    axis: int
    start: tuple[int, ...]
    end: tuple[int, ...]
    weight: float = 1.0


class Unit(NamedTuple):
    """Lengths are in face widths."""

    spans: tuple[Distance, ...]  # their sum grows with the action
    full: float  # the growth that reads as 1, from the strongest acted expressions
    rest: float = 0.5  # the quantile of a person's own values that is their neutral
    leeway: float = 0.06  # how far that may be from the average neutral face


MOUTH_WIDTH = Distance(X, (61,), (291,))
CORNER_LIFT = Distance(Y, MOUTH_CORNERS, (13, 82, 312, 14), 2)  # above where the lips meet
LIP_GAP = Distance(Y, (13, 82, 312), (14, 87, 317))
EYE_OPENING = Distance(Y, UPPER_LIDS, LOWER_LIDS)

# In the order of the columns of `neutral` in models/face.json. A measure that follows its unit too
# loosely to carry the number is named for what moves.
UNITS = {
    "inner_brows_up": Unit((Distance(Y, INNER_BROWS, INNER_CANTHI),), 0.04),
    # Little leeway: someone who smiles or talks from the first frame on is not neutral.
    "au12": Unit((MOUTH_WIDTH, CORNER_LIFT), 0.14, rest=0.3, leeway=0.015),
    "au25": Unit((LIP_GAP,), 0.12, rest=0.1, leeway=0.01),
    "au26": Unit((Distance(Y, (2, 168), CHIN),), 0.1, rest=0.25),
    "au45": Unit((EYE_OPENING._replace(weight=-1),), 0.02, rest=0.4, leeway=0.025),
    "outer_brows_up": Unit((Distance(Y, OUTER_BROWS, OUTER_CANTHI),), 0.035),
    "brows_down": Unit(
        (Distance(Y, INNER_CANTHI, INNER_BROWS), Distance(X, (285, 336), (55, 107))), 0.05
    ),
    "eyes_wide": Unit((EYE_OPENING,), 0.015),
    "cheeks_up": Unit((Distance(Y, CHEEKS, CANTHI),), 0.025),
    "lower_lids_up": Unit((Distance(Y, LOWER_LIDS, CANTHI),), 0.01),
    "nose_short": Unit((Distance(Y, NOSTRILS, INNER_BROWS),), 0.05),
    "upper_lip_up": Unit((Distance(Y, UPPER_LIP, CANTHI),), 0.04),
    "mouth_wide": Unit((MOUTH_WIDTH, LIP_GAP._replace(weight=-0.5)), 0.06),
    "corners_down": Unit((Distance(Y, (13, 14), MOUTH_CORNERS),), 0.03),
    "lips_thin": Unit((Distance(Y, (13, 17), (0, 14)),), 0.015),
}
SMILE, LIPS, LIDS = map(list(UNITS).index, ("au12", "au25", "au45"))

# Seen from above, some level mouths curve as in a slight smile. How much varies with the face.
LOWERED_RAD = np.radians([-10, -3])  # of pitch as fitted, which reads half its size
FALSE_SMILE = 0.35, 0.0  # the most that this reads as, at those pitches

HISTORY = 600  # frames that a neutral face is taken from
SETTLED_STEP = 5  # once there are enough, only every fifth is kept: five minutes at 10 a second


@cache
def _weights() -> tuple[list[int], Floats]:
    """Return the landmarks in use, and [landmarks * 3, units] weights on their coordinates."""
    weights = np.zeros((POINTS, 3, len(UNITS)))
    for column, unit in enumerate(UNITS.values()):
        for axis, start, end, weight in unit.spans:
            weights[start, axis, column] -= weight / len(start)
            weights[end, axis, column] += weight / len(end)
    used = np.flatnonzero(weights.any(axis=(1, 2)))
    return used.tolist(), weights[used].reshape(-1, len(UNITS))


def measures(points: Floats, pose: Pose) -> Floats:
    """Return [n, units] in face widths, from [n, 468, 3] turned to face the camera."""
    used, weights = _weights()
    frontal = points[:, used] @ pose.rotation
    return np.asarray(frontal.reshape(len(points), -1) @ weights / pose.width_px[:, None])


def pose_terms(pose: Pose) -> Floats:
    """Return [n, 5]. A turned head distorts the measures by a weighted sum of these."""
    turn, tilt = pose.yaw_rad**2, pose.pitch_rad.clip(-0.5, 0.5)  # no wider tilt was fitted
    return np.array([np.ones_like(turn), tilt, turn, tilt**2, tilt * turn]).T


def smile_beyond_doubt(smile: Floats, pitch_rad: Floats) -> Floats:
    """Return [n] from 0 to 1, less what a lowered head may have added."""
    doubt = np.interp(pitch_rad, LOWERED_RAD, FALSE_SMILE)
    return np.asarray((smile - doubt) / (1 - doubt)).clip(0)


class Neutral:
    """Learns one person's neutral face from their own recent frames."""

    def __init__(self) -> None:
        self.own = np.zeros(len(UNITS))  # how far their neutral measures exceed the average face's
        self._history = np.empty((0, len(UNITS)))
        self._full, self._rest, self._leeway = np.array([unit[1:] for unit in UNITS.values()]).T

    def intensities(self, excess: Floats) -> Floats:
        """Return [n, units] from 0 to 1, given how far the measures exceed the average face's."""
        step = 1 if len(self._history) < HISTORY / SETTLED_STEP else SETTLED_STEP
        self._history = np.concatenate([self._history, excess[::step]])[-HISTORY:]
        ranks = (self._rest * len(self._history)).astype(int)
        own = np.sort(self._history, axis=0)[ranks, np.arange(len(UNITS))]
        self.own = own.clip(-self._leeway, self._leeway)
        return np.asarray((excess - self.own) / self._full).clip(0, 1)
