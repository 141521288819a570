import numpy as np
import pytest

from analyzer.capture.feeds import prepare
from analyzer.meeting import Meeting, Participant
from bridge.errors import UserError
from tests.support.media import RATE, recording, write

pytestmark = pytest.mark.usefixtures("data")


def table(folder, *sounds):
    people = []
    for index, sound in enumerate(sounds):
        path = write(folder / f"{index}.wav", codec=None, sound=sound, sound_codec="pcm_s16le")
        people.append(Participant(id=f"P{index}", audio=str(path)))
    return Meeting(id="test", participants=people, align=True)


def test_recordings_are_placed_by_the_sound_that_they_share(tmp_path):
    """Each microphone favours one of two talkers, and the last overlaps only the second."""
    rng = np.random.default_rng(0)
    talkers = [np.concatenate([recording(f"trn0{n}") for n in pair]) for pair in ((0, 4), (8, 7))]

    def heard(own, start_s, end_s, gain):
        mix = talkers[own] + 0.3 * talkers[1 - own] + rng.normal(0, 3e-4, len(talkers[0]))
        return (gain * mix[round(start_s * RATE) : end_s * RATE]).astype(np.float32)

    sounds = heard(0, 3.337, 25, 1), heard(1, 0, 55, 0.1), heard(0, 31.5, 60, 2)
    placed = prepare(table(tmp_path, *sounds))
    offsets_s = [person.audio_offset_s for person in placed.participants]
    assert offsets_s == pytest.approx([3.337, 0, 31.5], abs=0.015)
    assert prepare(placed) == placed


def test_recordings_of_different_meetings_are_refused(tmp_path):
    with pytest.raises(UserError, match=r"1\.wav: .* share no sound with .*0\.wav"):
        prepare(table(tmp_path, recording("trn00"), recording("trn08")))
