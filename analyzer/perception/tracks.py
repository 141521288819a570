"""Follow faces from frame to frame, and search for new ones. Who they are is decided elsewhere."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from analyzer.perception.detector import FAR, NEAR, SAME_FACE, Detection, Detector
from analyzer.perception.mesh import Landmarker, Mesh
from analyzer.perception.motion import Motion, same_features
from analyzer.perception.network import Singles
from analyzer.perception.picture import Picture, Window
from analyzer.perception.profile import profile_mesh
from analyzer.perception.signature import FAINT, LIKELY, SURE, distance, signature

MISFIT = 0.05  # landmarks suffer when the crop is off by more than this share of its side
STILL = 0.04  # of its side: a track that moved less has not slid onto another face
JOLT = 0.3  # a larger change of look between two frames is rare in smooth movement
DOUBTFUL_PRESENCE = 10
MAX_FITS = 3  # runs of the mesh on one face in one frame
MIN_SIDE_PX = 24  # a face in a smaller window has no features to measure
HINT_ZOOM = 2.2  # a search near a face's last place covers this many of its windows
CHEAP_PASSES = 2  # a search begins with so many passes of the small detector
DEEPEST = 2  # a search this deep finds faces a twentieth of the picture high
NEW_PROFILE_LOGIT = 0.5  # no mesh confirms a profile; hands and the backs of heads score less
PROFILE_GROWS = 0.25  # the detector's sizes jitter, so a profile takes this share of each change

Fit = tuple[Mesh, Window]  # a face, and where to look for it next


@dataclass(eq=False, slots=True)
class FaceTrack:
    """A face in the present picture."""

    mesh: Mesh
    window: Window  # where it is, and so where to look in the next picture
    look: Singles
    motion: Motion
    since_s: float  # when it was found, or last had a name
    step: float = 1.0  # how far its look is from that in the last picture
    bystander: bool = False  # it was in view together with a camera's own person
    unnamed: list[tuple[Picture, Mesh, float]] = field(default_factory=list)  # its first frames


class Tracks:
    def __init__(self, landmarker: Landmarker) -> None:
        self.all: list[FaceTrack] = []
        self._landmarker = landmarker
        self._near = Detector(*NEAR)

    @cached_property
    def _far(self) -> Detector:
        return Detector(*FAR)

    @property
    def alive(self) -> list[FaceTrack]:
        """All but photographs and frozen pictures."""
        return [track for track in self.all if not track.motion.still]

    def follow(self, picture: Picture, time_s: float, *, wary: bool) -> None:
        """Move each track on to this picture, and drop those that are lost.

        Unless `wary`, a face that has hardly moved is taken to look as it did.
        """
        earlier, self.all = self.all, []
        for track in earlier:
            if track.motion.still:  # a photograph needs no mesh until it changes
                track.motion.update(picture, track.window, time_s)
                track.step = 0.0
            if not track.motion.still:
                if not self._move(track, picture, wary=wary):
                    continue
                track.motion.update(picture, track.window, time_s)
            if twin := self.at(track.window):
                twin.step = 1.0  # two tracks met, and either may have left its face
            else:
                self.all.append(track)

    def rescale(self, across: float, down: float) -> None:
        for track in self.all:
            track.window = track.window.rescaled(across, down)

    def search(
        self, picture: Picture, time_s: float, hints: list[Window], depth: int
    ) -> Iterator[None]:
        """Add tracks in ever costlier passes, pausing after each so that the caller can stop.

        Depth 0 finds large faces and those near the hints; each further depth finds smaller ones.
        """
        passes = [[around(hint) for hint in hints], tiles(picture, 0)]
        if depth:
            passes += [tiles(picture, level) for level in range(depth + 1)]
        for number, areas in enumerate(passes):
            for area in areas:
                self.look_in(picture, area, time_s, far=number >= CHEAP_PASSES)
            yield

    def look_in(self, picture: Picture, area: Window, time_s: float, *, far: bool) -> None:
        """Add a track for each new face in an area. Those that are `far` are small in it."""
        for face in (self._far if far else self._near)(picture, area):
            if self.at(face.window):
                continue
            found = self._fit(picture, face.window)
            if not found and face.in_profile:
                found = self._detected(picture, face.window, NEW_PROFILE_LOGIT)
            if found and not self.at(found[1]):
                motion = Motion(picture, found[1], time_s)
                self.all.append(FaceTrack(*found, signature(found[0].rgb), motion, time_s))

    def _move(self, track: FaceTrack, picture: Picture, *, wary: bool) -> bool:
        """Fit a track to this picture, and tell whether its face is still there."""
        fitted = None if track.mesh.profile else self._fit(picture, track.window)
        if not (found := fitted or self._detected(picture, track.window, -math.inf)):
            return False
        moved, earlier, rgb = _misfit(track.window, found[1]) > STILL, track.look, track.mesh.rgb
        track.mesh, track.window, track.step = *found, 0.0
        if not (moved or wary):
            return True
        track.look = signature(track.mesh.rgb)
        track.step = distance(track.look, earlier)
        if track.step >= SURE and same_features(rgb, track.mesh.rgb):
            track.step = 0.0  # only the light or the backdrop changed
        # After a jerk or a cut the mesh can cling to half a face, so the detector is asked too.
        jolted = moved and (track.step > JOLT or track.mesh.presence < DOUBTFUL_PRESENCE)
        if fitted and (jolted or track.step > LIKELY):
            face = self._nearest(picture, track.window)
            second = face and self._fit(picture, face.window)
            beaten = DOUBTFUL_PRESENCE if track.step > FAINT else math.inf  # a cut misleads it
            if second and second[0].presence > min(track.mesh.presence, beaten):
                (track.mesh, track.window), track.look = second, signature(second[0].rgb)
                track.step = distance(track.look, earlier)
        return True

    def _detected(self, picture: Picture, near: Window, min_logit: float) -> Fit | None:
        """Return the face that the detector finds at a place: a mesh, or else a profile."""
        if not (face := self._nearest(picture, near)):
            return None
        if (found := self._fit(picture, face.window)) or face.logit < min_logit:
            return found
        side = near.side + PROFILE_GROWS * (face.window.side - near.side)
        window = face.window._replace(side=side)
        mesh = profile_mesh(picture, face, window) if side >= MIN_SIDE_PX else None
        return (mesh, window) if mesh else None

    def _nearest(self, picture: Picture, place: Window) -> Detection | None:
        faces = self._near(picture, around(place))
        face = min(faces, key=lambda face: face.window.apart(place), default=None)
        return face if face and face.window.apart(place) <= 2 * SAME_FACE else None

    def _fit(self, picture: Picture, window: Window) -> Fit | None:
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

    def at(self, window: Window) -> FaceTrack | None:
        return next((track for track in self.all if track.window.apart(window) < SAME_FACE), None)


def around(face: Window) -> Window:
    return Window(face.x, face.y, face.side * HINT_ZOOM)


def tiles(picture: Picture, level: int) -> list[Window]:
    """Cover the picture with squares that overlap by at least a quarter.

    Level 0 is one square, level 1 has the picture's shorter side, and each further one halves that.
    """
    if not level:
        return [Window(picture.width / 2, picture.height / 2, max(picture.width, picture.height))]
    side = min(picture.width, picture.height) / 2 ** (level - 1)
    xs, ys = (
        np.linspace(side / 2, length - side / 2, math.ceil((length / side - 1) / 0.75) + 1).tolist()
        for length in (picture.width, picture.height)
    )
    return [Window(x, y, side) for y in ys for x in xs]


def _misfit(used: Window, right: Window) -> float:
    return max(right.apart(used), abs(right.side / used.side - 1))
