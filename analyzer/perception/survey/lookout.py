"""Choose where to look for new faces: where the picture has changed, and ever less often."""

import math
from dataclasses import dataclass

import numpy as np

from analyzer.perception.motion import averaged_grey
from analyzer.perception.network import Singles
from analyzer.perception.picture import Picture, Window
from analyzer.perception.tracks import DEEPEST, Tracks, around, tiles

CELLS = 48  # along the longer side of the picture
GLANCE_S = 0.25
CHANGED = 16  # grey levels
STIRRED, REPLACED = 0.02, 0.3  # shares of an area's cells: a movement, and a cut or a newcomer
# For each level of tiles, the least and the longest wait between searches of a changing area.
WAITS_S = (0.25, 8.0), (0.5, 16.0), (3.0, 60.0)
BODY_ZOOM, BODY_DOWN = 1.6, 0.2  # around a known face, what moves is its hair and shoulders
MISSED_S = 4.0  # a lost face is looked for at its last place for this long
EAGER_S = 0.6  # and at first in every picture


@dataclass
class _Area:
    window: Window
    level: int
    cells: tuple[slice, slice]
    wait_s: float = 0.0
    searched_s: float = -math.inf
    seen: Singles | None = None


class Lookout:
    def __init__(self, tracks: Tracks, picture: Picture) -> None:
        self._tracks = tracks
        (self._whole,) = tiles(picture, 0)
        self._areas = [
            _Area(window, level, self._cells(window))
            for level in range(DEEPEST + 1)
            for window in tiles(picture, level)
        ]
        self._lost: list[tuple[Window, float]] = []
        self._glanced_s = -math.inf

    def lose(self, face: Window, time_s: float) -> None:
        self._lost.append((face, time_s))
        for area in self._areas:
            area.wait_s = 0.0

    def search(self, picture: Picture, time_s: float) -> None:
        glance = time_s - self._glanced_s >= GLANCE_S
        self._lost = [
            (face, lost_s)
            for face, lost_s in self._lost
            if time_s - lost_s < MISSED_S and not self._tracks.at(face)
        ]
        for face, lost_s in self._lost:
            if glance or time_s - lost_s < EAGER_S:
                self._tracks.look_in(picture, around(face), time_s, far=False)
        if glance:
            self._glanced_s = time_s
            self._search_changes(picture, time_s)

    def _search_changes(self, picture: Picture, time_s: float) -> None:
        grey = averaged_grey(picture.crop(self._whole, 2 * CELLS), CELLS)
        free = np.ones(grey.shape, bool)
        for track in self._tracks.all:
            x, y, side, _ = track.window
            free[self._cells(Window(x, y + BODY_DOWN * side, BODY_ZOOM * side))] = False
        for area in self._areas:
            least_s, longest_s = WAITS_S[area.level]
            waited_s, now = time_s - area.searched_s, grey[area.cells]
            if waited_s < least_s:
                continue
            changed = True if area.seen is None else np.abs(now - area.seen) > CHANGED
            share = np.count_nonzero(changed & free[area.cells]) / now.size
            if share >= (STIRRED if waited_s >= area.wait_s else REPLACED):
                if not area.level:  # only the small detector finds a face that fills the picture
                    self._tracks.look_in(picture, area.window, time_s, far=False)
                self._tracks.look_in(picture, area.window, time_s, far=True)
                wait_s = least_s if share >= REPLACED else 2 * max(area.wait_s, least_s)
                area.wait_s, area.searched_s, area.seen = min(wait_s, longest_s), time_s, now

    def _cells(self, window: Window) -> tuple[slice, slice]:
        """Return the rows and columns that a window covers."""
        whole = self._whole
        middle = np.array([window.y - whole.y, window.x - whole.x])
        edges = (middle[:, None] + np.array([-0.5, 0.5]) * window.side) / whole.side + 0.5
        rows, columns = (CELLS * edges).round().clip(0).astype(int).tolist()
        return slice(*rows), slice(*columns)
