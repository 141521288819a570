"""OpenFace's CSV output as a feed, in our signs and units and at one frame rate."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from analyzer.common.arrays import Bools, Floats
from analyzer.engine.liarrank.signals import NUMBERED_UNITS
from analyzer.setup.meeting import Participant
from analyzer.setup.sheets import Sheet, read_sheet
from analyzer.sources.feed import Link
from bridge.errors import UserError
from bridge.messages import Event, Face

log = logging.getLogger(__name__)

# Each tick takes the nearest row. An average would smooth fast files more than slow ones, and a
# model could then learn the camera in place of the person.
FPS = 10
MAX_GAP_S = 0.26  # from a tick to its row: enough for a file of two frames a second
MAX_TIME_S = 24 * 3600
MAX_INTENSITY = 5.0
FACE_WIDTH_MM = 150.0  # from cheek to cheek, on an average adult
WIDTH_OVER_FOCAL = 640 / 500  # the lens that OpenFace assumes when it is not told
MAX_DISTANCE_MM = 100_000
DECIMALS = 3

ROTATION = ("pose_rx", "pose_ry", "pose_rz")
TRANSLATION = ("pose_tx", "pose_ty", "pose_tz")
GAZE = ("gaze_angle_x", "gaze_angle_y")
INTENSITIES = tuple(f"{unit}_r" for unit in NUMBERED_UNITS)
POINTS = (62, 66, 0, 16)  # the inner lips and the two ends of the jaw line
LANDMARKS = tuple(f"{axis}_{point}" for point in POINTS for axis in "xy")
KEPT = {"timestamp", "face_id", "success", "au45_c", *ROTATION, *TRANSLATION, *GAZE, *INTENSITIES}
SIDEWAYS = ("yaw_deg", "roll_deg", "eye_yaw_deg", "x")  # what a mirror turns round
EYES = ("eye_yaw_deg", "eye_pitch_deg")  # a face may lack them in some frames


@dataclass
class OpenFaceFeed:
    participants: list[str]
    covered: Bools  # [second, FPS] whether the file has a row there
    found: Bools  # [second, FPS] whether that row has a face
    series: dict[str, Floats]  # each [second, FPS], by a face's field or an action unit
    blinks: Bools | None  # [second, FPS] whether one begins
    decodes: bool = False

    @property
    def seconds(self) -> int:
        return len(self.covered)

    def events(self, link: Link) -> Iterator[list[Event]]:
        for second, frames in enumerate(self.covered.sum(axis=1).tolist()):
            face = self._face(second) if self.found[second].any() else None
            yield [Event(participant=self.participants[0], second=second, frames=frames, face=face)]

    def _face(self, second: int) -> Face:
        found = self.found[second]
        fields: dict[str, Any] = {
            name: values[second, found].tolist() for name, values in self.series.items()
        }
        for name in fields.keys() & EYES:
            fields[name] = [None if angle != angle else angle for angle in fields[name]]
        return Face(
            t_s=(np.flatnonzero(found) / FPS).tolist(),
            units={unit: fields.pop(unit) for unit in NUMBERED_UNITS if unit in fields},
            blinks=None if self.blinks is None else int(self.blinks[second].sum()),
            **fields,
        )


def openface_feed(person: Participant) -> OpenFaceFeed:
    sheet = _read(Path(person.openface or ""))
    columns = dict(zip(sheet.keys, sheet.numbers().T, strict=True))
    tracked = ~np.isnan(columns["pose_rx"] + columns["pose_ry"]) & (columns.get("success", 1) == 1)
    _check(sheet, columns, tracked)
    measured = {
        name: values for name, values in columns.items() if np.isfinite(values[tracked]).any()
    }
    series = _converted(measured) if tracked.any() else {}
    for name, values in series.items():
        tracked &= np.isfinite(values) | (name in EYES)
        if person.mirrored and name in SIDEWAYS:
            values *= -1
    if not tracked.any():
        log.warning(f"{sheet.path}: OpenFace found no face in any frame")
    rows, covered = _nearest_rows(columns["timestamp"] + person.offset_s)
    found = covered & tracked[rows]
    blinks = None
    if "au45_c" in measured:
        closed = (found & (measured["au45_c"][rows] > 0)).ravel()
        blinks = (np.diff(closed, prepend=False) & closed).reshape(-1, FPS)
    ticks = {name: values[rows].round(DECIMALS) for name, values in series.items()}
    return OpenFaceFeed([person.id], covered, found, ticks, blinks)


def _read(path: Path) -> Sheet:
    seen: Counter[str] = Counter()

    def keep(name: str) -> bool:
        # Only their case tells x_0 in pixels from X_0 in millimetres. Either will do for a ratio.
        seen[name] += 1
        return name in KEPT or (name in LANDMARKS and seen[name] == 1)

    sheet = read_sheet(
        path,
        ("timestamp", "pose_rx", "pose_ry"),
        expected="timestamp, pose_Rx and pose_Ry (run OpenFace with -pose)",
        keep=keep,
    )
    if not sheet.rows:
        raise UserError(f"{path}: no rows under the header")
    return sheet


def _check(sheet: Sheet, columns: dict[str, Floats], tracked: Bools) -> None:
    if "face_id" in columns:
        ids = columns["face_id"][tracked]
        if len(faces := np.unique(ids[np.isfinite(ids)])) > 1:
            raise UserError(
                f"{sheet.path}: holds {len(faces)} faces (face_id {faces[0]:g}, {faces[1]:g}"
                f"{' ...' * (len(faces) > 2)}); save each person's rows in a file of their own"
            )
    time_s = columns["timestamp"]
    sheet.refuse(
        ~((time_s >= 0) & (time_s <= MAX_TIME_S)),
        f"timestamp must be seconds since the video began, from 0 to {MAX_TIME_S:,}",
    )
    repeated = np.ones(len(time_s), bool)
    repeated[np.unique(time_s, return_index=True)[1]] = False
    sheet.refuse(repeated, "this timestamp has come before; a file holds one face in one video")
    limits = (
        ((*ROTATION, *GAZE), 2 * np.pi, "radians"),
        (TRANSLATION, MAX_DISTANCE_MM, "millimetres"),
        (INTENSITIES, 2 * MAX_INTENSITY, "an intensity from 0 to 5"),
        (("success", "au45_c"), 1, "0 or 1"),
    )
    for names, limit, unit in limits:
        for title, name in zip(sheet.titles, sheet.keys, strict=True):
            if name in names:
                wild = (np.abs(columns[name]) > limit) & (tracked | (name == "success"))
                sheet.refuse(wild, f"{title} is out of range; OpenFace writes {unit}")


def _converted(columns: dict[str, Floats]) -> dict[str, Floats]:
    """OpenFace's axes are the picture's: x to the right, y down and z away from the camera."""
    yaw, pitch = np.degrees(columns["pose_ry"]), -np.degrees(columns["pose_rx"])
    series = {"yaw_deg": yaw, "pitch_deg": pitch}
    if "pose_rz" in columns:
        series["roll_deg"] = -np.degrees(columns["pose_rz"])
    if columns.keys() >= set(GAZE):
        # Its gaze includes the head's turn, and ours is within the head.
        series["eye_yaw_deg"] = -np.degrees(columns["gaze_angle_x"]) - yaw
        series["eye_pitch_deg"] = -np.degrees(columns["gaze_angle_y"]) - pitch
    if columns.keys() >= set(TRANSLATION):
        x, y, z = (columns[name] / FACE_WIDTH_MM for name in TRANSLATION)
        series |= {"x": x, "y": -y, "z": z * WIDTH_OVER_FOCAL}
        # Its angles start from the camera's axis, and ours from the line to the camera.
        series["yaw_deg"] = yaw - np.degrees(np.arctan2(x, z))
        series["pitch_deg"] = pitch - np.degrees(np.arctan2(y, z))
    if columns.keys() >= set(LANDMARKS):
        upper, lower, right, left = (columns[f"x_{i}"] + 1j * columns[f"y_{i}"] for i in POINTS)
        gap, width = np.abs(upper - lower), np.abs(right - left)
        series["lips"] = gap / np.where(width > gap, width, np.nan)
    for unit, name in zip(NUMBERED_UNITS, INTENSITIES, strict=True):
        if name in columns:
            series[unit] = np.clip(columns[name] / MAX_INTENSITY, 0, 1)
    return series


def _nearest_rows(time_s: Floats) -> tuple[np.ndarray, Bools]:
    """Return, as [second, FPS], the row nearest each tick and whether it stands for that tick."""
    order = np.argsort(time_s)
    first, last = (round(time * FPS) for time in time_s[order[[0, -1]]])
    ticks = np.arange(max(last // FPS + 1, 0) * FPS).reshape(-1, FPS)
    rows = order[np.interp(ticks / FPS, time_s[order], np.arange(len(order))).round().astype(int)]
    near = np.abs(time_s[rows] - ticks / FPS) <= MAX_GAP_S
    return rows, near & (ticks >= first) & (ticks <= last)
