"""Turn one person's readings into a second's Face, against their own neutral face."""

import math
from statistics import median

import numpy as np

from analyzer.common.arrays import Floats
from analyzer.perception import eyes, units
from analyzer.perception.pose import face_model
from analyzer.perception.readings import EXCESS, EYE, GAP, HEAD, PLACE, TIME
from bridge.limits import MAX_SAMPLES
from bridge.messages import Face

MIN_BLINK_FRAMES = 5  # with fewer frames in a second, most blinks fall between them


class Observer:
    def __init__(self) -> None:
        self._model = face_model()
        self._neutral = units.Neutral()
        self._lids = eyes.Lids()

    def face(self, second: int, rows: Floats) -> Face | None:
        """Describe a second. One that is mostly in profile has angles and places only."""
        if not len(rows):
            return None
        meshed = ~np.isnan(rows[:, GAP])
        expressive = 2 * meshed.sum() >= len(rows)
        rows = (rows[meshed] if expressive else rows)[:MAX_SAMPLES]
        gain = float(self._model.gain)
        yaw, pitch, roll = _rounded(np.degrees(rows[:, HEAD] * (gain, gain, 1)).T, 1)
        times = rows[:, TIME].clip(max=0.999)  # so that rounding keeps a frame in its second
        t_s, lips, x, y, z = _rounded(np.vstack([times, rows[:, GAP], rows[:, PLACE].T]), 3)
        face = Face(t_s=t_s, yaw_deg=yaw, pitch_deg=pitch, roll_deg=roll, x=x, y=y, z=z)
        if expressive:
            shares = self._neutral.intensities(rows[:, EXCESS]).T
            shares[units.SMILE] = units.smile_beyond_doubt(shares[units.SMILE], rows[:, HEAD][:, 1])
            face.lips, face.units = lips, dict(zip(units.UNITS, _rounded(shares, 2), strict=True))
            face.eye_yaw_deg, face.eye_pitch_deg, blinks = self._eyes(second, rows)
            face.blinks = blinks if len(rows) >= MIN_BLINK_FRAMES else None
        return face

    def _eyes(
        self, second: int, rows: Floats
    ) -> tuple[list[float | None], list[float | None], int]:
        average = self._model.neutral[0, units.LIDS]
        openings = (-rows[:, EXCESS][:, units.LIDS] - average).tolist()
        usual = -self._neutral.own[units.LIDS] - average
        lift = median(openings) - usual  # a blink cannot move the second's median
        yaws: list[float | None] = [None] * len(rows)
        pitches, blinks = yaws.copy(), 0
        for i, row in enumerate(rows.tolist()):
            blinks += self._lids.update(second + row[TIME], openings[i], complex(*row[HEAD][:2]))
            across, up = row[EYE]
            if not (math.isnan(across) or self._lids.shut):
                yaw, pitch = eyes.eye_angles(across, up, lift)
                yaws[i], pitches[i] = round(yaw, 1), round(pitch, 1)
        return yaws, pitches, blinks


def _rounded(rows: Floats, digits: int) -> list[list[float]]:
    """Short numbers halve an event's size. Adding zero turns -0.0 into 0.0."""
    rounded: list[list[float]] = (rows.round(digits) + 0.0).tolist()
    return rounded
