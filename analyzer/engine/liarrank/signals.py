"""The paper's frame-level features: action units, expressions, and eye and head movement."""

from collections.abc import Sequence

import numpy as np

from analyzer.common.arrays import Floats, Ints
from bridge.messages import Event

NUMBERED_UNITS = tuple(
    f"au{unit:02}" for unit in (1, 2, 4, 5, 6, 7, 9, 10, 12, 14, 15, 17, 20, 23, 25, 26, 45)
)
# What our tracker measures where it follows a unit too loosely to carry the number.
STAND_INS = {
    "inner_brows_up": "au01",
    "outer_brows_up": "au02",
    "brows_down": "au04",
    "eyes_wide": "au05",
    "cheeks_up": "au06",
    "lower_lids_up": "au07",
    "nose_short": "au09",
    "upper_lip_up": "au10",
    "mouth_wide": "au14",
    "corners_down": "au15",
    "lips_thin": "au23",
}
UNITS = (*NUMBERED_UNITS, *STAND_INS)
# A face's field, and the range that holds nearly all its values at a desk or a table.
MOVEMENT = {
    "eye_yaw_deg": (-32.0, 32.0),
    "eye_pitch_deg": (-32.0, 32.0),
    "yaw_deg": (-80.0, 80.0),
    "pitch_deg": (-48.0, 48.0),
    "roll_deg": (-32.0, 32.0),
    "x": (-4.0, 4.0),
    "y": (-4.0, 4.0),
    "z": (0.0, 16.0),
}
# The units that FACS prototypes give each expression. They name a look, not a feeling.
PROTOTYPES = {
    "happy": ("au06", "au12"),
    "sad": ("au01", "au04", "au15"),
    "angry": ("au04", "au07", "au23"),
    "confused": ("au04", "au07", "au14"),
    "disgusted": ("au09", "au10"),
    "surprised": ("au01", "au02", "au05", "au26"),
    "smile": ("au12",),
    "mouth_open": ("au25", "au26"),
    "eyes_open": ("au45",),  # turned round in `expressions`
}
EMOTIONS = 6  # the first prototypes; calm is the absence of all of them
EXPRESSIONS = (*PROTOTYPES, "calm")

SIGNALS = (*UNITS, *MOVEMENT, *EXPRESSIONS)
LOW, HIGH = np.array([MOVEMENT.get(name, (0.0, 1.0)) for name in SIGNALS]).T

_MEMBERS = np.array(
    [[STAND_INS.get(unit, unit) in units for units in PROTOTYPES.values()] for unit in UNITS], float
)
_EYES_OPEN = EXPRESSIONS.index("eyes_open")


def mean_or_nan(total: Floats, count: Floats | Ints) -> Floats:
    return np.asarray(total / np.where(count > 0, count, np.nan))


def expressions(units: Floats) -> Floats:
    """Return [frame, EXPRESSIONS] from [frame, UNITS]: the mean of each one's measured units."""
    values = mean_or_nan(np.fmax(units, 0) @ _MEMBERS, (units == units) @ _MEMBERS)
    values[:, _EYES_OPEN] = 1 - values[:, _EYES_OPEN]
    return np.column_stack((values, 1 - np.fmax.reduce(values[:, :EMOTIONS], axis=1)))


def frame_signals(events: Sequence[Event | None]) -> tuple[Ints, Floats]:
    """Return each analysed frame's seat [frame] and values [frame, SIGNALS]. NaN is unmeasured."""
    seats: list[int] = []
    blocks = []
    for seat, event in enumerate(events):
        if event and (face := event.face):
            unmeasured = [np.nan] * len(face.t_s)
            flat: list[float | None] = []
            for unit in UNITS:
                flat += face.units.get(unit, unmeasured)
            for name in MOVEMENT:
                flat += getattr(face, name) or unmeasured
            blocks.append(np.fromiter(flat, float, len(flat)).reshape(-1, len(unmeasured)))
            seats += [seat] * len(unmeasured)
    if not blocks:
        return np.empty(0, np.intp), np.empty((0, len(SIGNALS)))
    measured = np.concatenate(blocks, axis=1).T
    values = np.concatenate((measured, expressions(measured[:, : len(UNITS)])), axis=1)
    return np.array(seats), values
