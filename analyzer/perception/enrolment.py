"""Give each participant their first face: by region, by reading order, or as a camera's own."""

from analyzer.perception import places
from analyzer.perception.identity import Identities
from analyzer.perception.picture import Picture
from analyzer.perception.places import Region
from analyzer.perception.prints import SAME_PERSON
from analyzer.perception.signature import SURE
from analyzer.perception.tracks import FaceTrack

ABSENT_S = 2.0  # faces that are too few for this long are all that there are


def first_faces(
    regions: list[Region | None],
    identities: Identities,
    tracks: list[FaceTrack],
    picture: Picture,
    time_s: float,
) -> dict[int, FaceTrack]:
    """Return a face for those who have had none and can be told now, by their place in the list."""
    absent = [person for person in identities.known if not person.track]
    free = [
        track
        for track in identities.unclaimed(tracks)
        if all(person.memory.distance(track.look) > SURE for person in absent)
        and all(
            person.unlikeness(identities.view(track, picture)) > SAME_PERSON for person in absent
        )
    ]
    free.sort(key=lambda track: track.window.side, reverse=True)
    if regions == [None]:
        best = sorted(free, key=lambda track: places.prominence(track.window, picture))
        return {0: best[-1]} if best else {}
    if _rearranged(regions, identities, picture):
        return {}

    waiting = [index for index, person in enumerate(identities.people) if person is None]
    chosen: dict[int, FaceTrack] = {}
    for index, region in enumerate(regions):
        inside = [t for t in free if region and places.in_region(t.window, region, picture)]
        if inside and index in waiting:
            chosen[index] = inside[0]
            free.remove(inside[0])

    unplaced = [index for index in waiting if regions[index] is None]
    outside = {
        track.window: track
        for track in free
        if not any(region and places.in_region(track.window, region, picture) for region in regions)
    }
    if len(outside) >= len(unplaced):
        ordered = places.reading_order(list(outside)[: len(unplaced)], picture)
        chosen |= {index: outside[face] for index, face in zip(unplaced, ordered, strict=True)}
    elif outside and all(time_s - track.since_s >= ABSENT_S for track in outside.values()):
        # Somebody is not in view. In a gallery their tile shows who; elsewhere, the last listed.
        faces = places.reading_order(list(outside), picture)
        tiles = None if identities.fixed_seats else places.tiles_of(faces, len(regions), picture)
        if tiles and set(tiles) <= set(unplaced):
            chosen |= {index: outside[face] for index, face in zip(tiles, faces, strict=True)}
        elif identities.fixed_seats or len(tracks) > 1:  # one face may be a call's speaker view
            chosen |= {index: outside[face] for index, face in zip(unplaced, faces, strict=False)}

    # Most regions are empty while a call shows one speaker, whose face may lie in any of them.
    present = len(chosen) + len(identities.known) - len(absent)
    return chosen if identities.fixed_seats or 2 * present >= len(regions) else {}


def _rearranged(regions: list[Region | None], identities: Identities, picture: Picture) -> bool:
    """Tell whether a call has moved its tiles, so that regions no longer say who is who."""
    return not identities.fixed_seats and any(
        region and person and not places.in_region(person.home, region, picture)
        for region, person in zip(regions, identities.people, strict=True)
    )
