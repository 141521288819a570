"""Photographs and frozen pictures are not measured; people who sit still and profiles are."""

import cv2
import numpy as np
import pytest

from analyzer.perception.survey.people import find_people
from tests.support import DATA
from tests.support.faces import clip, frames, head, meeting_of, series, surveyed, watch

pytestmark = pytest.mark.usefixtures("data")

CASES = DATA.parent / "cases"


def measured(faces):
    return [bool(face) for face in faces]


def test_a_poster_is_nobody_and_the_person_who_arrives_is_found():
    (faces,) = watch(frames(CASES / "poster.mp4", 6, fps=5), fps=5)
    assert measured(faces) == [False] * 4 + [True] * 2
    assert series(faces, "x").max() < 0  # the poster hangs on the right


def test_a_poster_is_nobody_in_a_noisy_flickering_picture():
    rng, poster = np.random.default_rng(0), clip("talking/webcam_720p.mp4")[0]
    images = (poster * rng.uniform(0.9, 1) + rng.normal(0, 3, poster.shape) for _ in range(30))
    (faces,) = watch((image.clip(0, 255).astype(np.uint8) for image in images), sway=False)
    assert not any(faces)


def test_a_frozen_picture_is_unknown_until_it_moves_again():
    images = clip("talking/glasses.mp4")
    (faces,) = watch(images[:5] + [images[5]] * 35 + images[6:16], sway=False)
    assert measured(faces) == [True] * 3 + [False, True]


def test_someone_who_sits_very_still_is_measured():
    (faces,) = watch(clip("silent/head_turns.avi", 6), sway=False)
    assert [len(face.t_s) for face in faces] == [10] * 6


def test_a_photograph_before_a_shaking_camera_is_nobody():
    person, photo = clip("talking/glasses.mp4", 4), clip("talking/dim.mp4")[0]

    def shaken(index):
        move = cv2.getRotationMatrix2D((320, 300), np.sin(index / 3), 1 + index / 800)
        return cv2.warpAffine(np.hstack([person[index], photo]), move, (640, 180))

    (found,) = find_people(surveyed(map(shaken, range(40)))[0], 4)
    assert found.portrait[1].x < 320


def test_faces_in_profile_are_kept_and_face_each_other():
    left, right = watch(frames(DATA / "wild/two_profiles.avi", 2), meeting_of(2, layout="room"))
    assert min(len(left[1].t_s), len(right[1].t_s)) == 10
    assert np.median(series(left, "yaw_deg")) < -60
    assert np.median(series(right, "yaw_deg")) > 45
    assert left[1].lips == []  # they cannot be read, which is not the same as shut


@pytest.mark.parametrize("pan", [-90, 90])
def test_every_head_that_is_turned_side_on_reads_so(pan):
    for person in range(1, 10):
        ((face,),) = watch([head(person, pan)] * 3)
        assert face.yaw_deg[-1] * np.sign(pan) > 45, person
