"""A print is the colours of a person's hair, face and clothes, and the shading of their features.

It stays in memory. Unlike a signature it leaves the backdrop out, so that it survives a cut to
another camera. It is an array [parts, 32] with NaN for a part that was not seen.
"""

import functools
import math
from typing import NamedTuple

import cv2
import numpy as np

from analyzer.common.arrays import Ints
from analyzer.perception.mesh import CROP, Mesh
from analyzer.perception.network import Singles
from analyzer.perception.picture import Picture, Pixels, Window
from analyzer.perception.pose import face_model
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
FACE_TOP, FACE_BOTTOM = 10, 19  # rows; a straight edge between them is glasses or the backdrop
EDGE_STEP, EDGE_REACH = 6, 3  # a tile's edge is so many grey levels sharper than rows this far off
EDGE_SHARE = 0.6  # of the crop's width, and of the columns where the neck hides a line on the wall
NECK = np.s_[30:50]
QUANTILES = (np.arange(8) + 0.5) / 8
VALUES = len(MIX) * len(QUANTILES)
EXPOSURE = 0.5  # the share of the face's own brightness that is ignored

SPOTS = 3 * VALUES  # landmarks on each half of the face
SPOT_SIDE = 48  # the face is read this coarsely, so that small and large ones compare
INNER = 0.42  # face widths from the middle; landmarks farther out slip onto the backdrop
HIDDEN_PX = 12  # a spot this far behind its twin, in the mesh's crop, counts e times less
NEARBY = 0.1  # face widths; broader shading comes from the light, and finer from the features
SKIN_UNLIKE, SHADE_UNLIKE, DETAIL_UNLIKE = 0.05, 0.16, 1.4  # each as UNLIKE is for the colours
# The weight of the colours together, and of each further row: skin, shading and detail.
WEIGHTS = np.array([3, 1, *[1 / 3] * 3, *[1] * 3], np.float32)
ENOUGH_PARTS, BEST_VIEWS = 4, 0.25

# Limits on unlikeness. `benchmarks/accuracy/face_survey.py` shows how they fare.
SAME_VIEW = 0.3  # one person at about one moment
SAME_PERSON = 0.47
SAME_PLACE = 0.56  # for a face that is where the person just was


class Sight(NamedTuple):
    """What a print is made from, if one proves to be needed."""

    picture: Picture
    face: Window
    mesh: Mesh


def colour_print(picture: Picture, face: Window) -> Singles:
    """Return the colours alone, which bear a much larger turn of the head than features do."""
    return _colours(picture, face, within_tile=False)


def person_print(sight: Sight) -> Singles:
    """Return all that tells a person from a look-alike who may take their very tile."""
    colours = _colours(sight.picture, sight.face, within_tile=True)
    return np.vstack([colours, _features(sight.mesh)])


def unlikeness(some: Singles, others: Singles) -> float:
    """Compare two sets of prints [views, parts, values]: 0 is the same and 1 is nothing alike.

    The least alike colours of each pair are left out if there are enough, since a hand may cover
    them. Only the best views count, since the rest may show turns that the other set lacks.
    """
    if len(some) > len(others):
        some, others = others, some
    parts = np.minimum(np.abs(some[:, None] - others), 1).mean(axis=3)
    colours = parts[..., : len(PARTS)]
    counts, largest = np.isfinite(colours).sum(axis=2), np.fmax.reduce(colours, axis=2)
    spare = counts > ENOUGH_PARTS
    total = np.nansum(colours, axis=2) - spare * largest
    terms = np.dstack([np.where(counts > 1, total, 1), parts[..., len(PARTS) :]])
    terms[..., 0] /= np.maximum(counts - spare, 1)
    weights = WEIGHTS[: terms.shape[2]]
    pairs = np.nansum(terms * weights, axis=2) / (np.isfinite(terms) @ weights)
    nearest = np.sort(pairs.min(axis=1))
    return float(nearest[: math.ceil(BEST_VIEWS * len(nearest))].mean())


def _colours(picture: Picture, face: Window, *, within_tile: bool) -> Singles:
    """Return [PARTS, VALUES], leaving out what lies beyond the picture."""
    area = Window(face.x, face.y + LOWER * face.side, ZOOM * face.side)
    rgb = picture.crop(area, 2 * SIDE)
    top, bottom = _tile_rows(rgb) if within_tile else (0, SIDE)
    colours = np.log(cv2.resize(rgb, (SIDE, SIDE)) + np.float32(DARK)) @ MIX.T
    colours[..., 0] -= EXPOSURE * colours[PARTS[2]][..., 0].mean()
    spreads = np.full((len(PARTS), VALUES), np.nan, np.float32)
    for spread, part in zip(spreads, PARTS, strict=True):
        row = (part[0].start + part[0].stop) / 2
        if top <= row <= bottom - 1 and 0 <= area.at(0, row / SIDE - 0.5)[1] <= picture.height:
            spread[:] = _spread(colours[part].reshape(-1, len(MIX))) / UNLIKE
    return spreads


def _tile_rows(rgb: Pixels) -> tuple[float, float]:
    """Return the rows of the dead straight edges above and below a face, in a crop of 2 SIDE."""
    red, green, blue = cv2.split(cv2.absdiff(rgb[2:], rgb[:-2]))
    step = cv2.max(cv2.max(red, green), blue).astype(int)
    beside = np.minimum(np.roll(step, EDGE_REACH, axis=0), np.roll(step, -EDGE_REACH, axis=0))
    sharp = step > 2 * beside + EDGE_STEP
    shares = np.minimum(sharp.mean(axis=1), sharp[:, NECK].mean(axis=1))
    rows = (np.flatnonzero(shares > EDGE_SHARE) + 1) / 2
    return rows[rows < FACE_TOP].max(initial=0), rows[rows >= FACE_BOTTOM].min(initial=SIDE)


def _features(mesh: Mesh) -> Singles:
    """Read the face at its landmarks, which turn with it, from the half that shows better."""
    if mesh.profile:
        return np.full((len(WEIGHTS) - 1, VALUES), np.nan, np.float32)
    twins, nearby = _spots()
    x, y, z = np.moveaxis(mesh.points[twins], 2, 0)
    small = cv2.resize(mesh.rgb, (SPOT_SIDE, SPOT_SIDE), interpolation=cv2.INTER_AREA)
    columns, rows = (np.asarray(at * SPOT_SIDE / CROP - 0.5, np.float32) for at in (x, y))
    rgb = cv2.remap(small, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    shares = 1 / (1 + np.exp((z - z[::-1]) / HIDDEN_PX))
    colours = (shares[..., None] * np.log(rgb + np.float32(DARK))).sum(axis=0) @ MIX.T
    shade = colours[:, 0] - colours[:, 0].mean()
    detail = shade - nearby @ shade
    colours[:, 0] -= EXPOSURE * colours[:, 0].mean()
    detail /= DETAIL_UNLIKE * detail.std() + 1e-6
    values = _spread(colours) / SKIN_UNLIKE, shade / SHADE_UNLIKE, detail
    return np.concatenate(values, dtype=np.float32).reshape(-1, VALUES)


@functools.cache
def _spots() -> tuple[Ints, Singles]:
    """Return [2, SPOTS] landmarks and their mirror twins, and [SPOTS, SPOTS] to blur them."""
    mean = face_model().mean.astype(np.float32)
    half = np.flatnonzero((mean[:, 0] <= 0) & (mean[:, 0] > -INNER))
    spots = half[np.linspace(0, len(half) - 1, SPOTS).astype(int)]
    twins = np.square(mean[spots, None] * (-1, 1, 1) - mean).sum(axis=2).argmin(axis=1)
    nearby = np.exp(-np.square(mean[spots, None] - mean[spots]).sum(axis=2) / (2 * NEARBY**2))
    return np.array([spots, twins]), nearby / nearby.sum(axis=1, keepdims=True)


def _spread(colours: Singles) -> Singles:
    return np.sort(colours, axis=0)[(QUANTILES * len(colours)).astype(int)].ravel()
