import numpy as np
import pytest

from analyzer.perception.units import UNITS, Neutral
from tests.support.faces import clip, frames, head, series, watch


@pytest.mark.parametrize("actor", ["M030", "W009", "W011"])
def test_smile_separates_happy_from_neutral(data, actor):
    """Even in a clip that is happy from its first frame, and so shows no neutral face."""
    happy, neutral = (
        series(watch(frames(data / f"expressions/{actor}_{name}.mp4"))[0], "au12")
        for name in ("happy", "neutral")
    )
    assert happy.mean() > neutral.mean() + 0.1
    assert np.median(happy) > np.quantile(neutral, 0.9)


def test_turning_the_head_is_no_expression(data):
    poses = [(0, 0)] * 5 + [(pan, tilt) for pan in (-45, -15, 15, 45) for tilt in (-30, 0, 30)]
    people = [watch([head(p, *pose) for pose in poses for _ in range(2)])[0] for p in range(1, 10)]
    for unit in ("au12", "au25", "au26"):
        assert np.mean([series(faces, unit).mean() for faces in people]) < 0.12, unit


def test_a_lowered_head_is_no_smile(data):
    for person in range(1, 10):
        poses = [(0, 0)] * 10 + [(pan, -30) for pan in (0, 15) for _ in range(5)]
        (faces,) = watch([head(person, *pose) for pose in poses])
        assert np.median(faces[1].units["au12"]) < 0.1, person


def test_lips_move_in_speech_and_not_in_silence(data):
    talking, silent = (
        series(watch(clip(name))[0], "lips")
        for name in ("talking/webcam_720p.mp4", "silent/head_turns.avi")
    )
    assert talking.std() > 4 * silent.std()


def test_each_person_has_their_own_neutral():
    neutral, brow = Neutral(), list(UNITS).index("inner_brows_up")
    high_browed = np.zeros((10, len(UNITS)))
    high_browed[:, brow] = 0.03
    for _ in range(5):
        assert not neutral.intensities(high_browed).any()
    high_browed[:, brow] += UNITS["inner_brows_up"].full / 2
    assert neutral.intensities(high_browed)[:, brow] == pytest.approx(0.5)
