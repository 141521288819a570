import numpy as np
import pytest

from analyzer.perception.voice import RATE, VoiceMeter
from tests.support.media import recording, turns


def measured(sound, **options):
    meter = VoiceMeter()
    return [meter.measure(second, **options) for second in sound.reshape(-1, RATE)]


@pytest.mark.parametrize(("gain_db", "least"), [(0, 0.85), (-25, 0.83)])
def test_labelled_speech_is_found_even_on_a_quiet_microphone(data, gain_db, least):
    rows = [line.split() for line in (data / "speech" / "turns.rttm").read_text().splitlines()]
    spoken, found = np.zeros((10, 300), bool), []
    for row in rows:
        start_s, length_s = float(row[3]), float(row[4])
        spoken[int(row[1][-1]), round(start_s * 10) : round((start_s + length_s) * 10)] = True
    for index in range(10):
        sound = recording(f"trn0{index}")[: 30 * RATE] * 10 ** (gain_db / 20)
        voices = measured(np.round(sound * 32768) / 32768)
        found.append(np.ravel([voice.probability for voice in voices]) >= 0.5)
    found = np.array(found)
    accuracy = (found[spoken].mean() + (~found[~spoken]).mean()) / 2
    print(f"balanced accuracy at {gain_db} dB: {accuracy:.3f}")
    assert accuracy >= least


def test_levels_are_true_and_in_their_own_tenth():
    sound = np.full(RATE, 0.2, np.float32)  # a DC offset is no sound
    sound[4800:6400] += 0.01 * np.sin(np.arange(1600) * np.pi / 8)
    (voice,) = measured(sound)
    assert voice.level_db == pytest.approx([-100] * 3 + [-43] + [-100] * 6, abs=0.1)
    assert max(voice.probability) < 0.5


def test_a_missing_tail_is_not_silence_and_a_missing_second_is_unknown(data):
    sound = np.tile(turns(2)[RATE:], 2)
    sound[13_000:27_000] = np.nan
    cut, unheard = measured(sound)
    assert cut.level_db[-2:] == [cut.level_db[-3]] * 2
    assert min(cut.probability[-2:]) > 0.5
    assert unheard is None


def test_mfccs_describe_speech_and_are_sent_only_on_request(data):
    assert [voice.mfcc for voice in measured(turns(2))] == [None, None]
    hiss, spoken = measured(turns(2), with_mfcc=True)
    assert hiss.mfcc is None
    assert np.shape(spoken.mfcc) == (5, 13)
    louder = measured(turns(2) * 2, with_mfcc=True)[1]
    change = np.mean(louder.mfcc, axis=0) - np.mean(spoken.mfcc, axis=0)
    assert change == pytest.approx([np.log(4)] + [0] * 12, abs=0.02)  # only the energy moves
