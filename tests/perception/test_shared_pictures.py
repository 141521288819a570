"""Galleries and rooms: each person keeps their own face, or has none."""

import cv2
import numpy as np
import pytest

from analyzer.perception.contact import faces_in, first_faces
from tests.support.faces import (
    clip,
    frames,
    gallery,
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
    assert (counts >= 13).all()


def test_speaker_view_and_screen_sharing_never_swap():
    counts = followed((15, IN_ORDER), (8, [2]), (8, [None]), (15, [1, 0, 3, 2]))
    assert counts[2, 1] > 0
    assert (counts[:, 3] >= 8).all()


def test_a_stranger_in_someones_tile_is_not_them():
    counts = followed((10, IN_ORDER), (60, [0, 4, None, None]), (10, IN_ORDER))
    assert (counts[:, 2] >= 5).all()


@pytest.mark.parametrize("regions", [None, QUARTERS])
def test_a_call_that_begins_in_speaker_view_names_nobody_until_the_gallery(regions):
    counts = followed((10, [2]), (12, IN_ORDER), regions=regions)
    assert not counts[:, 0].any()
    assert (counts[:, 1] >= 5).all()


def test_regions_name_those_present_and_wait_for_a_latecomer():
    counts = followed((10, [0, None, 2, 3]), (12, IN_ORDER), regions=QUARTERS)
    assert (counts[[0, 2, 3], 0] == 10).all()
    assert counts[1, 1] >= 5


def test_too_few_faces_for_reading_order_are_reported(caplog):
    people = watch(call((12, [0, None, 2, 3])), meeting_of(4), fps=1)
    assert not any(any(faces) for faces in people)
    assert "shows 3 of 4 people" in caplog.text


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
    pictures = [(picture(image), i) for i, image in enumerate(call((1, [None]), (1, IN_ORDER)))]
    sheet = first_faces(meeting_of(4), pictures)
    assert [face.time_s for face in sheet] == [1] * 4
    everyone = [face.region for face in faces_in(pictures[1][0])]
    np.testing.assert_allclose(everyone, [face.region for face in sheet], atol=0.03)
    backwards = meeting_of(regions=[face.region for face in sheet[::-1]])
    assert [tiles_of(faces)[0] for faces in watch(call((1, IN_ORDER)), backwards)] == [3, 2, 1, 0]
