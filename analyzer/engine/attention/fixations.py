"""From head and eye angles in each frame to the few directions in which a gaze rests."""

import math
from dataclasses import dataclass
from itertools import repeat

from bridge.messages import Face

MAX_HEAD_DEG = 120.0
MAX_EYE_DEG = 45.0  # eyes turn no further
HEAD_SHIFT_DEG, EYE_SHIFT_DEG = 4.5, 18.0  # anything less is the tracker's jitter
MIN_SHARE = 0.15  # of a second: anything shorter is the way from one look to the next
MOST_A_SECOND = 3
EYES_HIDDEN_DEG = 45.0  # about where a turn of the head hides the eyes
EYE_MEMORY_LOOKS = 300
EYE_RIDGE_DEG = 30.0  # head turns must spread this far in all before a slope is believed


@dataclass(slots=True)
class Fixation:
    """Frames in which a gaze rests. Angles are means, in degrees, as yaw + i * pitch."""

    head: complex
    eyes: complex  # within the head
    seconds: float
    eye_seconds: float  # 0 if the eyes were not measured

    @property
    def gaze(self) -> complex:
        """Where it points before any calibration."""
        return self.head + self.eyes / 2

    def copy(self) -> Fixation:
        return Fixation(self.head, self.eyes, self.seconds, self.eye_seconds)

    def absorb(self, later: Fixation) -> bool:
        """Take in later frames and return True, unless the gaze has shifted."""
        if abs(later.head - self.head) > HEAD_SHIFT_DEG:
            return False
        if later.eye_seconds:
            if self.eye_seconds and abs(later.eyes - self.eyes) > EYE_SHIFT_DEG:
                return False
            self.eye_seconds += later.eye_seconds
            self.eyes += (later.eyes - self.eyes) * (later.eye_seconds / self.eye_seconds)
        self.seconds += later.seconds
        self.head += (later.head - self.head) * (later.seconds / self.seconds)
        return True


def fixations(face: Face) -> list[Fixation]:
    """Return a second's fixations in order: at least one, and together one second long."""
    step_s = 1 / len(face.t_s)
    found: list[Fixation] = []
    eyes = face.eye_yaw_deg or repeat(None), face.eye_pitch_deg or repeat(None)
    for yaw, pitch, eye_yaw, eye_pitch in zip(face.yaw_deg, face.pitch_deg, *eyes, strict=False):
        frame = Fixation(_within(complex(yaw, pitch), MAX_HEAD_DEG), 0j, step_s, 0.0)
        if eye_yaw is not None or eye_pitch is not None:
            frame.eyes = _within(complex(eye_yaw or 0, eye_pitch or 0), MAX_EYE_DEG)
            frame.eye_seconds = step_s
        if not (found and found[-1].absorb(frame)):
            found.append(frame)
    ranked = sorted(range(len(found)), key=lambda i: -found[i].seconds)[:MOST_A_SECOND]
    least_s = min(MIN_SHARE, found[ranked[0]].seconds)
    kept = [found[i] for i in sorted(ranked) if found[i].seconds >= least_s]
    total_s = math.fsum(fixation.seconds for fixation in kept)
    for fixation in kept:
        fixation.seconds /= total_s
    return kept


def longest(found: list[Fixation]) -> Fixation:
    return max(found, key=lambda fixation: fixation.seconds)


class UsualEyes:
    """Where a person's eyes tend to be, given their head: a ridge regression on one axis.

    A head that is turned far hides the eyes. Reading them as straight ahead there would make a
    wider look seem narrower.
    """

    def __init__(self) -> None:
        self._sums = [0.0] * 5

    def learn(self, head_deg: float, eyes_deg: float) -> None:
        terms = 1, head_deg, eyes_deg, head_deg**2, head_deg * eyes_deg
        self._sums = [
            total + term - total / EYE_MEMORY_LOOKS
            for total, term in zip(self._sums, terms, strict=True)
        ]

    def at(self, head_deg: float) -> float:
        looks, head, eyes, squares, products = self._sums
        looks += 1
        slope = (products - head * eyes / looks) / (squares - head**2 / looks + EYE_RIDGE_DEG**2)
        turn = max(-EYES_HIDDEN_DEG, min(head_deg, EYES_HIDDEN_DEG)) - head / looks
        return eyes / looks + slope * turn


def _within(angles: complex, limit_deg: float) -> complex:
    return angles if (size := abs(angles)) <= limit_deg else angles * (limit_deg / size)
