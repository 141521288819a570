import numpy as np
from scipy.stats import spearmanr

from analyzer.perception.eyes import Lids
from benchmarks.accuracy.face_eyes import eye_angles_and_targets
from tests.support.faces import clip, head, series, watch


def test_the_eyes_order_the_targets(data):
    angles, targets = eye_angles_and_targets()
    assert spearmanr(angles[:, 0], targets[:, 0]).statistic > 0.85
    assert spearmanr(angles[:, 1], targets[:, 1]).statistic > 0.85


def test_a_blink_is_counted_and_moves_nothing(data):
    images = clip("talking/studio_512.mp4", 8, (360, 360))
    # Each frame twice, so that some blinks fall on a frame in which the iris is measured.
    (faces,) = watch([image for image in images[20:] for _ in range(2)])
    closed = series(faces, "au45") > 0.6
    assert sum(face.blinks for face in faces) == 4
    assert 4 <= closed.sum() <= 12
    eye_pitch = series(faces, "eye_pitch_deg")
    assert closed[::5].any()
    assert np.isnan(eye_pitch[closed]).all()
    assert np.nanmax(np.abs(eye_pitch - np.nanmedian(eye_pitch))) < 6
    for name in ("yaw_deg", "pitch_deg"):
        assert np.abs(np.diff(series(faces, name)))[closed[1:]].max() < 4


def test_lids_that_stay_low_are_not_shut():
    lids = Lids()
    openings = [0.06] * 20 + [0.04] * 30  # someone looks down at their cards
    begun = [lids.update(i / 10, opening, 0j) for i, opening in enumerate(openings)]
    assert sum(begun) == 1
    assert not lids.shut


def test_a_jerk_of_the_head_is_no_blink(data):
    nods = [head(2, 0, tilt) for tilt in (30, -30, 30, -30) for _ in range(5)]
    (faces,) = watch(nods, sway=False)
    assert [face.blinks for face in faces] == [0, 0]


def test_what_cannot_be_measured_is_null(data):
    ((face,),) = watch([head(2, 60)] * 2)
    assert face.eye_yaw_deg == [None, None]
    assert face.blinks is None
