"""How a head looks, in a form cheap enough to compare at every frame. It never leaves a worker.

A signature is the spread of colours in four bands of the mesh's crop: hair, eyes, mouth and neck,
each with its backdrop. Sorting a band's values makes it nearly blind to the head's turn.
"""

import cv2
import numpy as np

from analyzer.perception.network import Singles
from analyzer.perception.picture import Pixels

SIDE, BANDS = 16, 4
DARK = 16.0  # added before the logarithm, so that noise in shadows counts for little
EXPOSURE = 0.7  # the share of a change in overall brightness that is ignored
# Log RGB to brightness and three hues. Hue says more about who it is, so it counts threefold.
MIX = np.vstack([np.full(3, 1 / 3), 3 * np.eye(3) - 1]).astype(np.float32)

# Distances between signatures. `benchmarks/accuracy/faces.py` shows how they are spread.
STEADY = 0.1  # from one frame to the next, more than this is a cut, a jerk or an occlusion
SURE = 0.14  # different people are farther apart than this, even in one studio
LIKELY = 0.35  # different people in different rooms are farther apart than this
NOVEL = 0.07  # a look this far from all that are remembered is worth remembering

REMEMBERED = 64
FOUNDING = 8  # the first looks are never forgotten


def signature(rgb: Pixels) -> Singles:
    # Halving by interpolation is averaging, and far faster than OpenCV's general area filter.
    small = cv2.resize(cv2.resize(rgb, (4 * SIDE, 4 * SIDE)), (2 * SIDE, 2 * SIDE))
    pixels = cv2.resize(small, (SIDE, SIDE)).reshape(-1, 3)
    colours: Singles = MIX @ np.log(pixels.T + np.float32(DARK))
    colours[0] -= EXPOSURE * colours[0].sum() / SIDE**2
    colours.reshape(-1, SIDE**2 // BANDS).sort()
    return colours.ravel()


def distance(one: Singles, other: Singles) -> float:
    return cv2.norm(one, other, cv2.NORM_L1) / SIDE**2


class Memory:
    """A bounded set of one person's signatures: the latest, and others that differ."""

    def __init__(self, first: Singles) -> None:
        self.first = self.latest = first
        self._kept = first[None]

    def distance(self, look: Singles) -> float:
        return min(distance(look, self.latest), self.settled_distance(look))

    def settled_distance(self, look: Singles) -> float:
        """Leave the latest out, since it follows wherever the track goes."""
        return float(np.abs(self._kept - look).sum(axis=1).min()) / SIDE**2

    def learn(self, look: Singles) -> None:
        if self.settled_distance(look) > NOVEL:
            recent = self._kept[FOUNDING:][FOUNDING + 1 - REMEMBERED :]
            self._kept = np.vstack([self._kept[:FOUNDING], recent, look])
