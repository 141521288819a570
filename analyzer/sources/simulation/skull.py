"""The shape of a drawn head, and how it looks from a camera when it turns.

Lengths are in millimetres from the point between the eyes: x to the picture's right, y down and
z toward the camera.
"""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from analyzer.common.arrays import Floats

SIZE = 256  # pixels along the side of a picture, and of the face's flat drawing
PIXELS_PER_MM = 0.72
LIGHT = np.array([-0.25, -0.45, 0.86])
AMBIENT = 0.55

# Height, half width, and how far the front and the back stand from the axis.
SLICES = np.array(
    [
        (-118, 4, 4, 4),
        (-112, 30, 34, 38),
        (-95, 56, 64, 72),
        (-65, 73, 86, 92),
        (-25, 77, 94, 96),
        (10, 74, 92, 88),
        (45, 68, 93, 62),
        (75, 58, 93, 30),
        (98, 42, 91, 5),
        (110, 26, 86, -30),
        (116, 6, 68, -55),
    ]
)
# x, y, half width, half height and rise of each feature; those off centre come in pairs.
BUMPS = (
    (0, 14, 8, 22, 11),  # the bridge of the nose
    (0, 35, 10, 11, 19),  # its tip
    (13, 41, 7, 6, 7),  # its wings
    (31, 0, 17, 11, -9),  # eye sockets
    (31, 0, 10, 7, 7),  # eyeballs
    (30, -18, 24, 7, 3),  # brows
    (46, 30, 20, 18, 5),  # cheeks
    (0, 67, 24, 11, 6),  # lips
    (0, 100, 20, 11, 4),  # the chin
)


class HeadView(NamedTuple):
    """For each pixel of the picture, [SIZE, SIZE, ...]."""

    source: NDArray[np.float32]  # x and y in the flat drawing
    light: NDArray[np.uint8]  # 255 is fully lit
    covered: NDArray[np.uint8]  # 0 where the head is not


@cache
def _surface() -> tuple[Floats, Floats, Floats]:
    """Return points [k, 3], about one a pixel, with their normals and places in the drawing."""
    heights = -1 - 117 * np.cos(np.linspace(0, np.pi, 280))  # closer where the head curves over
    y, around = np.meshgrid(heights, np.linspace(-2.5, 2.5, 340), indexing="ij")
    width, front, back = (
        cv2.GaussianBlur(np.asarray(np.interp(y, SLICES[:, 0], part)), (1, 11), 0)
        for part in SLICES.T[1:]
    )
    x, ahead = width * np.sin(around), np.cos(around)
    z = (front - back) / 2 + (front + back) / 2 * np.sign(ahead) * np.abs(ahead) ** 0.8
    for across, down, wide, high, rise in BUMPS:
        nearness = np.exp(-(((np.abs(x) - across) / wide) ** 2) - ((y - down) / high) ** 2)
        z += rise * nearness * (ahead > 0)
    points = np.dstack((x, y, z))
    normals = np.cross(np.gradient(points, axis=1), np.gradient(points, axis=0))
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    # Past the temples the drawing goes on outward, where it holds ears and hair.
    beyond = np.sign(around) * 28 * np.maximum(np.abs(around) - 1.0, 0)
    flat_x = np.where(ahead > 0, x, np.sign(around) * width) + beyond
    sources = np.dstack((flat_x, y)) + SIZE / 2
    return points.reshape(-1, 3), normals.reshape(-1, 3), sources.reshape(-1, 2)


def view(yaw_deg: float, pitch_deg: float) -> HeadView:
    """Yaw above 0 turns the head to its own right, and pitch above 0 lifts it."""
    points, normals, sources = _surface()
    turn = cv2.Rodrigues(np.radians([0, -yaw_deg, 0]))[0]
    rotation = turn @ cv2.Rodrigues(np.radians([pitch_deg, 0, 0]))[0]
    facing = np.flatnonzero(normals @ rotation[2] > 0)
    x, y, z = rotation @ points[facing].T
    column, row = ((axis * PIXELS_PER_MM + SIZE / 2).astype(int) for axis in (x, y - 15))
    # Depth in the high bits and the point in the low ones, so that the maximum is the nearest.
    nearest = np.zeros(SIZE * SIZE, np.int64)
    np.maximum.at(nearest, row * SIZE + column, (z + SIZE).astype(np.int64) << 32 | facing)
    keys = nearest.reshape(SIZE, SIZE)
    patched = cv2.morphologyEx(keys.astype(float), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    keys = np.where(keys, keys, patched.astype(np.int64))
    seen = keys & 0xFFFFFFFF
    light = AMBIENT + (1 - AMBIENT) * np.maximum(normals @ (LIGHT @ rotation), 0)[seen]
    return HeadView(
        sources.take(seen, axis=0).astype(np.float32),
        np.dstack([(255 * light).astype(np.uint8)] * 3),
        (keys > 0).astype(np.uint8),
    )
