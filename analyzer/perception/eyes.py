"""Where an eye points within the head, and blinks."""

import math
from collections import deque
from statistics import median

import numpy as np

from analyzer.common.arrays import Floats
from analyzer.perception.mesh import EYE_CORNERS, Mesh
from analyzer.perception.network import Singles

EYEBALL_RADIUS = 12 / 145  # in face widths; both are an adult's, in millimetres
MAX_TURN_RAD = math.radians(35)  # of the head, as fitted; beyond it the eye angles are mostly noise
MAX_SINE = 0.75  # eyes cannot turn much more than 45 degrees

# The mesh never quite shuts an eye: a blink takes 20 to 45% off the opening.
CLOSING, REOPENED = 0.84, 0.92  # shares of the recent opening
RECENT_S = 1.5
JERK_RAD = math.radians(10)  # a turn this large between two frames changes the opening by itself


def nearer_eye(mesh: Mesh) -> int | None:
    """Return 0 for the person's right eye, 1 for their left, or None if they are turned too far."""
    if mesh.profile:
        return None
    across, _, back = (mesh.points[EYE_CORNERS[1][1]] - mesh.points[EYE_CORNERS[0][0]]).tolist()
    return None if math.atan2(abs(back), abs(across)) > MAX_TURN_RAD else int(back < 0)


def pupil_offset(iris: Singles, width_px: float) -> Floats:
    """Return [2] in face widths, from midway between the eye's corners to its pupil."""
    return np.asarray((iris[2] - (iris[0] + iris[1]) / 2) / width_px, float)


def eye_sines(offset: Floats, eye: int, rotation: Floats, pupil: Floats) -> tuple[float, float]:
    """Return the sines of an eye's yaw and pitch within the head.

    `pupil` is where the right one lies when it looks ahead. What the head's turn does not explain
    of the offset is the eyeball's own turn.
    """
    ahead = pupil * (-1, 1, 1) if eye else pupil
    across, down = (offset - rotation[:2] @ ahead).tolist()
    (a, b), (c, d) = rotation[:2, :2].tolist()
    scale = -1 / ((a * d - b * c) * EYEBALL_RADIUS)
    return scale * (d * across - b * down), scale * (a * down - c * across)


def eye_angles(across: float, up: float, lid_lift: float) -> tuple[float, float]:
    """Return an eye's yaw and pitch in degrees, given their sines.

    A lid hides part of a pupil that moves up or down, but follows it, so `lid_lift`, the opening
    beyond the person's usual one, adds to the pitch.
    """
    sines = across, up + lid_lift / EYEBALL_RADIUS
    yaw, pitch = (math.degrees(math.asin(max(-MAX_SINE, min(sine, MAX_SINE)))) for sine in sines)
    return yaw, pitch


class Lids:
    """Tells a blink from lids that stay low, as they do for someone who reads their cards."""

    def __init__(self) -> None:
        self.shut = False
        self._head_rad = 0j
        self._recent: deque[tuple[float, float]] = deque()

    def update(self, time_s: float, opening: float, head_rad: complex) -> bool:
        """Take a frame's opening and head angles (yaw + i pitch); tell whether a blink began."""
        if abs(head_rad - self._head_rad) > JERK_RAD:
            self._recent.clear()
        self._head_rad = head_rad
        self._recent.append((time_s, opening))
        while self._recent[0][0] < time_s - RECENT_S:
            self._recent.popleft()
        usual, was_shut = median(value for _, value in self._recent), self.shut
        self.shut = opening < usual * (REOPENED if was_shut else CLOSING)
        return self.shut and not was_shut
