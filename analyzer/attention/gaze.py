"""From head and eye angles in each frame to a few steady gaze directions a second."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from analyzer.second import Bools, Floats
from bridge.messages import Face

SLICES = 5  # a look shorter than a fifth of a second is a saccade
MAX_EYE_DEG = 45.0  # eyes turn no further
MAX_HEAD_DEG = 120.0
SAME_LOOK_DEG = 5.0  # directions this close are one look plus the tracker's jitter
EYES_LAST_SLICES = 1.0  # a reading of the eyes loses weight by e in this time
EYES_FORGOTTEN = 1e-4  # with less weight than this, the eyes count as not measured
EYES_HIDDEN_DEG = 45.0  # about where a turn of the head hides the eyes
EYE_MEMORY_LOOKS = 300
EYE_RIDGE_DEG = 30.0  # head turns must spread this far in all before a slope is believed
_APART = np.abs(np.arange(SLICES, 2 * SLICES)[:, None] - np.arange(2 * SLICES))
RECENCY = np.exp(-_APART / EYES_LAST_SLICES)  # [this second's slices, those of both seconds]


class Gaze(NamedTuple):
    head_deg: Floats  # [2, n, SLICES] yaw and pitch; 0 where not seen
    eyes_deg: Floats  # [2, n, SLICES] within the head; 0 where not measured
    seen: Bools  # [n, SLICES]
    eyes_seen: Bools  # [n, SLICES]


def slice_means(faces: Sequence[Face | None], names: Sequence[str], slices: int) -> Floats:
    """Return [names, n, slices]: the mean of some of the faces' arrays in each part of a second."""
    shown = [(seat, face) for seat, face in enumerate(faces) if face]
    columns = (
        getattr(face, name) or [None] * len(face.t_s)
        for name in ("t_s", *names)
        for _, face in shown
    )
    table = np.array(list(chain.from_iterable(columns)), np.float64).reshape(len(names) + 1, -1)
    seats = np.array([seat for seat, face in shown for _ in face.t_s], np.intp)
    cells = seats * slices + np.minimum(table[0] * slices + 1e-6, slices - 1).astype(np.intp)
    size = len(faces) * slices
    known = np.isfinite(table[1:])
    cells = (cells + size * np.arange(len(names))[:, None])[known].astype(np.intp)
    sums = np.bincount(cells, table[1:][known], size * len(names))
    counts = np.bincount(cells, minlength=size * len(names))
    return (sums / np.where(counts, counts, np.nan)).reshape(len(names), len(faces), slices)


def gaze_of(faces: Sequence[Face | None]) -> Gaze:
    means = slice_means(faces, ("yaw_deg", "pitch_deg", "eye_yaw_deg", "eye_pitch_deg"), SLICES)
    known = ~np.isnan(means)
    means[~known] = 0.0
    seen = known[0] & known[1]
    head, eyes = means[:2].clip(-MAX_HEAD_DEG, MAX_HEAD_DEG), means[2:]
    return Gaze(head, eyes.clip(-MAX_EYE_DEG, MAX_EYE_DEG), seen, seen & (known[2] | known[3]))


def sameness(step_deg: Floats) -> Floats:
    """Return how surely [angles, ...] differences belong to one look, from 0 to 1."""
    same: Floats = np.exp((step_deg * step_deg).sum(axis=0) * (-0.5 / SAME_LOOK_DEG**2))
    return same


def steadied(gaze: Gaze, before: Gaze) -> tuple[Gaze, Floats]:
    """Average each slice with those of the same head pose, in this second and the one before.

    Where the eyes were not measured, as in a blink, they stay as they were in that pose.
    Also return [n, SLICES]: how many of this second's slices share each pose.
    """
    head, eyes, seen, eyes_seen = (
        np.concatenate(pair, axis=-1) for pair in zip(before, gaze, strict=True)
    )
    same = sameness(gaze.head_deg[..., None] - head[:, :, None]) * seen[:, None]
    head = (same @ head[..., None])[..., 0] / np.maximum(same.sum(axis=2), 1)
    recent = same * RECENCY * eyes_seen[:, None]
    weight = recent.sum(axis=2)
    eyes = (recent @ eyes[..., None])[..., 0] / np.maximum(weight, EYES_FORGOTTEN)
    steady = Gaze(head, eyes, gaze.seen, gaze.seen & (weight >= EYES_FORGOTTEN))
    return steady, same[..., SLICES:].sum(axis=2) * gaze.seen


class UsualEyes:
    """Where each person's eyes tend to be, given their head: a ridge regression on each axis.

    A head that is turned far hides the eyes. Reading them as straight ahead there would make a
    wider look seem narrower.
    """

    def __init__(self, n: int) -> None:
        self._sums = np.zeros((5, 2, n))

    def learn(self, head_deg: Floats, eyes_deg: Floats, worth: Floats) -> None:
        """Take [2, n] angles, each `worth` [n] from 0 to 1 look."""
        terms = np.ones_like(head_deg), head_deg, eyes_deg, head_deg**2, head_deg * eyes_deg
        self._sums += worth * (np.array(terms) - self._sums / EYE_MEMORY_LOOKS)

    def fill(self, gaze: Gaze) -> Gaze:
        """Return the gaze with the usual eyes wherever they were not measured."""
        looks, head, eyes, squares, products = self._sums[..., None]
        looks = looks + 1
        slope = (products - head * eyes / looks) / (squares - head**2 / looks + EYE_RIDGE_DEG**2)
        turn = gaze.head_deg.clip(-EYES_HIDDEN_DEG, EYES_HIDDEN_DEG) - head / looks
        usual = (eyes / looks + slope * turn).clip(-MAX_EYE_DEG, MAX_EYE_DEG)
        return gaze._replace(eyes_deg=np.where(gaze.eyes_seen, gaze.eyes_deg, usual))
