"""Faces for a contact sheet, so that a user can check who is who in a shared picture."""

from typing import NamedTuple

from analyzer.perception import places
from analyzer.perception.mesh import LiteRtLandmarker
from analyzer.perception.picture import Picture, Pixels
from analyzer.perception.tracks import DEEPEST, Tracks


class Sighting(NamedTuple):
    region: places.Region
    rgb: Pixels  # [192, 192, 3]


def faces_in(picture: Picture, depth: int = DEEPEST) -> list[Sighting]:
    """Return every face in one picture, in reading order."""
    tracks = Tracks(LiteRtLandmarker())
    list(tracks.search(picture, 0.0, [], depth))
    at = {track.window: track for track in tracks.all}
    faces = places.reading_order(list(at), picture)
    return [Sighting(places.region_around(face, picture), at[face].mesh.rgb) for face in faces]
