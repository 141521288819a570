"""Find faces with BlazeFace. Anchors and scales are those of MediaPipe's own graphs."""

import math
from typing import NamedTuple

import numpy as np

from analyzer.perception.mesh import MARGIN
from analyzer.perception.network import Network, Singles
from analyzer.perception.picture import Picture, Window
from analyzer.perception.weights import weight

# A model's file, and for each of its grids the stride in pixels and the anchors in a cell.
NEAR = "face_detection_short_range.tflite", ((8, 2), (16, 6))
FAR = "face_detection_full_range_sparse.tflite", ((4, 1),)

MIN_LOGIT = -0.4  # a score of 0.4, below MediaPipe's 0.5, because the mesh confirms each face
SAME_FACE = 0.3  # windows nearer than this many sides are on one face


class Detection(NamedTuple):
    window: Window  # for the mesh
    logit: float
    points: Singles  # [6, 2] right eye, left eye, nose, mouth, right ear, left ear; in any unit

    @property
    def in_profile(self) -> bool:
        """Whether the nose lies beyond both eyes, and they beyond the middle of the ears."""
        right, left, nose, _, right_ear, left_ear = self.points[:, 0].tolist()
        ears = (right_ear + left_ear) / 2
        low, high = sorted((right, left))
        return bool((ears < low and high < nose) or (nose < low and high < ears))


class Detector:
    def __init__(self, name: str, grids: tuple[tuple[int, int], ...]) -> None:
        self._network = Network(weight(name), signed=True)
        centres = []
        for stride, count in grids:
            steps = np.arange(stride / 2, self._network.size, stride)
            centres.append(np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2).repeat(count, 0))
        self._anchors = np.concatenate(centres)

    def __call__(self, picture: Picture, area: Window) -> list[Detection]:
        """Return the faces in an upright area, the surest first."""
        size = self._network.size
        boxes, logits = (output[0] for output in self._network(picture.crop(area, size)))
        found = np.flatnonzero(logits > MIN_LOGIT)
        faces: list[Detection] = []
        for index in found[np.argsort(-logits[found, 0])]:
            x, y = area.at(*((self._anchors[index] + boxes[index, :2]) / size - 0.5).tolist())
            width, height, right_x, right_y, left_x, left_y = boxes[index, 2:8].tolist()
            side = MARGIN * max(width, height) * area.side / size
            window = Window(x, y, side)
            inside = 0 <= x <= picture.width and 0 <= y <= picture.height and side > 0
            if inside and all(window.apart(other.window) > SAME_FACE for other in faces):
                face = Detection(window, logits[index].item(), boxes[index, 4:].reshape(6, 2))
                # In profile the eyes lie one behind the other, and do not show how the head leans.
                lean_rad = (
                    0.0 if face.in_profile else math.atan2(left_y - right_y, left_x - right_x)
                )
                faces.append(face._replace(window=Window(x, y, side, lean_rad)))
        return faces
