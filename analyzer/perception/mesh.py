"""The default tracker: MediaPipe's face mesh and iris networks, run directly."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from analyzer.perception.network import Network, Singles
from analyzer.perception.picture import Picture, Pixels, Window
from analyzer.perception.weights import weight
from analyzer.setup.meeting import Tracker

CROP = 192  # pixels along the side of the mesh's input
POINTS = 468
MARGIN = 1.4  # crop over face. MediaPipe uses 1.5; a little tighter measures yaw better
EYE_MARGIN = 2.3  # crop over eye, as in MediaPipe
# The corners of the person's right eye and left eye, each from the picture's left to its right.
EYE_CORNERS = (33, 133), (362, 263)


class Mesh(NamedTuple):
    """A face's landmarks in the pixels of its crop: x right, y down, z away from the camera."""

    points: Singles  # [468, 3]
    window: Window
    rgb: Pixels  # [192, 192, 3] the crop
    presence: float = math.inf  # the logit that it is a face: above 10 when well framed
    pupils: Singles | None = None  # [2, 2], from a tracker that finds them in the same run
    profile: bool = False  # the points give the head's place and turn, and no expression

    def around(self, centre: tuple[float, float], side: float, ends: tuple[int, int]) -> Window:
        """Return a square of the crop as a window on the picture, level with two landmarks."""
        (x0, y0, _), (x1, y1, _) = self.points[ends[0]].tolist(), self.points[ends[1]].tolist()
        x, y = self.window.at(centre[0] / CROP - 0.5, centre[1] / CROP - 0.5)
        angle_rad = self.window.angle_rad + math.atan2(y1 - y0, x1 - x0)
        return Window(x, y, side * self.window.side / CROP, math.remainder(angle_rad, math.tau))

    def next_window(self) -> Window:
        """Return the window that frames this face as the mesh likes it."""
        flat = self.points[:, :2].T.copy()
        (left, top), (right, bottom) = flat.min(axis=1).tolist(), flat.max(axis=1).tolist()
        centre, side = ((left + right) / 2, (top + bottom) / 2), max(right - left, bottom - top)
        return self.around(centre, MARGIN * side, (EYE_CORNERS[0][0], EYE_CORNERS[1][1]))


class Landmarker(Protocol):
    def mesh(self, picture: Picture, window: Window) -> Mesh | None:
        """Return the face in a window, if there is one."""

    def iris(self, picture: Picture, mesh: Mesh, eye: int) -> Singles:
        """Return [3, 2] in the mesh's crop: the eye's corners as in EYE_CORNERS, then its pupil."""

    def close(self) -> None: ...


def open_landmarker(tracker: Tracker) -> Landmarker:
    if tracker == "mediapipe":
        from analyzer.perception.face_landmarker import FaceLandmarker

        return FaceLandmarker()
    return LiteRtLandmarker()


class LiteRtLandmarker:
    def __init__(self) -> None:
        self._mesh = Network(weight("face_landmark.tflite"))
        self._iris = Network(weight("iris_landmark.tflite"))

    def mesh(self, picture: Picture, window: Window) -> Mesh | None:
        rgb = picture.crop(window, CROP)
        points, logit = self._mesh(rgb)
        presence = logit.item()
        return Mesh(points.reshape(POINTS, 3), window, rgb, presence) if presence > 0 else None

    def iris(self, picture: Picture, mesh: Mesh, eye: int) -> Singles:
        first, second = mesh.points[list(EYE_CORNERS[eye]), :2]
        centre, along = (first + second) / 2, EYE_MARGIN * (second - first)
        window = mesh.around(centre.tolist(), math.hypot(*along), EYE_CORNERS[eye])
        rgb = picture.crop(window, self._iris.size)
        # The network knows only the right eye, so the left is shown to it in a mirror.
        contour, iris = self._iris(rgb[:, ::-1] if eye else rgb)
        outer, inner, pupil = contour[0, 0:2], contour[0, 24:26], iris[0, :2]
        points = np.array([inner, outer, pupil] if eye else [outer, inner, pupil])
        axes = np.array([-along if eye else along, [-along[1], along[0]]])
        return np.asarray(centre + (points / self._iris.size - 0.5) @ axes, np.float32)

    def close(self) -> None:
        del self._mesh, self._iris
