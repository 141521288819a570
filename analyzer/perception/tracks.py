"""Follow faces from frame to frame, and search for new ones. Who they are is decided elsewhere."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analyzer.perception.detector import FAR, NEAR, SAME_FACE, Detector
from analyzer.perception.mesh import Landmarker, Mesh
from analyzer.perception.network import Singles
from analyzer.perception.picture import Picture, Window
from analyzer.perception.signature import LIKELY, distance, signature

MISFIT = 0.05  # landmarks suffer when the crop is off by more than this share of its side
STILL = 0.04  # of its side: a track that moved less has not slid onto another face
JOLT = 0.3  # a larger change of look between two frames is rare in smooth movement
DOUBTFUL_PRESENCE = 10
MAX_FITS = 3  # runs of the mesh on one face in one frame
MIN_SIDE_PX = 24  # a face in a smaller window has no features to measure
HINT_ZOOM = 2.2  # a search near a face's last place covers this many of its windows
CHEAP_PASSES = 2  # a search begins with so many passes of the small detector
DEEPEST = 2  # a search this deep finds faces a twentieth of the picture high


@dataclass(eq=False, slots=True)
class Track:
    """A face in the present picture."""

    mesh: Mesh
    window: Window  # where it is, and so where to look in the next picture
    look: Singles
    since_s: float  # when it was found, or last had a name
    step: float = 1.0  # how far its look is from that in the last picture
    bystander: bool = False  # it was in view together with a camera's own person


class Tracks:
    def __init__(self, landmarker: Landmarker) -> None:
        self.all: list[Track] = []
        self._landmarker = landmarker
        self._near = Detector(*NEAR)

    @cached_property
    def _far(self) -> Detector:
        return Detector(*FAR)

    def follow(self, picture: Picture, *, wary: bool) -> None:
        """Move each track on to this picture, and drop those that are lost.

        Unless `wary`, a face that has hardly moved is taken to look as it did.
        """
        earlier, self.all = self.all, []
        for track in earlier:
            if not self._move(track, picture, wary=wary):
                continue
            if twin := self._at(track.window):
                twin.step = 1.0  # two tracks met, and either may have left its face
            else:
                self.all.append(track)

    def search(
        self, picture: Picture, time_s: float, hints: list[Window], depth: int
    ) -> Iterator[None]:
        """Add tracks in ever costlier passes, pausing after each so that the caller can stop.

        Depth 0 finds large faces and those near the hints; each further depth finds smaller ones.
        """
        whole = Window(picture.width / 2, picture.height / 2, max(picture.width, picture.height))
        passes = [[_around(hint) for hint in hints], [whole]]
        if depth:
            short = min(picture.width, picture.height)
            passes += [[whole], *(_tiles(picture, short / 2**level) for level in range(depth))]
        for number, areas in enumerate(passes):
            detect = self._near if number < CHEAP_PASSES else self._far
            for window in (window for area in areas for window in detect(picture, area)):
                found = not self._at(window) and self._fit(picture, window)
                if found and not self._at(found[1]):
                    self.all.append(Track(*found, signature(found[0].rgb), time_s))
            yield

    def _move(self, track: Track, picture: Picture, *, wary: bool) -> bool:
        """Fit a track to this picture, and tell whether its face is still there."""
        if not (found := self._fit(picture, track.window)):
            return False
        moved, earlier = _misfit(track.window, found[1]) > STILL, track.look
        track.mesh, track.window, track.step = *found, 0.0
        if not (moved or wary):
            return True
        track.look = signature(track.mesh.rgb)
        track.step = distance(track.look, earlier)
        # After a jerk or a cut the mesh can cling to half a face, so the detector is asked too.
        jolted = moved and (track.step > JOLT or track.mesh.presence < DOUBTFUL_PRESENCE)
        if (jolted or track.step > LIKELY) and (second := self._refound(picture, track)):
            (track.mesh, track.window), track.look = second, signature(second[0].rgb)
            track.step = distance(track.look, earlier)
        return True

    def _refound(self, picture: Picture, track: Track) -> tuple[Mesh, Window] | None:
        """Return a better fit to the track's face, if the detector leads to one."""
        faces = self._near(picture, _around(track.window))
        face = min(faces, key=track.window.apart, default=None)
        if not face or face.apart(track.window) > 2 * SAME_FACE:
            return None
        found = self._fit(picture, face)
        return found if found and found[0].presence > track.mesh.presence else None

    def _fit(self, picture: Picture, window: Window) -> tuple[Mesh, Window] | None:
        """Run the mesh, and again if the face proves to be badly framed."""
        for _ in range(MAX_FITS):
            mesh = self._landmarker.mesh(picture, window)
            if mesh is None:
                return None
            window = mesh.next_window()
            inside = 0 <= window.x <= picture.width and 0 <= window.y <= picture.height
            if not inside or window.side < MIN_SIDE_PX:
                return None
            if _misfit(mesh.window, window) < MISFIT:
                break
        return (mesh, window) if mesh else None

    def _at(self, window: Window) -> Track | None:
        return next((track for track in self.all if track.window.apart(window) < SAME_FACE), None)


def _around(face: Window) -> Window:
    return Window(face.x, face.y, face.side * HINT_ZOOM)


def _misfit(used: Window, right: Window) -> float:
    return max(right.apart(used), abs(right.side / used.side - 1))


def _tiles(picture: Picture, side: float) -> list[Window]:
    """Cover the picture with squares that overlap by at least a quarter."""
    xs, ys = (
        np.linspace(side / 2, length - side / 2, math.ceil((length / side - 1) / 0.75) + 1).tolist()
        for length in (picture.width, picture.height)
    )
    return [Window(x, y, side) for y in ys for x in xs]
