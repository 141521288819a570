"""Microphones that deliver a room's sound at different times, from simulated levels."""

import numpy as np
import pytest

from analyzer.engine.attention.delays import Delays
from tests.engine.attention.test_speech import f1, mouths, speaking_of, turns, voices


def delayed(sounds, slots):
    """Return [second, n, 2, slots], with each microphone so many slots late."""
    tracks = np.array([[(v.probability, v.level_db) for v in second] for second in sounds])
    for seat, late in enumerate(slots):
        track = np.roll(np.hstack(tracks[:, seat]), late, axis=1)
        tracks[:, seat] = np.hsplit(track, len(tracks))
    return tracks


@pytest.mark.parametrize("slots", [(0, 3), (2, 0, 1, 3), (0, 0, 4, 1, 2, 0, 3, 3)])
def test_the_speaker_is_found_though_some_microphones_are_late(slots):
    rng, n = np.random.default_rng(3), len(slots)
    truth = turns(n, 160, rng, overlap=0.1)
    sounds = voices(mouths(truth, rng), -10 * (1 - np.eye(n)), rng.uniform(-6, 6, n))
    for second, tracks in zip(sounds, delayed(sounds, slots).tolist(), strict=True):
        for voice, track in zip(second, tracks, strict=True):
            voice.probability, voice.level_db = track
    assert f1(speaking_of("o" * n, sounds, layout="table"), truth, since=60) >= 0.97


@pytest.mark.parametrize("seed", range(3))
def test_delays_of_part_of_a_slot_give_nobody_the_edges_of_anothers_words(seed):
    rng, n = np.random.default_rng(seed), 4
    truth = turns(n, 160, rng)
    syllables = 10 ** (rng.normal(-28, 8, (n, 160 * 8)) / 10) * (rng.random((n, 160 * 8)) > 0.2)
    power = (syllables * truth.T.repeat(8, axis=1)).repeat(10, axis=1)  # 80 steps a second
    ears = []
    for coupling_db, gain_db in zip(-10 * (1 - np.eye(n)), rng.uniform(-6, 6, n), strict=True):
        late = np.roll(power, rng.integers(16), axis=1).reshape(n, 160, 10, 8).mean(axis=3)
        ears.append([one for (one,) in voices(late.swapaxes(0, 1), [coupling_db], gain_db)])
    said = speaking_of("o" * n, list(zip(*ears, strict=True)), layout="table")
    assert f1(said, truth, since=60) >= 0.95


def test_a_new_delay_is_followed():
    rng, delays = np.random.default_rng(4), Delays(3)
    for slots in [(0, 9, 2), (3, 0, 0), (0, 0, 0)]:
        sounds = voices(mouths(turns(3, 40, rng), rng), -10 * (1 - np.eye(3)))
        found = [delays.in_step(sound, learn=True) for sound in delayed(sounds, slots)]
        assert np.array_equal(found[-5:], delayed(sounds, [max(slots)] * 3)[-5:])


@pytest.mark.parametrize("seed", range(5))
def test_microphones_with_no_sound_in_common_are_left_alone(seed):
    rng, delays = np.random.default_rng(seed), Delays(6)
    sounds = voices(mouths(turns(6, 200, rng, overlap=0.5), rng), -80 * (1 - np.eye(6)))
    for sound in delayed(sounds, [0] * 6):
        assert np.array_equal(delays.in_step(sound, learn=True), sound)
