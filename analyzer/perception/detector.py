"""Find faces with BlazeFace. Anchors and scales are those of MediaPipe's own graphs."""

import math

import numpy as np

from analyzer.perception.mesh import MARGIN
from analyzer.perception.network import Network
from analyzer.perception.picture import Picture, Window
from analyzer.perception.weights import weight

# A model's file, and for each of its grids the stride in pixels and the anchors in a cell.
NEAR = "face_detection_short_range.tflite", ((8, 2), (16, 6))
FAR = "face_detection_full_range_sparse.tflite", ((4, 1),)

MIN_LOGIT = -0.4  # a score of 0.4, below MediaPipe's 0.5, because the mesh confirms each face
SAME_FACE = 0.3  # windows nearer than this many sides are on one face


class Detector:
    def __init__(self, name: str, grids: tuple[tuple[int, int], ...]) -> None:
        self._network = Network(weight(name), signed=True)
        centres = []
        for stride, count in grids:
            steps = np.arange(stride / 2, self._network.size, stride)
            centres.append(np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2).repeat(count, 0))
        self._anchors = np.concatenate(centres)

    def __call__(self, picture: Picture, area: Window) -> list[Window]:
        """Return a window for the mesh around each face in an upright area, the surest first."""
        size = self._network.size
        boxes, logits = (output[0] for output in self._network(picture.crop(area, size)))
        found = np.flatnonzero(logits > MIN_LOGIT)
        faces: list[Window] = []
        for index in found[np.argsort(-logits[found, 0])]:
            x, y = area.at(*((self._anchors[index] + boxes[index, :2]) / size - 0.5).tolist())
            width, height, right_x, right_y, left_x, left_y = boxes[index, 2:8].tolist()
            side = MARGIN * max(width, height) * area.side / size
            face = Window(x, y, side, math.atan2(left_y - right_y, left_x - right_x))
            inside = 0 <= x <= picture.width and 0 <= y <= picture.height and side > 0
            if inside and all(face.apart(other) > SAME_FACE for other in faces):
                faces.append(face)
        return faces
