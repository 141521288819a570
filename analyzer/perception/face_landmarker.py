"""The second tracker: MediaPipe's own Face Landmarker, in place of the mesh and iris networks."""

import logging
from functools import partial

import numpy as np

from analyzer.perception.mesh import CROP, EYE_CORNERS, POINTS, Mesh
from analyzer.perception.network import Singles, silenced_stderr
from analyzer.perception.picture import Picture, Window
from analyzer.perception.weights import weight
from bridge.errors import UserError

ZOOM = 2  # it finds the face again by itself, which needs room around it
PUPILS = 468, 473  # the person's right and left

log = logging.getLogger(__name__)


class FaceLandmarker:
    def __init__(self) -> None:
        log.warning('tracker "mediapipe": this package reports its usage to Google')
        with silenced_stderr():
            try:
                import mediapipe
                from mediapipe.tasks.python import BaseOptions, vision
            except ImportError:
                raise UserError(
                    'tracker "mediapipe" is not installed (in the project\'s folder, run '
                    '`pip install ".[mediapipe]"`, in an environment of its own)'
                ) from None
            model = BaseOptions(model_asset_buffer=weight("face_landmarker.task").read_bytes())
            options = vision.FaceLandmarkerOptions(base_options=model)
            self._task = vision.FaceLandmarker.create_from_options(options)
            self._image = partial(mediapipe.Image, mediapipe.ImageFormat.SRGB)
            self._task.detect(self._image(np.zeros((CROP, CROP, 3), np.uint8)))  # it logs once

    def mesh(self, picture: Picture, window: Window) -> Mesh | None:
        rgb = picture.crop(window.zoomed(ZOOM), ZOOM * CROP)
        faces = self._task.detect(self._image(rgb)).face_landmarks
        if not faces:
            return None
        border = (ZOOM - 1) * CROP // 2
        points = np.array([(p.x, p.y, p.z) for p in faces[0]], np.float32) * (ZOOM * CROP)
        points[:, :2] -= border
        inner = rgb[border:-border, border:-border]
        return Mesh(points[:POINTS], window, inner, pupils=points[list(PUPILS), :2])

    def iris(self, picture: Picture, mesh: Mesh, eye: int) -> Singles:
        assert mesh.pupils is not None
        return np.vstack([mesh.points[list(EYE_CORNERS[eye]), :2], mesh.pupils[eye]])

    def close(self) -> None:
        with silenced_stderr():
            self._task.close()
