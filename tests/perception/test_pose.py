import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from analyzer.perception.pose import face_model, rigid_fit
from tests.support.faces import head, series, watch


def still(image, **options):
    return watch([image] * 2, **options)[0][0]


@given(st.floats(-70, 70), st.floats(-50, 50), st.floats(-1, 1), st.floats(20, 200))
def test_the_fit_recovers_any_pose_in_any_crop(yaw_deg, pitch_deg, crop_rad, width_px):
    mean = face_model().mean
    turn = Rotation.from_euler("xyz", [-np.radians(pitch_deg), np.radians(yaw_deg), -crop_rad])
    points = width_px * turn.apply(mean) + [90, 100, 5]
    pose = rigid_fit(points[None], np.array([crop_rad]), mean)
    found = np.degrees([pose.yaw_rad[0], pose.pitch_rad[0]])
    assert found == pytest.approx([yaw_deg, pitch_deg], abs=0.01)
    assert pose.width_px[0] == pytest.approx(width_px, rel=1e-3)
    assert pose.centre_px[0] == pytest.approx([90, 100, 5], abs=0.01)


def test_yaw_follows_real_heads(data):
    pans = [-60, -30, 0, 30, 60]
    yaws = np.array([[still(head(p, pan)).yaw_deg[-1] for pan in pans] for p in range(1, 10)])
    assert (np.diff(yaws) > 0).all()
    assert np.abs(yaws - pans).mean() < 7


def test_down_reads_as_down(data):
    """One of these people lowers only their eyes."""
    for person in range(1, 10):
        (faces,) = watch([head(person, tilt=tilt) for tilt in (0, -30) for _ in range(4)], fps=2)
        level, down = (face.pitch_deg[-1] + face.eye_pitch_deg[-1] for face in faces[1::2])
        assert down < level - 8, person


def test_angles_are_right_in_the_first_frame_after_a_jerk(data):
    pans = [-60, 45, -45, 60, 0, -60, 60]
    for person in (1, 5, 8):
        (faces,) = watch([head(person, pan) for pan in pans])
        assert np.abs(series(faces, "yaw_deg") - pans).max() < 25


def test_a_lean_is_roll_and_nothing_else(data):
    upright = head(4)
    toward_their_right = cv2.getRotationMatrix2D((180, 150), 20, 1)
    leaning = cv2.warpAffine(upright, toward_their_right, (384, 288))
    before, after = still(upright), still(leaning)
    assert after.roll_deg[-1] - before.roll_deg[-1] == pytest.approx(20, abs=2)
    assert after.yaw_deg[-1] == pytest.approx(before.yaw_deg[-1], abs=3)


def test_position_follows_the_head(data):
    before = still(head(4))
    after = still(np.roll(head(4), (-20, 60), axis=(0, 1)))
    face_px = 384 / before.z[-1]
    assert 90 < face_px < 130
    assert (after.x[-1] - before.x[-1]) * face_px == pytest.approx(60, abs=4)
    assert (after.y[-1] - before.y[-1]) * face_px == pytest.approx(20, abs=4)


def test_a_declared_mirror_gives_what_the_plain_picture_does(data):
    images = [head(3, pan) for pan in (-30, 15, 45) for _ in range(5)]
    (plain,) = watch(images)
    (mirrored,) = watch([image[:, ::-1] for image in images], mirrored=True)
    for name, slack in {"yaw_deg": 2, "roll_deg": 2, "eye_yaw_deg": 5, "x": 0.03}.items():
        np.testing.assert_allclose(series(mirrored, name), series(plain, name), atol=slack)
