"""Turn one person's landmarks into a second's Face. The mathematics runs once a second."""

import math
from statistics import median
from typing import NamedTuple

import numpy as np

from analyzer.perception import eyes, units
from analyzer.perception.mesh import CROP, Landmarker, Mesh
from analyzer.perception.network import Singles
from analyzer.perception.picture import Picture, Window
from analyzer.perception.pose import Pose, face_model, rigid_fit
from analyzer.second import Floats
from bridge.limits import MAX_SAMPLES
from bridge.messages import Face

IRIS_EVERY_S = 0.5  # the iris network costs as much as the mesh
MIN_BLINK_FRAMES = 5  # with fewer frames in a second, most blinks fall between them


class Sample(NamedTuple):
    time_s: float
    points: Singles
    window: Window
    picture_size: tuple[float, float]
    iris: tuple[int, Singles] | None  # which eye, and its corners and pupil


class Observer:
    def __init__(self, landmarker: Landmarker) -> None:
        self._landmarker = landmarker
        self._model = face_model()
        self._neutral = units.Neutral()
        self._lids = eyes.Lids()
        self._samples: list[Sample] = []
        self._iris_slot = -1

    def add(self, picture: Picture, mesh: Mesh, time_s: float) -> None:
        iris, slot = None, math.floor(time_s / IRIS_EVERY_S)
        if slot != self._iris_slot and (eye := eyes.nearer_eye(mesh)) is not None:
            self._iris_slot, iris = slot, (eye, self._landmarker.iris(picture, mesh, eye))
        size = picture.width, picture.height
        self._samples.append(Sample(time_s, mesh.points, mesh.window, size, iris))

    def take(self, second: int) -> Face | None:
        """Describe a second, and forget it and all before it."""
        samples = [s for s in self._samples if second <= s.time_s < second + 1][:MAX_SAMPLES]
        self._samples = [s for s in self._samples if s.time_s >= second + 1]
        if not samples:
            return None
        points = np.array([s.points for s in samples], float)
        places = np.array([(*s.window, *s.picture_size, s.time_s - second) for s in samples]).T
        pose = rigid_fit(points, places[3], self._model.mean)
        measures = units.measures(points, pose)
        excess = measures - units.pose_terms(pose) @ self._model.neutral

        gain = float(self._model.gain)
        angles = np.degrees([gain * pose.yaw_rad, gain * pose.pitch_rad, pose.roll_rad])
        yaw, pitch, roll = _rounded(angles, 1)
        gap = measures[:, units.LIPS].clip(0)
        places[6] = places[6].clip(max=0.999)  # so that rounding keeps a frame in its second
        t_s, lips, x, y, z = _rounded(np.array([places[6], gap, *_position(pose, places)]), 3)
        intensities = _rounded(self._neutral.intensities(excess).T, 2)
        eye_yaw, eye_pitch, blinks = self._eyes(samples, pose, excess[:, units.LIDS])
        return Face(
            t_s=t_s,
            yaw_deg=yaw,
            pitch_deg=pitch,
            roll_deg=roll,
            eye_yaw_deg=eye_yaw,
            eye_pitch_deg=eye_pitch,
            x=x,
            y=y,
            z=z,
            lips=lips,
            blinks=blinks if len(samples) >= MIN_BLINK_FRAMES else None,
            units=dict(zip(units.UNITS, intensities, strict=True)),
        )

    def _eyes(
        self, samples: list[Sample], pose: Pose, closure: Floats
    ) -> tuple[list[float | None], list[float | None], int]:
        """`closure` [n] is how much less open the eyes are than the average face's."""
        openings = (-closure - self._model.neutral[0, units.LIDS]).tolist()
        usual = -self._neutral.own[units.LIDS] - self._model.neutral[0, units.LIDS]
        lift = median(openings) - usual  # a blink cannot move the second's median
        yaws: list[float | None] = [None] * len(samples)
        pitches, blinks = yaws.copy(), 0
        heads = (pose.yaw_rad + 1j * pose.pitch_rad).tolist()
        for i, sample in enumerate(samples):
            blinks += self._lids.update(sample.time_s, openings[i], heads[i])
            if sample.iris and not self._lids.shut:
                eye, iris = sample.iris
                offset = eyes.pupil_offset(iris, pose.width_px[i])
                yaw, pitch = eyes.eye_angles(offset, eye, pose.rotation[i], self._model.pupil, lift)
                yaws[i], pitches[i] = round(yaw, 1), round(pitch, 1)
        return yaws, pitches, blinks


def _position(pose: Pose, places: Floats) -> tuple[Floats, Floats, Floats]:
    """Return x, y and z as a Face gives them."""
    x, y, side, angle_rad, width, height, _ = places
    in_crop = (pose.centre_px[:, 0] + 1j * pose.centre_px[:, 1]) / CROP - (0.5 + 0.5j)
    offset = in_crop * side * np.exp(1j * angle_rad) + (x - width / 2) + 1j * (y - height / 2)
    face_width = pose.width_px * side / CROP
    return offset.real / face_width, -offset.imag / face_width, width / face_width


def _rounded(rows: Floats, digits: int) -> list[list[float]]:
    """Short numbers halve an event's size. Adding zero turns -0.0 into 0.0."""
    rounded: list[list[float]] = (rows.round(digits) + 0.0).tolist()
    return rounded
