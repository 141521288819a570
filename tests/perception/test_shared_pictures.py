"""Galleries and rooms: each person keeps their own face, or has none."""

import cv2
import numpy as np
import pytest

from analyzer.perception.contact import faces_in
from tests.support.faces import (
    clip,
    frames,
    gallery,
    head,
    looped,
    meeting_of,
    picture,
    series,
    tiles_of,
    times,
    watch,
)

pytestmark = pytest.mark.usefixtures("data")

PEOPLE = "talking/webcam_720p.mp4", "talking/glasses.mp4", "talking/dim.mp4", "talking/backlit.mp4"
STRANGER = "silent/head_turns.avi"
QUARTERS = [(0, 0, 0.5, 0.5), (0.5, 0, 0.5, 0.5), (0, 0.5, 0.5, 0.5), (0.5, 0.5, 0.5, 0.5)]
IN_ORDER = [0, 1, 2, 3]
SEARCH_FRAMES = 5  # someone who has been missing for a while is looked for twice a second


def call(*scenes):
    """Yield a call's pictures. A scene is a count of frames and who is in each tile."""
    clips = [clip(name) for name in (*PEOPLE, STRANGER)]
    for index, seats in enumerate(seats for count, seats in scenes for _ in range(count)):
        images = [None if person is None else looped(clips[person], index) for person in seats]
        yield gallery(images, columns=min(len(seats), 2))


def followed(*scenes, **settings):
    """Check that nobody ever has another's tile; return each person's count of frames by scene."""
    people = watch(call(*scenes), meeting_of(4, layout="call", **settings))
    scene_of = np.repeat(range(len(scenes)), [count for count, _ in scenes])
    counts = np.zeros((len(people), len(scenes)), int)
    for person, faces in enumerate(people):
        for time_s, place in zip(times(faces), tiles_of(faces), strict=True):
            scene = scene_of[round(time_s * 10)]
            seats = scenes[scene][1]
            assert seats[place if len(seats) > 1 else 0] == person
            counts[person, scene] += 1
    return counts


@pytest.mark.parametrize(("name", "count"), [("four_at_table", 4), ("split_screen_two", 2)])
def test_a_group_is_tracked_throughout_in_reading_order(data, name, count):
    people = watch(frames(data / f"group/{name}.mp4"), meeting_of(count, layout="call"))
    assert all(all(faces) for faces in people)
    across = [series(faces, "x") / series(faces, "z") for faces in people]
    assert all(across[i].max() < across[i + 1].min() for i in range(count - 1))


@pytest.mark.parametrize("regions", [None, QUARTERS])
def test_people_are_followed_when_tiles_change_places(regions):
    counts = followed((15, IN_ORDER), (15, [3, 0, 1, 2]), regions=regions)
    assert (counts == 15).all()


def test_speaker_view_and_screen_sharing_never_swap():
    counts = followed((15, IN_ORDER), (8, [2]), (8, [None]), (15, [1, 0, 3, 2]))
    assert counts[:, :3].tolist() == [[15, 0, 0], [15, 0, 0], [15, 8, 0], [15, 0, 0]]
    assert (counts[:, 3] > 15 - SEARCH_FRAMES).all()


def test_a_stranger_in_someones_tile_is_not_them():
    counts = followed((10, IN_ORDER), (60, [0, 4, None, None]), (10, IN_ORDER))
    assert counts[:, :2].tolist() == [[10, 60], [10, 0], [10, 0], [10, 0]]
    assert (counts[:, 2] > 10 - SEARCH_FRAMES).all()


@pytest.mark.parametrize("layout", ["call", "room"])
def test_a_stranger_before_the_same_wall_is_not_them(layout):
    before, after = (gallery([head(1), head(person)], size=(640, 240)) for person in (2, 3))
    stays, leaves = watch([before] * 4 + [after] * 14, meeting_of(2, layout=layout), fps=2)
    assert all(stays)
    assert [bool(face) for face in leaves] == [True] * 2 + [False] * 7


def test_a_stranger_is_not_someone_whose_face_nearly_touches_the_next_tiles():
    first, below, stranger = (clip(f"talking/{n}.mp4") for n in ("glasses", "dim", "studio_512"))
    tiles = ([(first if i < 10 else stranger)[i], below[i]] for i in range(20))
    images = (gallery(pair, columns=1, size=(320, 280)) for pair in tiles)
    leaves, stays = watch(images, meeting_of(2, layout="call"))
    assert all(stays)
    assert [bool(face) for face in leaves] == [True, False]


@pytest.mark.parametrize(("person", "stranger"), [(1, 5), (7, 6), (9, 6)])
def test_a_look_alike_in_the_same_studio_is_not_them(person, stranger):
    before, after = (gallery([head(p), head(4)], size=(640, 240)) for p in (person, stranger))
    leaves, stays = watch([before] * 4 + [after] * 4, meeting_of(2, layout="call"), fps=2)
    assert all(stays)
    assert [bool(face) for face in leaves] == [True, True, False, False]


@pytest.mark.parametrize("regions", [None, QUARTERS])
def test_a_call_that_begins_in_speaker_view_names_nobody_until_the_gallery(regions):
    counts = followed((10, [2]), (12, IN_ORDER), regions=regions)
    assert not counts[:, 0].any()
    assert (counts[:, 1] > 12 - SEARCH_FRAMES).all()


def test_regions_name_those_present_and_wait_for_a_latecomer():
    counts = followed((10, [0, None, 2, 3]), (12, IN_ORDER), regions=QUARTERS)
    assert counts.tolist() == [[10, 12], [0, 12], [10, 12], [10, 12]]


@pytest.mark.parametrize(
    ("layout", "named"), [("call", [0, None, 2, 3]), ("room", [0, 2, 3, None])]
)
def test_someone_who_is_never_in_view_leaves_the_others_known(caplog, layout, named):
    """A gallery's empty tile shows who is missing. In a room it is the last one listed."""
    people = watch(call((12, [0, None, 2, 3])), meeting_of(4, layout=layout), fps=1)
    assert [set(tiles_of(faces)) for faces in people] == [{tile} - {None} for tile in named]
    assert f"P{named.index(None) + 1}: no face yet; the shared picture shows 3 of 4" in caplog.text


def test_look_alikes_keep_their_tiles_through_jumps_of_the_head():
    pans = np.repeat([0, 0, 30, -15, 15, -30], 10)
    images = (gallery([head(p, pan) for p in (1, 2, 3, 4)], size=(960, 540)) for pan in pans)
    people = watch(images, meeting_of(4, layout="call"))
    assert [tiles_of(faces).tolist() for faces in people] == [[tile] * 60 for tile in range(4)]


def test_a_cross_fade_ends_with_everyone_in_their_new_tile():
    pairs = zip(call((55, IN_ORDER)), call((55, [1, 0, 2, 3])), strict=True)
    fades = np.clip((np.arange(55) - 20) / 5, 0, 1)
    images = (cv2.addWeighted(a, 1 - f, b, f, 0) for (a, b), f in zip(pairs, fades, strict=True))
    people = watch(images, meeting_of(4, layout="call"))
    assert [set(tiles_of(faces[3:])) for faces in people] == [{1}, {0}, {2}, {3}]


def test_regions_of_a_mirrored_video_are_as_it_plays():
    meeting = meeting_of(regions=QUARTERS[:2], layout="call")
    left, right = watch(call((3, IN_ORDER)), meeting, mirrored=True)
    assert left[0].x[0] > 0 > right[0].x[0]  # x is after the mirror is undone


def test_a_contact_sheets_regions_find_the_same_faces():
    sheet = faces_in(picture(next(call((1, IN_ORDER)))))
    backwards = meeting_of(regions=[face.region for face in sheet[::-1]])
    assert [tiles_of(faces)[0] for faces in watch(call((2, IN_ORDER)), backwards)] == [3, 2, 1, 0]
