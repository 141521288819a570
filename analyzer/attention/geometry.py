"""Where the others are, as each person sees them. Angles are degrees, above 0 to their right."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analyzer.second import Floats
from bridge.messages import Face, Roster

AIMED_DEG = 14.0  # how far a camera that was put "in front" or measured is typically off
GUESSED_DEG = 25.0  # the same where only the seats are known: at a long table people face across
FACE_WIDTH_M = 0.15
FOCAL_LENGTH = 0.8  # in picture widths: a webcam's 64 degrees
PLACE_MEMORY_S = 10  # steadies a distance judged from a face's size, yet follows a change of seat


class Bearings(NamedTuple):
    people_deg: Floats  # [n, n] from the row's front; NaN for oneself and where unknown
    front_deg: Floats  # [n] the head turn that their camera sees when they face front
    doubt_deg: Floats  # [n] the standard deviation of front_deg


def seat_bearings(roster: Roster) -> Bearings:
    """Return the bearings where each person has a camera in front, which their screen is under."""
    seats = roster.participants
    n = len(seats)
    if roster.layout == "table":
        places = (np.arange(n) - np.arange(n)[:, None]) % n
        people = np.where(places > 0, 180 * places / n - 90, np.nan)
        return Bearings(people, np.zeros(n), np.full(n, AIMED_DEG))
    positions = _points([seat.position for seat in seats])
    headings = _headings(positions - positions[:, None])
    camera = _headings(_points([seat.camera for seat in seats]) - positions)
    guessed = np.isnan(camera)
    front = np.where(guessed, _middle(headings), camera)
    doubt = np.where(guessed, GUESSED_DEG, AIMED_DEG)
    return Bearings(_wrap(headings - front[:, None]), np.zeros(n), doubt)


class RoomMap:
    """Where people sit before one camera: as given, or else as the picture shows."""

    def __init__(self, roster: Roster) -> None:
        seats = roster.participants
        self._given = _points([seat.position for seat in seats])
        any_camera = next((seat.camera for seat in seats if seat.camera), None)
        self._camera = _points([seat.camera or any_camera for seat in seats])
        self._seen = np.full((len(seats), 2), np.nan)  # metres right of and before the camera
        self._seconds = np.zeros(len(seats))

    def see(self, faces: Sequence[Face | None]) -> None:
        for seat, face in enumerate(faces):
            if face and face.x and face.z:
                place = FACE_WIDTH_M * np.array([face.x[-1], FOCAL_LENGTH * face.z[-1]])
                self._seconds[seat] = count = min(self._seconds[seat] + 1, PLACE_MEMORY_S)
                before = place if count == 1 else self._seen[seat]
                self._seen[seat] = before + (place - before) / count

    def bearings(self) -> Bearings:
        positions, camera = self._places()
        headings = _headings(positions - positions[:, None])
        to_camera = _headings(camera - positions)
        # People sit facing the group, which is partly toward a camera that sees their faces.
        front = _wrap(_middle(np.column_stack([headings, to_camera])) - to_camera)
        people = _wrap(headings - (to_camera + front)[:, None])
        return Bearings(people, np.nan_to_num(front), np.full(len(front), AIMED_DEG))

    def _places(self) -> tuple[Floats, Floats]:
        """Return positions and cameras, [n, 2] each, on one plan."""
        given, seen = (points @ [1, 1j] for points in (self._given, self._seen))
        if not np.isnan(given).any() and not np.isnan(self._camera).any():
            return self._given, self._camera
        both = ~np.isnan(given + seen)
        if both.sum() >= 2:  # turn and shift the given plan onto the picture's
            given -= given[both].mean()
            centre = seen[both].mean()
            turn = np.exp(1j * np.angle(np.vdot(given[both], seen[both] - centre)))
            seen = np.where(np.isnan(given), seen, given * turn + centre)
        return np.column_stack([seen.real, seen.imag]), np.zeros_like(self._camera)


def _points(points: Sequence[tuple[float, float] | None]) -> Floats:
    return np.array([point or (np.nan, np.nan) for point in points], dtype=np.float64)


def _headings(steps: Floats) -> Floats:
    """Return the clockwise compass heading of [..., 2] steps; NaN for a step of no length."""
    headings = np.degrees(np.arctan2(steps[..., 0], steps[..., 1]))
    return np.where(steps.any(axis=-1), headings, np.nan)


def _wrap(angles: Floats) -> Floats:
    return (angles + 180) % 360 - 180


def _middle(headings: Floats) -> Floats:
    """Return the heading half-way between each row's outermost headings."""
    mean = np.angle(np.nansum(np.exp(1j * np.radians(headings)), axis=1), deg=True)
    around = _wrap(headings - mean[:, None])
    middle: Floats = mean + (np.fmin.reduce(around, axis=1) + np.fmax.reduce(around, axis=1)) / 2
    return middle
