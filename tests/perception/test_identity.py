"""People who move about in front of one camera."""

import cv2
import numpy as np
import pytest

from analyzer.perception.detector import Detector
from tests.support.faces import clip, head, looped, meeting_of, series, times, watch

pytestmark = pytest.mark.usefixtures("data")

WIDTH, SIZE = 640, (150, 200)


def cast(kind):
    """Return two people's clips. Those from one studio look much alike."""
    if kind == "studio":
        return [[cv2.resize(head(person)[:, 70:286], SIZE)] for person in (4, 9)]
    return [clip(name, size=SIZE) for name in ("talking/glasses.mp4", "talking/dim.mp4")]


def stage(people, *paths):
    """Yield pictures with each person centred on their path's x, or absent at NaN.

    A later person passes in front of an earlier one.
    """
    for index, xs in enumerate(zip(*paths, strict=True)):
        canvas = np.full((360, WIDTH, 3), 150, np.uint8)
        for images, x in zip(people, xs, strict=False):
            if not np.isnan(x):
                canvas[80:280, round(x) - 75 : round(x) + 75] = looped(images, index)
        yield canvas


def path(*legs):
    """Join legs of (frames, x) or (frames, from x, to x)."""
    return np.concatenate([np.linspace(xs[0], xs[-1], count) for count, *xs in legs])


def on_path(faces, xs):
    """Return the frames with a face, and whether the face in each was where the person was."""
    seen = (times(faces) * 10).round().astype(int)
    return seen, abs((0.5 + series(faces, "x") / series(faces, "z")) * WIDTH - xs[seen]) < 45


@pytest.mark.parametrize("kind", ["clips", "studio"])
def test_two_faces_cross(kind):
    paths = path((15, 140), (25, 140, 500), (10, 500)), path((15, 500), (25, 500, 140), (10, 140))
    people = watch(stage(cast(kind), *paths), meeting_of(2, layout="room"))
    for faces, xs in zip(people, paths, strict=True):
        seen, right = on_path(faces, xs)
        assert right.all()
        assert set(range(42, 50)) <= set(seen)


@pytest.mark.parametrize("kind", ["clips", "studio"])
def test_someone_leaves_and_returns_to_another_seat(kind):
    paths = path((15, 100), (15, np.nan), (15, 540)), path((45, 320))
    people = watch(stage(cast(kind), *paths), meeting_of(2, layout="room"))
    for faces, xs in zip(people, paths, strict=True):
        seen, right = on_path(faces, xs)
        assert right.all()
        assert set(range(36, 45)) <= set(seen)


@pytest.mark.parametrize("kind", ["clips", "studio"])
def test_a_neighbour_in_view_is_not_taken_for_an_absent_owner(kind):
    owner = path((25, 300), (120, np.nan), (10, 300))
    neighbour = path((10, np.nan), (10, 560, 450), (135, 450))
    (faces,) = watch(stage(cast(kind), owner, neighbour))
    seen, right = on_path(faces, owner)
    assert right.all()
    assert {*range(25), *range(150, 155)} <= set(seen)


@pytest.mark.parametrize("kind", ["clips", "studio"])
def test_a_neighbour_who_passes_in_front_does_not_carry_the_track_off(kind):
    owner, neighbour = path((60, 320)), path((20, np.nan), (30, 560, 80), (10, 80))
    (faces,) = watch(stage(cast(kind), owner, neighbour))
    seen, right = on_path(faces, owner)
    # Half a second after the owner's face is uncovered at the latest, the search has found it.
    hiding = np.flatnonzero(abs(neighbour - owner) < 100)
    mistaken = range(hiding[0], hiding[-1] + 5) if kind == "studio" else ()
    assert set(seen[~right]) <= set(mistaken)
    assert {*range(hiding[0]), *range(hiding[-1] + 5, 60)} <= set(seen[right])


def test_the_cameras_own_person_is_the_one_in_front_of_it():
    (faces,) = watch(stage(cast("clips"), path((5, 540)), path((5, 300))))
    assert on_path(faces, path((5, 300)))[1].all()


def test_whoever_set_the_camera_up_gives_way():
    paths = path((5, 320), (35, np.nan)), path((40, 520))
    (faces,) = watch(stage(cast("clips"), *paths))
    assert series(faces[3:], "x").min() > 1


def test_a_bumped_camera_keeps_its_person():
    xs = path((15, 200), (10, 460))
    seen, right = on_path(watch(stage(cast("clips"), xs))[0], xs)
    assert right.all()
    assert len(seen) >= 24


def test_a_change_of_light_loses_nothing():
    images = list(stage(cast("clips"), path((40, 320))))
    images[20:] = [(image * [0.9, 0.6, 0.3]).astype(np.uint8) for image in images[20:]]
    assert len(times(watch(images)[0])) == 40


def test_a_change_of_resolution_loses_nothing():
    images = list(stage(cast("clips"), path((20, 200))))
    images[10:] = [cv2.resize(image, (1280, 720)) for image in images[10:]]
    ((before, after),) = watch(images)
    assert len(after.t_s) == 10
    assert after.z[0] == pytest.approx(before.z[-1], rel=0.05)


def test_detection_runs_only_while_the_face_is_lost_and_then_seldom(monkeypatch):
    now, detected = [0], []
    detect = Detector.__call__
    monkeypatch.setattr(
        Detector, "__call__", lambda *args: detected.append(now[0]) or detect(*args)
    )

    def images():
        for now[0], image in enumerate(stage(cast("clips"), path((20, 320), (60, np.nan)))):
            yield image

    (faces,) = watch(images())
    assert [bool(face) for face in faces] == [True] * 2 + [False] * 6
    assert {index for index in detected if index < 20} == {0}
    assert len({index for index in detected if index >= 40}) <= 8
