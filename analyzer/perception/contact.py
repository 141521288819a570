"""Faces for a contact sheet, so that a user can check who is who in a shared picture."""

import contextlib
from collections.abc import Iterable
from typing import NamedTuple

from analyzer.meeting import Meeting
from analyzer.perception import places
from analyzer.perception.finder import Finder
from analyzer.perception.mesh import LiteRtLandmarker
from analyzer.perception.picture import Picture, Pixels
from analyzer.perception.tracks import DEEPEST, Track, Tracks


class Sighting(NamedTuple):
    region: places.Region
    rgb: Pixels  # [192, 192, 3]
    time_s: float


def first_faces(
    meeting: Meeting, pictures: Iterable[tuple[Picture, float]]
) -> list[Sighting | None]:
    """Return the face that a worker first gives each participant who has no video of their own.

    Pictures come with rising times, and are read only until everyone is found.
    """
    people = [person for person in meeting.participants if not (person.video or person.openface)]
    found: list[Sighting | None] = [None] * len(people)
    finder = Finder(meeting, people, shared=True)
    with contextlib.closing(finder.landmarker):
        for picture, time_s in pictures:
            for index, track in enumerate(finder.find(picture, time_s)):
                if track and not found[index]:
                    found[index] = _sighting(track, picture, time_s)
            if all(found):
                break
    return found


def faces_in(picture: Picture) -> list[Sighting]:
    """Return every face in one picture, in reading order."""
    tracks = Tracks(LiteRtLandmarker())
    list(tracks.search(picture, 0.0, [], DEEPEST))
    at = {track.window: track for track in tracks.all}
    return [_sighting(at[face], picture, 0.0) for face in places.reading_order(list(at), picture)]


def _sighting(track: Track, picture: Picture, time_s: float) -> Sighting:
    return Sighting(places.region_around(track.window, picture), track.mesh.rgb, time_s)
