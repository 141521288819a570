"""Real sound, split into voices."""

import numpy as np
import pytest

from analyzer.setup.meeting import Meeting, Participant
from analyzer.sources.formats.transcripts import read_turns
from analyzer.sources.media.hearing import Ear, listen, who_spoke
from tests.support import cli
from tests.support.media import RATE, alone, observed, recording, speech, write
from tests.support.voices import activity, diarization_errors_s, reference

pytestmark = pytest.mark.usefixtures("data")


def flac(path, sound, **settings):
    return str(write(path, codec=None, sound=sound, sound_codec="flac", **settings))


def test_a_sound_file_alone_gives_its_turns(data, tmp_path):
    cli("export", data / "speech/trn06.flac", "--format", "rttm", "--out", tmp_path / "out")
    said = activity(read_turns(tmp_path / "out/turns.rttm"), 31)
    speech_s, *errors_s = diarization_errors_s(activity(reference(data, "trn06"), 31), said)
    assert sum(errors_s) / speech_s < 0.25
    assert said.sum(axis=0).max() == 2


def test_a_voice_keeps_its_number_when_it_returns_after_the_window(tmp_path):
    man, woman = recording("trn03")[2 * RATE :], recording("trn06")[14 * RATE :]
    sound = np.concatenate([man[: 6 * RATE], woman[: 14 * RATE], man[20 * RATE : 26 * RATE]])
    speaking = who_spoke(listen(flac(tmp_path / "a.flac", sound)), (), 0)
    assert speaking.shape == (26, 2)
    turns = [speaking[start:end].mean(axis=0) for start, end in ((0, 6), (6, 20), (20, 26))]
    right = np.eye(2, dtype=bool)[[0, 1, 0]]
    assert np.array(turns)[right].min() > 0.75  # they pause, too
    assert np.array(turns)[~right].max() < 0.05


def test_live_sound_gives_both_voices_in_the_second_in_which_they_speak():
    ear, sound, counts = Ear(None, split=True, live=True), recording("trn09"), []
    for second in range(5):
        ear.hear(100 + second, sound[second * RATE :][:RATE, None])
        counts.append(len(ear.voice(100 + second, with_mfcc=False).voices))
    assert counts[2:] == [2, 2, 2]


def test_only_a_sound_that_several_faces_share_is_split(tmp_path):
    video = str(write(tmp_path / "a.mp4", 2, sound=recording()[2 * RATE : 4 * RATE]))
    people = [Participant(id="P1"), Participant(id="P2")]
    shared = observed(Meeting(id="m", video=video, layout="call", participants=people))["P1"]
    assert [list(event.voice.voices) for event in shared[:2]] == [[1], [1]]
    assert [event.voice.voices for event in observed(alone(video))["P1"][:2]] == [None, None]


def test_a_mute_track_is_no_sound(tmp_path):
    assert listen(flac(tmp_path / "a.flac", np.zeros(3 * RATE, "f4"))) is None


def test_channels_of_opposite_phase_do_not_cancel(tmp_path):
    sound = recording()[2 * RATE : 5 * RATE]
    plain, opposed = (
        observed(alone(audio=flac(tmp_path / "a.flac", np.c_[sound, s * sound], layout="stereo")))
        for s in (1, -1)
    )
    assert speech(opposed["P1"]) == [True] * 3
    for one, other in zip(plain["P1"], opposed["P1"], strict=True):
        assert one.voice.level_db == pytest.approx(other.voice.level_db, abs=0.2)
