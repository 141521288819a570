"""A guided calibration across a restart, on simulated heads."""

import os
import time

import numpy as np
import pytest

from analyzer.engine.attention.table import TableAttention
from analyzer.live import calibration
from analyzer.live.calibration import KeptAttention, stored_calibrations
from analyzer.setup.meeting import Meeting, Participant
from analyzer.sources.opening import Source
from tests.support.gazes import Sitter, conversation, guided, judged, simulated_events

ASKEW = [Sitter(offset_deg=offset, level_deg=25) for offset in (28, -28) * 2]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(calibration, "cache_dir", lambda: tmp_path)


def source(tmp_path, cameras=range(4)):
    people = [Participant(id=f"P{i + 1}", video=f"camera:{c}") for i, c in enumerate(cameras)]
    meeting = Meeting(id="m", participants=people)
    return Source(meeting, meeting.roster(), [], [], [tmp_path / "meeting.toml"])


def talk(attention, seconds, sitters=ASKEW):
    rng = np.random.default_rng(1)
    targets, speaking = conversation(4, seconds, rng)
    found = [attention.read(s) for s in simulated_events(targets, speaking, rng, sitters=sitters)]
    looks = np.array([reading.looks for reading in found])
    return looks, judged(looks, targets), found[0].calibration


@pytest.fixture
def calibrated(tmp_path):
    attention, (targets, prompts) = KeptAttention(source(tmp_path)), guided(4)
    events = simulated_events(targets, targets > 9, np.random.default_rng(0), sitters=ASKEW)
    for second in zip(events, prompts, strict=True):
        attention.read(*second)
    ((path, _),) = stored_calibrations()
    return path


def test_a_restart_keeps_it_and_the_roster_alone_repeats_the_looks(calibrated, tmp_path):
    again = source(tmp_path)
    looks, right, first = talk(KeptAttention(again), 10)
    assert first.min() > 0.7
    assert np.nanmean(right) > 0.9
    np.testing.assert_equal(talk(TableAttention(again.roster), 10)[0], looks)
    assert calibrated.stat().st_mode & 0o077 == 0


def test_a_camera_that_was_moved_meanwhile_is_found_again(calibrated, tmp_path):
    _, right, _ = talk(KeptAttention(source(tmp_path)), 60, [Sitter(level_deg=5)] * 4)
    assert np.nanmean(right[30:]) > 0.9


def test_someone_with_another_camera_starts_afresh(calibrated, tmp_path):
    KeptAttention(changed := source(tmp_path, [0, 1, 7, 3]))
    assert [bool(s.calibration) for s in changed.roster.participants] == [True, True, False, True]


@pytest.mark.parametrize("fault", ["old", "damaged"])
def test_a_file_that_no_longer_holds_is_deleted(calibrated, tmp_path, fault):
    if fault == "old":
        os.utime(calibrated, (0, time.time() - 24 * 3600))
    else:
        calibrated.write_text("{")
    KeptAttention(again := source(tmp_path))
    assert not any(seat.calibration for seat in again.roster.participants)
    assert not calibrated.exists()


def test_nothing_is_stored_unless_the_host_calibrates(tmp_path):
    talk(KeptAttention(source(tmp_path)), 70)
    assert not list(stored_calibrations())
