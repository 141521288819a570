"""Tell the tiles of a call from one room, by a dead straight edge between the faces."""

import itertools

import cv2
import numpy as np

from analyzer.perception.network import Singles
from analyzer.perception.picture import Picture, Window
from analyzer.perception.tracks import tiles

SIDE = 480
STEP, REACH = 3, 4  # a seam is this many grey levels sharper than what lies so many pixels away
FLAT = 6  # grey levels across a line of the black bars around a picture
# The share of the picture that a seam must run along. A door or a pillar ends at a table or the
# floor, and may fill half its height; nothing in a room parts one face from another above it.
BESIDE, ABOVE = 0.7, 0.4


def in_tiles(picture: Picture, faces: list[Window]) -> bool:
    """Tell whether seams part most pairs of the faces."""
    (whole,) = tiles(picture, 0)
    grey = cv2.cvtColor(picture.crop(whole, SIDE), cv2.COLOR_RGB2GRAY).astype(np.float32)
    scale = SIDE / whole.side
    left, top = (round((SIDE - scale * length) / 2) for length in (picture.width, picture.height))
    grey = grey[top : SIDE - top, left : SIDE - left]
    upright, level = _seam_shares(grey), _seam_shares(grey.T)

    def between(shares: Singles, first: float, second: float) -> float:
        start, stop = sorted((round(scale * first), round(scale * second)))
        return float(shares[start:stop].max(initial=0))

    parted = [
        between(upright, a.x, b.x) >= BESIDE
        if abs(a.y - b.y) < max(a.side, b.side)
        else between(level, a.y, b.y) >= ABOVE or between(upright, a.x, b.x) >= BESIDE
        for a, b in itertools.combinations(faces, 2)
    ]
    return 2 * sum(parted) > len(parted)


def _seam_shares(grey: Singles) -> Singles:
    """Return [columns]: the share of rows in which each has a sharp edge."""
    rows = grey[np.ptp(grey, axis=1) > FLAT]
    step = np.abs(np.roll(rows, 1, axis=1) - np.roll(rows, -1, axis=1))
    beside = np.minimum(np.roll(step, REACH, axis=1), np.roll(step, -REACH, axis=1))
    return np.asarray((step > 2 * beside + STEP).sum(axis=0) / max(len(rows), 1), np.float32)
