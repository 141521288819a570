"""A head in profile. The mesh cannot read it, but the detector's six points give its angles.

The constants make it read as the mesh does, on those photographs of Pointing'04 that both can read.
"""

import math

import cv2
import numpy as np

from analyzer.perception.detector import Detection
from analyzer.perception.mesh import CROP, Mesh
from analyzer.perception.picture import Picture, Window
from analyzer.perception.pose import face_model

EARS_WEIGHT = 0.7  # the ears are farther apart than the nose is from them
LEVEL_RAD = math.radians(-6)  # the slope from the ears to the nose of a level head
WIDTH = 0.62  # of the face, in sides of the window
FORWARD, UP = 0.2, 0.11  # from the middle of the window to that of the face, likewise


def profile_mesh(picture: Picture, face: Detection, window: Window) -> Mesh | None:
    """Return the mean face, turned as a detected profile is. It has no expression of its own."""
    if not face.in_profile:
        return None
    model = face_model()
    right_ear, left_ear = face.points[4:]
    across, down = (face.points[2] - (right_ear + left_ear) / 2).tolist()
    yaw_rad = math.atan2(-across, EARS_WEIGHT * max(left_ear[0] - right_ear[0], 0))
    pitch_rad = math.atan2(-down, abs(across)) - LEVEL_RAD
    turn, tilt = (
        cv2.Rodrigues(np.array(axis) / model.gain)[0]
        for axis in ([0, yaw_rad, 0], [-pitch_rad, 0, 0])
    )
    centre = 0.5 + math.copysign(FORWARD, across), 0.5 - UP, 0
    points = CROP * (WIDTH * model.mean @ (turn @ tilt).T + centre)
    return Mesh(points.astype(np.float32), window, picture.crop(window, CROP), 0.0, profile=True)
