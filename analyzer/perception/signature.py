"""How a head looks, in a form cheap enough to compare at every frame. It never leaves a worker.

A signature is the spread of colours in four bands of the mesh's crop: hair, eyes, mouth and neck,
each with its backdrop. Sorting a band's values makes it nearly blind to the head's turn.
"""

import cv2
import numpy as np

from analyzer.perception.network import Singles
from analyzer.perception.picture import Picture, Pixels, Window

SIDE, BANDS = 16, 4
DARK = 48.0  # added before the logarithm, so that noise in shadows counts for little
EXPOSURE = 0.7  # the share of a change in overall brightness that is ignored
# Log RGB to brightness and three hues. Hue says more about who it is, so it counts threefold.
MIX = np.vstack([np.full(3, 1 / 3), 3 * np.eye(3) - 1]).astype(np.float32)
UNLIKE = 0.08  # values differ by no more than this, so a hand or a new backdrop spoils only a part

# Distances run from 0 to 1. `benchmarks/accuracy/face_identity.py` shows how they are spread.
NOVEL = 0.12  # a look this far from all that are remembered is worth remembering
SURE = 0.2  # different people are farther apart than this, even in one studio
LIKELY = 0.47  # different people in different rooms are nearly always farther apart than this
FAINT = 0.62  # the same person in a new layout, with other tiles at the edges of the crop

SAME_SCENE = 6  # grey levels by which a still backdrop differs, through noise and compression

REMEMBERED = 64
FOUNDING = 8  # the first looks are never forgotten


def signature(rgb: Pixels) -> Singles:
    # Halving by interpolation is averaging, and far faster than OpenCV's general area filter.
    small = cv2.resize(cv2.resize(rgb, (4 * SIDE, 4 * SIDE)), (2 * SIDE, 2 * SIDE))
    pixels = cv2.resize(small, (SIDE, SIDE)).reshape(-1, 3)
    colours: Singles = MIX @ np.log(pixels.T + np.float32(DARK))
    colours[0] -= EXPOSURE * colours[0].sum() / SIDE**2
    colours.reshape(-1, SIDE**2 // BANDS).sort()
    return colours.ravel() / np.float32(UNLIKE)


def distance(looks: Singles, look: Singles) -> float:
    """Return the distance from a signature to another, or to the nearest of several."""
    return float(np.minimum(np.abs(looks - look), 1).sum(axis=-1).min()) / len(look)


class Scene:
    """What surrounds a seat, at a fixed place in the picture."""

    def __init__(self, picture: Picture, face: Window) -> None:
        self._area = Window(face.x, face.y, 2 * face.side)
        self._rgb = picture.crop(self._area, SIDE)

    def unchanged(self, picture: Picture) -> bool:
        """Most of it is backdrop, which stays as it is whatever the person does."""
        change = cv2.absdiff(self._rgb, picture.crop(self._area, SIDE)).max(axis=2)
        return bool(np.median(change) <= SAME_SCENE)


class Memory:
    """A bounded set of one person's signatures: the latest, and others that differ."""

    def __init__(self, first: Singles) -> None:
        self.first = self.latest = first
        self._kept = first[None]
        self._learnt_s = np.array([-np.inf])

    def distance(self, look: Singles) -> float:
        return min(distance(look, self.latest), self.settled_distance(look))

    def settled_distance(self, look: Singles, before_s: float = np.inf) -> float:
        """Leave the latest out, since it follows wherever the track goes."""
        return distance(self._kept[: self._learnt_s.searchsorted(before_s)], look)

    def learn(self, look: Singles, time_s: float) -> None:
        if self.settled_distance(look) > NOVEL:
            oldest = [FOUNDING] if len(self._kept) >= REMEMBERED else []
            self._kept = np.vstack([np.delete(self._kept, oldest, axis=0), look])
            self._learnt_s = np.append(np.delete(self._learnt_s, oldest), time_s)

    def forget(self, since_s: float) -> None:
        count = self._learnt_s.searchsorted(since_s)
        self._kept, self._learnt_s = self._kept[:count], self._learnt_s[:count]
