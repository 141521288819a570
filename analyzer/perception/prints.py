"""A print is the spread of colours in a person's hair, face and clothes. It stays in memory.

Unlike a signature it leaves the backdrop out, so that it survives a cut to another camera.
"""

import math

import cv2
import numpy as np

from analyzer.perception.network import Singles
from analyzer.perception.picture import Picture, Window
from analyzer.perception.signature import DARK, MIX, UNLIKE

ZOOM, LOWER, SIDE = 2.0, 0.3, 40  # the crop, in sides of the face's window, and its pixels
# Rows and columns of the crop, in which the window spans rows 4 to 24 and columns 10 to 30.
PARTS = (
    np.s_[4:9, 15:25],  # hair and brow
    np.s_[9:15, 13:27],  # eyes and the hair beside them
    np.s_[15:21, 15:25],  # mouth
    np.s_[21:26, 13:27],  # neck and collar
    np.s_[26:32, 10:30],  # shoulders
    np.s_[32:40, 10:30],  # chest
)
QUANTILES = (np.arange(8) + 0.5) / 8
ENOUGH_PARTS, BEST_VIEWS = 4, 0.25
EXPOSURE = 0.5  # the share of the face's own brightness that is ignored

# Limits on unlikeness. `benchmarks/accuracy/face_survey.py` shows how they fare.
SAME_VIEW = 0.3  # one person at about one moment
SAME_PERSON = 0.47
SAME_PLACE = 0.56  # for a face that is where the person just was


def person_print(picture: Picture, face: Window) -> Singles:
    """Return [parts, values], with NaN for a part that lies outside the picture."""
    area = Window(face.x, face.y + LOWER * face.side, ZOOM * face.side)
    rgb = cv2.resize(picture.crop(area, 2 * SIDE), (SIDE, SIDE))
    colours = np.log(rgb + np.float32(DARK)) @ MIX.T
    colours[..., 0] -= EXPOSURE * colours[PARTS[2]][..., 0].mean()
    spreads = np.full((len(PARTS), len(MIX) * len(QUANTILES)), np.nan, np.float32)
    for spread, part in zip(spreads, PARTS, strict=True):
        _, middle = area.at(0, (part[0].start + part[0].stop) / 2 / SIDE - 0.5)
        if 0 <= middle <= picture.height:
            values = np.sort(colours[part].reshape(-1, len(MIX)), axis=0)
            spread[:] = values[(QUANTILES * len(values)).astype(int)].ravel() / UNLIKE
    return spreads


def unlikeness(some: Singles, others: Singles) -> float:
    """Compare two sets of prints [views, parts, values]: 0 is the same and 1 is nothing alike.

    The least alike part of each pair is left out if there are enough, since a hand or another tile
    may cover it. Only the best views count, since the rest may show turns that the other set lacks.
    """
    if len(some) > len(others):
        some, others = others, some
    parts = np.minimum(np.abs(some[:, None] - others), 1).mean(axis=3)
    counts = np.isfinite(parts).sum(axis=2)
    parts = np.nan_to_num(parts)
    spare = counts > ENOUGH_PARTS
    pairs = (parts.sum(axis=2) - spare * parts.max(axis=2)) / np.maximum(counts - spare, 1)
    nearest = np.sort(np.where(counts > 1, pairs, 1).min(axis=1))
    return float(nearest[: math.ceil(BEST_VIEWS * len(nearest))].mean())
