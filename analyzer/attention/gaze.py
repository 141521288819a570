"""From head and eye angles in each frame to a few steady gaze directions a second."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from analyzer.second import Bools, Floats
from bridge.messages import Face

SLICES = 5  # a look shorter than a fifth of a second is a saccade
EYE_WEIGHT = np.array([1.0, 1.0])
MAX_EYE_DEG = 45.0  # eyes turn no further
MAX_HEAD_DEG = 120.0
SAME_LOOK_DEG = 5.0  # directions this close are one look plus the tracker's jitter


class Gaze(NamedTuple):
    angles_deg: Floats  # [2, n, SLICES] yaw and pitch; 0 where not seen
    seen: Bools  # [n, SLICES]


def slice_means(faces: Sequence[Face | None], names: Sequence[str], slices: int) -> Floats:
    """Return [names, n, slices]: the mean of some of the faces' arrays in each part of a second."""
    shown = [(seat, face) for seat, face in enumerate(faces) if face]
    columns = (
        getattr(face, name) or [None] * len(face.t_s)
        for name in ("t_s", *names)
        for _, face in shown
    )
    table = np.array(list(chain.from_iterable(columns)), np.float64).reshape(len(names) + 1, -1)
    seats = np.repeat([seat for seat, _ in shown], [len(face.t_s) for _, face in shown])
    cells = seats * slices + np.minimum(table[0] * slices + 1e-6, slices - 1).astype(np.intp)
    size = len(faces) * slices
    known = np.isfinite(table[1:])
    cells = (cells + size * np.arange(len(names))[:, None])[known].astype(np.intp)
    sums = np.bincount(cells, table[1:][known], size * len(names))
    counts = np.bincount(cells, minlength=size * len(names))
    return (sums / np.where(counts, counts, np.nan)).reshape(len(names), len(faces), slices)


def gaze_of(faces: Sequence[Face | None]) -> Gaze:
    """Add the eyes to the head. Through a blink the eyes stay where they were in that second."""
    means = slice_means(faces, ("yaw_deg", "pitch_deg", "eye_yaw_deg", "eye_pitch_deg"), SLICES)
    head = means[:2].clip(-MAX_HEAD_DEG, MAX_HEAD_DEG)
    eyes = means[2:].clip(-MAX_EYE_DEG, MAX_EYE_DEG)
    measured = ~np.isnan(eyes)
    eyes[~measured] = 0.0
    usual = eyes.sum(axis=2, keepdims=True) / np.maximum(measured.sum(axis=2, keepdims=True), 1)
    angles = head + EYE_WEIGHT[:, None, None] * np.where(measured, eyes, usual)
    seen = ~np.isnan(angles[0] + angles[1])
    return Gaze(np.where(seen, angles, 0.0), seen)


def sameness(step_deg: Floats) -> Floats:
    """Return how surely [2, ...] differences of direction belong to one look, from 0 to 1."""
    same: Floats = np.exp(-0.5 * (step_deg[0] ** 2 + step_deg[1] ** 2) / SAME_LOOK_DEG**2)
    return same


def steadied(gaze: Gaze, before: Gaze) -> tuple[Floats, Floats]:
    """Average each slice with those of the same look, in this second and the one before.

    Return the [2, n, SLICES] angles, and [n, SLICES] how many slices stand behind each.
    """
    pool = np.concatenate([before.angles_deg, gaze.angles_deg], axis=2)
    seen = np.concatenate([before.seen, gaze.seen], axis=1)
    weights = sameness(gaze.angles_deg[..., None] - pool[:, :, None]) * seen[:, None]
    angles = (weights @ pool[..., None])[..., 0] / np.maximum(weights.sum(axis=2), 1)
    return angles, weights[..., SLICES:].sum(axis=2) * gaze.seen
