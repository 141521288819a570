"""Where people are before one camera, or around a panoramic one, as its picture shows."""

from collections.abc import Sequence

import numpy as np

from analyzer.common.arrays import Floats
from analyzer.engine.attention.geometry import (
    Outlook,
    Plan,
    headings,
    in_view,
    middle,
    points,
    wrap,
)
from bridge.messages import Face, Roster

FACE_WIDTH_M = 0.15
USUAL_FOV_DEG = 64.0  # a webcam's, or a phone's
MAX_FLAT_FOV_DEG = 150.0  # a wider picture is not flat: its columns are evenly spaced in angle
SIZE_DOUBT = 0.07  # faces differ in width, so a distance is good to this share of itself
MAX_SLACK_DEG = 25.0
FRONT_DOUBT_DEG = 7.0  # the picture shows where the camera is, so little offset is left to learn
PLACE_MEMORY_S = 5  # steadies a distance judged from a face's size, yet follows a change of seat


class RoomMap:
    """Places are as given, or else as seen. The camera is at 0 and looks along the y axis."""

    def __init__(self, roster: Roster) -> None:
        seats = roster.participants
        self._given = points([seat.position for seat in seats])
        any_camera = next((seat.camera for seat in seats if seat.camera), None)
        self._camera = points([seat.camera or any_camera for seat in seats])
        self._panorama, self._screens = roster.layout == "panorama", roster.screens
        self._fov_rad = np.radians(roster.fov_deg or (360 if self._panorama else USUAL_FOV_DEG))
        self._seen = points([None] * len(seats))
        self._seconds = np.zeros(len(seats))

    def see(self, faces: Sequence[Face | None]) -> None:
        now = np.array([self._place(face) for face in faces])
        shown = ~np.isnan(now)
        again = shown & ~np.isnan(self._seen)
        if not self._panorama and again.any():
            # A pan turns everyone about the camera, and a zoom scales them, in view or not.
            moves = np.log(now[again] / self._seen[again])
            self._seen *= np.exp(complex(np.median(moves.real), np.median(moves.imag)))
        elif not self._panorama and shown.any():  # a new view, with nobody to tie it to the last
            self._seen[:], self._seconds[:] = np.nan, 0
        self._seconds = np.minimum(self._seconds + shown, PLACE_MEMORY_S)
        step = (now - self._seen) / np.maximum(self._seconds, 1)
        self._seen = np.where(again, self._seen + step, np.where(shown, now, self._seen))

    def outlooks(self) -> list[Outlook]:
        places, camera = self._plan()
        steps = places - places[:, None]
        toward, to_camera = headings(steps), headings(camera - places)
        # People sit facing the group, which is partly toward a camera that sees their faces.
        front = wrap(middle(np.column_stack([toward, to_camera])) - to_camera)
        people = wrap(toward - (to_camera + front)[:, None])
        rows = people, in_view(people, np.abs(steps)), self._slack(places, steps)
        return [
            Outlook(*row, FRONT_DOUBT_DEG, screen=self._screens, room=not self._panorama)
            for row in zip(*rows, np.nan_to_num(front), strict=True)
        ]

    def _place(self, face: Face | None) -> complex:
        if not (face and face.x and face.z and face.z[-1] >= 1):
            return complex(np.nan)
        across, widths = face.x[-1] / face.z[-1], face.z[-1]  # the first is of the picture's width
        if self._panorama or self._fov_rad > np.radians(MAX_FLAT_FOV_DEG):
            turn = 1j * np.exp(-1j * across * self._fov_rad)
            return complex(FACE_WIDTH_M * widths / self._fov_rad * turn)
        return FACE_WIDTH_M * widths * complex(across, 0.5 / np.tan(self._fov_rad / 2))

    def _plan(self) -> tuple[Plan, Plan]:
        """Return the [n] places and cameras on one plan."""
        given, seen = self._given, self._seen
        if not np.isnan(given + self._camera).any():
            return given, self._camera
        both = ~np.isnan(given + seen)
        if both.sum() >= 2:  # turn and shift the given plan onto the picture's
            given = given - given[both].mean()
            centre = seen[both].mean()
            turn = np.exp(1j * np.angle(np.vdot(given[both], seen[both] - centre)))
            seen = np.where(np.isnan(given), seen, given * turn + centre)
        return seen, np.zeros_like(self._camera)

    def _slack(self, places: Plan, steps: Plan) -> Floats:
        """Return [n, n]: how far errors in two people's distances turn the line between them."""
        doubt = SIZE_DOUBT * np.isnan(self._given)
        sideways = np.abs((places * places[:, None].conj()).imag) * np.hypot(doubt, doubt[:, None])
        slack = np.degrees(sideways / np.maximum(np.abs(steps) ** 2, 1e-6))
        capped: Floats = np.minimum(np.nan_to_num(slack), MAX_SLACK_DEG)
        return capped
