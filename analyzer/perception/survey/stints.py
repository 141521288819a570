"""Follow every face, and cut each track into stints: stretches that surely show one person."""

import itertools
import math
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from analyzer.common.arrays import Floats
from analyzer.perception.mesh import open_landmarker
from analyzer.perception.motion import STIR_S, Motion, same_features
from analyzer.perception.network import Singles
from analyzer.perception.picture import Picture, Pixels, Window
from analyzer.perception.prints import SAME_PERSON, SAME_VIEW, colour_print, unlikeness
from analyzer.perception.readings import FaceReader
from analyzer.perception.signature import FAINT, SURE, distance
from analyzer.perception.survey.lookout import Lookout
from analyzer.perception.survey.seams import in_tiles
from analyzer.perception.tracks import FaceTrack, Tracks
from analyzer.setup.meeting import Tracker

VIEWS = 8  # prints kept of a stint, evenly spread
FIRST_VIEWS_S = 0.25  # apart
FADE_S = 1.0  # a cross-fade changes the person without a jump
SEAMS_EVERY_S = 5.0


@dataclass(eq=False, slots=True)
class Stint:
    number: int
    start_s: float
    first: Window
    end_s: float
    last: Window
    portrait: tuple[float, float, Window]  # the clearest view's merit, time and place
    moved_s: float | None = None  # when the face last moved
    lively: bool = False
    views: list[Singles] = field(default_factory=list)

    @property
    def measured_until_s(self) -> float | None:
        """Leave out a photograph, and a picture after it froze. A glimpse had no time to move."""
        if self.moved_s is None:
            return self.end_s if self.end_s - self.start_s < STIR_S else None
        return self.moved_s + 1


class SurveyedSecond(NamedTuple):
    frames: int
    rows: dict[int, Floats]  # the readings of each stint, by its number
    ended: list[Stint]
    tiled: bool | None  # whether seams part the faces; None if that was not looked at


class _Follower:
    """A stint in the making."""

    def __init__(self, stint: Stint, track: FaceTrack, reader: FaceReader) -> None:
        self.stint, self.track, self.reader = stint, track, reader
        self._recent: deque[tuple[float, Singles, Pixels]] = deque()
        self._viewed_s, self._every_s = -math.inf, FIRST_VIEWS_S
        self._last: tuple[Picture, Window]

    def continues(self, picture: Picture) -> bool:
        """Tell whether the track still surely shows the same person."""
        track, (_, earlier, rgb) = self.track, self._recent[0]
        if track.step < SURE and (
            distance(earlier, track.look) < FAINT or same_features(rgb, track.mesh.rgb)
        ):
            return True
        views = np.array([*self.stint.views, colour_print(*self._last)])
        limit = SAME_PERSON if track.mesh.profile else SAME_VIEW  # a profile's window jitters
        return unlikeness(colour_print(picture, track.window)[None], views) < limit

    def add(self, picture: Picture, time_s: float) -> None:
        stint, track = self.stint, self.track
        self.reader.add(picture, track.mesh, time_s)
        stint.end_s, stint.last, stint.lively = time_s, track.window, track.motion.lively
        stint.moved_s, self._last = track.motion.moved_s, (picture, track.window)
        self._recent.append((time_s, track.look, track.mesh.rgb))
        while self._recent[0][0] < time_s - FADE_S:
            self._recent.popleft()
        if time_s - self._viewed_s >= self._every_s:
            self._viewed_s = time_s
            if len(stint.views) == VIEWS:
                del stint.views[1::2]
                self._every_s *= 2
            stint.views.append(colour_print(picture, track.window))
            stint.portrait = max(stint.portrait, (track.mesh.presence, time_s, track.window))


class Surveyor:
    """Stints are numbered `first`, `first + step` and so on, so that several can share a video."""

    def __init__(self, tracker: Tracker, first: int = 0, step: int = 1) -> None:
        self._landmarker = open_landmarker(tracker)
        self._tracks = Tracks(self._landmarker)
        self._numbers = itertools.count(first, step)
        self._lookout: Lookout | None = None
        self._size = 0.0, 0.0
        self._following: dict[FaceTrack, _Follower] = {}
        self._ended: list[_Follower] = []
        self._frames = 0
        self._tiled: bool | None = None
        self._seams_s = -math.inf

    def see(self, picture: Picture, time_s: float) -> None:
        tracks = self._tracks
        if self._lookout is None or self._size != (picture.width, picture.height):
            self._lookout, self._size = Lookout(tracks, picture), (picture.width, picture.height)
            tracks.all.clear()
        tracks.follow(picture, time_s, wary=True)
        alive = tracks.alive
        for track, follower in list(self._following.items()):
            if track not in alive:
                self._ended.append(self._following.pop(track))
                self._lookout.lose(follower.stint.last, time_s)
            elif not follower.continues(picture):
                self._ended.append(self._following.pop(track))
                track.motion = Motion(picture, track.window, time_s)  # it may be a photograph now
        self._lookout.search(picture, time_s)

        for track in tracks.alive:
            if track not in self._following:
                now = time_s, track.window
                stint = Stint(next(self._numbers), *now, *now, portrait=(-math.inf, *now))
                self._following[track] = _Follower(stint, track, FaceReader(self._landmarker))
            self._following[track].add(picture, time_s)
        self._frames += 1
        faces = [track.window for track in self._following if track.motion.moved_s is not None]
        if len(faces) > 1 and time_s - self._seams_s >= SEAMS_EVERY_S:
            self._tiled, self._seams_s = in_tiles(picture, faces), time_s

    def take(self, second: int, *, last: bool = False) -> SurveyedSecond:
        """Return what a second showed. The `last` one ends every stint."""
        followers = [*self._ended, *self._following.values()]
        taken = SurveyedSecond(
            self._frames,
            {follower.stint.number: follower.reader.take(second) for follower in followers},
            [follower.stint for follower in (followers if last else self._ended)],
            self._tiled,
        )
        self._frames, self._ended, self._tiled = 0, [], None
        return taken

    def close(self) -> None:
        self._landmarker.close()
