"""A decoded frame, seen upright, unmirrored and with square pixels.

Nothing is done to the whole frame. Each crop is warped straight from the YUV planes, and only the
crop is converted to RGB.
"""

import math
import re
from functools import cached_property
from typing import Any, NamedTuple

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange
from numpy.typing import NDArray

cv2.setNumThreads(0)  # crops are too small to share out, and an idle pool spins

Pixels = NDArray[np.uint8]

PLANAR_YUV = re.compile(r"yuv[ja]?4\d\dp(?:(\d+)le)?")  # the group is the depth, if not 8 bits
# Chroma is smooth, and reading one sample in place of four halves the cost of its warp.
WARPS = [cv2.WARP_INVERSE_MAP | how for how in (cv2.INTER_LINEAR, *[cv2.INTER_NEAREST] * 2)]


class Window(NamedTuple):
    """A square on the upright picture: its centre and side in pixels, and its clockwise turn."""

    x: float
    y: float
    side: float
    angle_rad: float = 0.0

    def at(self, right: float, down: float) -> tuple[float, float]:
        """Return the point that is so many sides from the centre, along the square's own axes."""
        cos, sin = self.side * math.cos(self.angle_rad), self.side * math.sin(self.angle_rad)
        return self.x + cos * right - sin * down, self.y + sin * right + cos * down

    def apart(self, other: Window) -> float:
        """Return the distance between the centres, in sides of the larger square."""
        return math.hypot(self.x - other.x, self.y - other.y) / max(self.side, other.side)

    def zoomed(self, factor: float) -> Window:
        return Window(self.x, self.y, self.side * factor, self.angle_rad)

    def rescaled(self, across: float, down: float) -> Window:
        """Return the same place on a picture that is so many times wider and taller."""
        return Window(self.x * across, self.y * down, self.side * down, self.angle_rad)


class Picture:
    """`pixel_aspect` is a stored pixel's width over its height."""

    def __init__(
        self, frame: av.VideoFrame, *, mirrored: bool = False, pixel_aspect: float = 1.0
    ) -> None:
        self._frame = frame
        self.mirrored = mirrored
        self._quarter_turns = round(frame.rotation / 90) % 4  # anticlockwise, to stand upright
        width, height = frame.width * pixel_aspect, float(frame.height)
        self.width, self.height = (height, width) if self._quarter_turns % 2 else (width, height)

    def crop(self, window: Window, size: int) -> Pixels:
        """Return [size, size, 3] RGB, for an even size. The picture's edge repeats beyond it."""
        x, y = self._stored(*window.at(-0.5, -0.5))
        right, down = self._stored(*window.at(0.5, -0.5)), self._stored(*window.at(-0.5, 0.5))
        planes, depth, full_range = self._planes
        i420 = np.empty((size * 3 // 2, size), planes[0].dtype)
        parts = (i420[:size], *i420[size:].reshape(2, size // 2, size // 2))
        for plane, part, warp in zip(planes, parts, WARPS, strict=True):
            (height, width), side = plane.shape, len(part)
            a, b = (right[0] - x) * width / side, (down[0] - x) * width / side
            c, d = (right[1] - y) * height / side, (down[1] - y) * height / side
            # OpenCV puts whole coordinates at the centres of pixels, not at their corners.
            matrix = [[a, b, x * width + (a + b - 1) / 2], [c, d, y * height + (c + d - 1) / 2]]
            cv2.warpAffine(plane, np.array(matrix), (side, side), part, warp, cv2.BORDER_REPLICATE)
        if full_range or depth > 8:
            i420 = _to_limited_8_bit(i420, depth, full_range)
        return np.asarray(cv2.cvtColor(i420, cv2.COLOR_YUV2RGB_I420), np.uint8)

    def _stored(self, x: float, y: float) -> tuple[float, float]:
        """Return where an upright point is stored, as shares of the frame's width and height."""
        x, y = x / self.width, y / self.height
        if self.mirrored:
            x = 1 - x
        for _ in range(self._quarter_turns):
            x, y = 1 - y, x
        return x, y

    @cached_property
    def _planes(self) -> tuple[list[NDArray[Any]], int, bool]:
        """Views of Y, U and V, their depth in bits, and whether they use the full range."""
        frame = self._frame
        planar = PLANAR_YUV.fullmatch(frame.format.name)
        if not planar or frame.planes[0].line_size < 0:
            frame = frame.reformat(format="yuv420p", dst_color_range=ColorRange.MPEG)
        depth = int(planar[1]) if planar and planar[1] else 8
        kind = np.dtype("<u2" if depth > 8 else "u1")
        planes = [
            np.ndarray((p.height, p.width), kind, memoryview(p), 0, (p.line_size, kind.itemsize))
            for p in frame.planes[:3]
        ]
        full_range = frame.color_range == ColorRange.JPEG or frame.format.name.startswith("yuvj")
        return planes, depth, full_range


def _to_limited_8_bit(i420: NDArray[Any], depth: int, full_range: bool) -> NDArray[Any]:
    """OpenCV's conversion expects luma from 16 to 235 and chroma from 16 to 240."""
    gain, size = 2.0 ** (8 - depth), i420.shape[1]
    if not full_range:
        return cv2.convertScaleAbs(i420, alpha=gain)
    luma = cv2.convertScaleAbs(i420[:size], alpha=gain * 219 / 255, beta=16)
    chroma = cv2.convertScaleAbs(i420[size:], alpha=gain * 224 / 255, beta=128 * (1 - 224 / 255))
    return np.concatenate([luma, chroma])
