"""Head pose, by a rigid fit of a mean face to the landmarks.

Axes are the picture's: x right, y down, z away from the camera. The mean face looks along -z.
"""

from functools import cache
from typing import NamedTuple

import msgspec
import numpy as np

from analyzer.common.arrays import Floats
from analyzer.common.paths import MODELS

FACE_MODEL = MODELS / "face.json"
NOSE_BASE = 2  # the fit uses what lies above it, which speech does not move


class FaceModel(NamedTuple):
    """What `benchmarks/accuracy/face_model.py` derives; see models/face.md."""

    mean: Floats  # [468, 3] symmetric, one face width wide, and centred on its rigid part
    gain: Floats  # [] true angle over fitted angle: the mesh makes faces too flat
    pupil: Floats  # [3] from midway between the right eye's corners to its pupil, looking ahead
    neutral: Floats  # [pose terms, measures] what `units.measures` gives for a neutral face


class Pose(NamedTuple):
    """Of n meshes. The angles are as fitted, without the gain."""

    rotation: Floats  # [n, 3, 3] from the mean face's axes to the crop's
    width_px: Floats  # [n] of the face, in the crop
    centre_px: Floats  # [n, 3] in the crop
    yaw_rad: Floats  # [n] to the person's right
    pitch_rad: Floats  # [n] up
    roll_rad: Floats  # [n] toward their right shoulder


@cache
def face_model() -> FaceModel:
    stored = msgspec.json.decode(FACE_MODEL.read_bytes())
    return FaceModel(**{name: np.array(values) for name, values in stored.items()})


def rigid_part(mean: Floats) -> Floats:
    """Return [468] weights that sum to 1."""
    above = mean[:, 1] <= mean[NOSE_BASE, 1]
    return np.asarray(above / above.sum())


def rigid_fit(points: Floats, angle_rad: Floats, mean: Floats) -> Pose:
    """Fit the mean face to [n, 468, 3] by least squares (Kabsch), given each crop's turn [n]."""
    weights = rigid_part(mean)
    weighted = mean * weights[:, None]
    left, stretch, right = np.linalg.svd(points.transpose(0, 2, 1) @ weighted)
    rotation = left @ right
    # Where the face's three axes point in the picture, as x + iy.
    across, down, back = (rotation[:, 0] + 1j * rotation[:, 1]).T * np.exp(1j * angle_rad)
    return Pose(
        rotation,
        width_px=stretch.sum(axis=1) / np.vdot(weighted, mean),
        centre_px=weights @ points,
        yaw_rad=np.arctan2(back.real, rotation[:, 2, 2]),
        pitch_rad=np.arcsin(back.imag.clip(-1, 1)),
        roll_rad=np.arctan2(-across.imag, down.imag),
    )
