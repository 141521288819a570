import numpy as np
import pytest

from analyzer.setup.meeting import Meeting, Participant
from analyzer.sources.media.align import align
from bridge.errors import UserError
from tests.support.media import RATE, recording, write

pytestmark = pytest.mark.usefixtures("data")


def table(folder, *sounds, **settings):
    people = []
    for index, sound in enumerate(sounds):
        path = write(folder / f"{index}.wav", codec=None, sound=sound, sound_codec="pcm_s16le")
        people.append(Participant(id=f"P{index}", audio=str(path)))
    return Meeting(id="test", participants=people, **settings)


def test_recordings_are_placed_by_the_sound_that_they_share(tmp_path):
    """Each microphone favours one of two talkers, and the last overlaps only the second."""
    rng = np.random.default_rng(0)
    talkers = [np.concatenate([recording(f"trn0{n}") for n in pair]) for pair in ((0, 4), (8, 7))]

    def heard(own, start_s, end_s, gain):
        mix = talkers[own] + 0.3 * talkers[1 - own] + rng.normal(0, 3e-4, len(talkers[0]))
        return (gain * mix[round(start_s * RATE) : end_s * RATE]).astype(np.float32)

    sounds = heard(0, 3.337, 25, 1), heard(1, 0, 55, 0.1), heard(0, 31.5, 60, 2)
    placed, (notice,) = align(table(tmp_path, *sounds))
    offsets_s = [person.audio_offset_s for person in placed.participants]
    assert offsets_s == pytest.approx([3.337, 0, 31.5], abs=0.015)
    assert "0.wav at 3.34 s" in notice
    assert align(placed) == (placed, [])


def test_recordings_of_different_meetings_are_refused_if_asked_for(tmp_path):
    with pytest.raises(UserError, match=r"1\.wav: .* share no sound with .*0\.wav"):
        align(table(tmp_path, recording("trn00"), recording("trn08"), align=True))


def knock(at_s):
    sound = np.random.default_rng(at_s).normal(0, 1e-4, 10 * RATE).astype("f4")
    sound[at_s * RATE :][:800] *= 1000
    return sound


@pytest.mark.parametrize(
    "sounds",
    [
        lambda: [recording(f"trn0{n}") for n in range(10)],
        lambda: [knock(2), knock(5)],
        lambda: [recording("trn00"), recording("trn00")[160:] / 2, np.zeros(RATE, "f4")],
    ],
    ids=["unrelated", "a knock each", "in step"],
)
def test_files_that_are_unrelated_or_in_step_stay_as_they_are(tmp_path, sounds):
    meeting = table(tmp_path, *sounds())
    placed, notices = align(meeting)
    assert (placed.participants, notices) == (meeting.participants, [])


def test_a_given_offset_wins_and_a_mute_file_is_named(tmp_path):
    meeting = table(tmp_path, recording(), recording()[3 * RATE :], np.zeros(RATE, "f4"))
    placed, notices = align(meeting)
    assert [person.audio_offset_s for person in placed.participants] == [0, 3, None]
    assert "2.wav" in notices[1]
    meeting.participants[1].offset_s = 1
    assert align(meeting) == (meeting, [])


@pytest.mark.parametrize("own", [0, 1])
def test_videos_that_hold_one_and_the_same_sound_share_it(tmp_path, own):
    sounds = [recording(), recording() / 2 + own * recording("trn09") / 4]
    paths = [write(tmp_path / f"{n}.mp4", 1, sound=s[: 8 * RATE]) for n, s in enumerate(sounds)]
    people = [Participant(id=path.stem, video=str(path)) for path in paths]
    seats = align(Meeting(id="m", participants=people))[0].roster().participants
    assert {seat.microphone for seat in seats} == {"own" if own else "shared"}
