"""Turn a face's landmarks into a row of numbers for each frame, without knowing whose it is.

The mathematics runs once a second. A row holds nothing that could identify a person.
"""

import math
from typing import NamedTuple

import numpy as np

from analyzer.common.arrays import Floats
from analyzer.perception import eyes, units
from analyzer.perception.mesh import CROP, Landmarker, Mesh
from analyzer.perception.network import Singles
from analyzer.perception.picture import Picture, Window
from analyzer.perception.pose import Pose, face_model, rigid_fit

IRIS_EVERY_S = 0.5  # the iris network costs as much as the mesh

# The columns of a row. From EYE on, NaN is what was not measured.
TIME = 0  # within the second
HEAD = slice(1, 4)  # yaw, pitch and roll in radians, as fitted
PLACE = slice(4, 7)  # x, y and z as a Face gives them
EYE = slice(7, 9)  # the sines of its yaw and pitch
GAP = 9  # between the lips
EXCESS = slice(10, 10 + len(units.UNITS))  # of each unit's measure over the average face's
COLUMNS = EXCESS.stop


class FaceSample(NamedTuple):
    time_s: float
    points: Singles
    window: Window
    picture_size: tuple[float, float]
    iris: tuple[int, Singles] | None  # which eye, and its corners and pupil
    profile: bool


class FaceReader:
    def __init__(self, landmarker: Landmarker) -> None:
        self._landmarker = landmarker
        self._samples: list[FaceSample] = []
        self._iris_slot = -1

    def add(self, picture: Picture, mesh: Mesh, time_s: float) -> None:
        iris, slot = None, math.floor(time_s / IRIS_EVERY_S)
        if slot != self._iris_slot and (eye := eyes.nearer_eye(mesh)) is not None:
            self._iris_slot, iris = slot, (eye, self._landmarker.iris(picture, mesh, eye))
        size = picture.width, picture.height
        self._samples.append(FaceSample(time_s, mesh.points, mesh.window, size, iris, mesh.profile))

    def take(self, second: int) -> Floats:
        """Return a second's rows [frames, COLUMNS], and forget it and all before it."""
        samples = [s for s in self._samples if second <= s.time_s < second + 1]
        self._samples = [s for s in self._samples if s.time_s >= second + 1]
        rows = np.full((len(samples), COLUMNS), np.nan)
        if not samples:
            return rows
        model = face_model()
        points = np.array([s.points for s in samples], float)
        places = np.array([(*s.window, *s.picture_size) for s in samples]).T
        pose = rigid_fit(points, places[3], model.mean)
        measures = units.measures(points, pose)
        rows[:, TIME] = [s.time_s - second for s in samples]
        rows.T[HEAD] = pose.yaw_rad, pose.pitch_rad, pose.roll_rad
        rows.T[PLACE] = _position(pose, places)
        rows[:, GAP] = measures[:, units.LIPS].clip(0)
        rows[:, EXCESS] = measures - units.pose_terms(pose) @ model.neutral
        for i, sample in enumerate(samples):
            if sample.profile:
                rows[i, GAP:] = np.nan
            elif sample.iris:
                eye, iris = sample.iris
                offset = eyes.pupil_offset(iris, pose.width_px[i])
                rows[i, EYE] = eyes.eye_sines(offset, eye, pose.rotation[i], model.pupil)
        return rows


def _position(pose: Pose, places: Floats) -> tuple[Floats, Floats, Floats]:
    x, y, side, angle_rad, width, height = places
    in_crop = (pose.centre_px[:, 0] + 1j * pose.centre_px[:, 1]) / CROP - (0.5 + 0.5j)
    offset = in_crop * side * np.exp(1j * angle_rad) + (x - width / 2) + 1j * (y - height / 2)
    face_width = pose.width_px * side / CROP
    return offset.real / face_width, -offset.imag / face_width, width / face_width
