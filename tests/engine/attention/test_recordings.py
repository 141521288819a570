"""Looks and speech from real faces and voices."""

import numpy as np
import pytest

from analyzer.analysis import offline
from analyzer.sources.opening import open_source
from tests.support.calls import SILENT, TALKING, speaker_hits
from tests.support.tables import checked


def test_a_composed_table(composed_table, composed_scores):
    found = checked(composed_table / "truth.json", composed_scores)
    assert min(found["look_accuracy"], found["look_accuracy_people"]) >= 0.9
    assert found["speaker_f1"] >= 0.97


@pytest.mark.parametrize("seed", [0, 1])
def test_lips_name_the_speaker_of_a_calls_one_sound_track(data, tmp_path, seed):
    hits = speaker_hits(tmp_path, TALKING[seed], SILENT, seed, seconds=10)
    assert len(hits) >= 4
    assert np.mean(hits) >= 0.9


@pytest.mark.parametrize("name", ["two_profiles.avi", "three_standing.mp4"])
def test_the_first_two_people_of_a_real_scene_look_at_each_other(data, name):
    seconds = offline.seconds(open_source([data / "wild" / name]))
    likeliest = np.array([second.looks.argmax(axis=1) for second in seconds])
    assert likeliest[:2, :2].tolist() == [[1, 0], [1, 0]]
    assert (likeliest[:, 2:] == likeliest.shape[1] + 1).all()  # a third person looks away
