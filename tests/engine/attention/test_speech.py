"""Speech from simulated levels and lips. test_recordings.py has real ones."""

import numpy as np
import pytest

from analyzer.engine.attention.speech import SpeechReader
from bridge.messages import Event, Face, Roster, Seat, Voice
from tests.support.gazes import readings

MUTED = Voice(probability=[0.0] * 10, level_db=[-100.0] * 10)


@pytest.fixture
def rng():
    return np.random.default_rng(5)


def turns(n, seconds, rng, overlap=0.0):
    """Return [second, n] who speaks: turns of 4 s, some of them silent or shared."""
    speaking = rng.integers(n + 1, size=(seconds // 4, 1)) == np.arange(n)
    speaking |= rng.integers(n / overlap if overlap else 1, size=(seconds // 4, 1)) == (
        np.arange(n) if overlap else -1
    )
    return speaking.repeat(4, axis=0)


def mouths(speaking, rng):
    """Return [second, n, slots] the power of each voice."""
    return speaking[..., None] * 10 ** (rng.normal(-25, 4, (*speaking.shape, 10)) / 10)


def voices(power, coupling_db, gain_db=0.0, noise_db=-65.0):
    """Return a Voice for each second and microphone; `coupling_db` is [microphone, mouth]."""
    heard = 10 ** (np.asarray(coupling_db) / 10) @ power
    noise = 10 ** (np.reshape(noise_db, (-1, 1)) / 10)
    level_db = 10 * np.log10(heard + noise) + np.reshape(gain_db, (-1, 1))
    return [
        [Voice(probability=p, level_db=db) for p, db in zip(*second, strict=True)]
        for second in zip((1.0 * (heard > 3 * noise)).tolist(), level_db.tolist(), strict=True)
    ]


def lips(power, rng):
    """Return a Face for each second and person, whose lips open with their voice."""
    gaps = np.sqrt(power) / 2 + rng.normal(0.005, 0.0005, power.shape)
    level = [0.0] * 10
    times = [slot / 10 for slot in range(10)]
    return [
        [Face(t_s=times, yaw_deg=level, pitch_deg=level, lips=gap) for gap in second]
        for second in gaps.tolist()
    ]


def speaking_of(microphones, sounds=None, faces=None, layout="call"):
    """`microphones` has a letter a person: o for their own, s for shared."""
    kinds = [{"o": "own", "s": "shared"}[letter] for letter in microphones]
    seats = [Seat(id=f"P{i}", microphone=kind) for i, kind in enumerate(kinds)]
    nothing = [[None] * len(seats)] * len(sounds or faces)
    events = [
        [
            Event(participant="P", second=0, frames=10, voice=v, face=f)
            for v, f in zip(*second, strict=True)
        ]
        for second in zip(sounds or nothing, faces or nothing, strict=True)
    ]
    return readings(Roster(meeting="m", participants=seats, layout=layout), events).speaking


def f1(said, truth, since=30):
    said, truth = said[since:] >= 0.5, truth[since:]
    return 2 * (said & truth).sum() / (said.sum() + truth.sum())


@pytest.mark.parametrize("n", [2, 3, 8])
@pytest.mark.parametrize(("leak_db", "least"), [(-40, 0.97), (-10, 0.97), (-4, 0.9)])
def test_cross_talk_unequal_gains_and_overlap(n, leak_db, least, rng):
    truth = turns(n, 200, rng, overlap=0.15)
    sounds = voices(mouths(truth, rng), leak_db * (1 - np.eye(n)), rng.uniform(-9, 9, n))
    assert f1(speaking_of("o" * n, sounds), truth, since=60) >= least


def test_neighbours_leak_more_and_noise_floors_mislead(rng):
    places = np.abs((np.arange(6) - np.arange(6)[:, None] + 3) % 6 - 3)
    truth = turns(6, 200, rng, overlap=0.1)
    coupling, noise = np.array([0, -6, -11, -13])[places], [-85, -55, -65, -65, -75, -60]
    sounds = voices(mouths(truth, rng), coupling, rng.uniform(-9, 9, 6), noise)
    assert f1(speaking_of("o" * 6, sounds), truth, since=60) > 0.95


def test_a_long_lecture_stays_the_lecturers(rng):
    truth = turns(4, 900, rng)
    truth[60:860] = [True, False, False, False]
    said = speaking_of("oooo", voices(mouths(truth, rng), -6 * (1 - np.eye(4)), [-6, 6, 0, 3]))
    assert f1(said, truth, since=800) > 0.98


def test_silence_is_exactly_zero_and_no_sound_is_unknown(rng):
    truth = turns(4, 60, rng)
    truth[:4] = False  # a first voice with no pause cannot be told from a louder microphone
    sounds = voices(mouths(truth, rng), -10 * (1 - np.eye(4)))
    said = speaking_of("oooooo", [[*second, MUTED, None] for second in sounds])
    assert np.array_equal(said[:, :4], truth)
    assert np.isnan(said[:, 4:]).all()


def test_speaking_is_the_share_of_the_second():
    chances = [[0.0] * 10, [0.0] * 6 + [0.9] * 4, [0.9, 0.1, 0.1, 0.9, 0.9] + [0.0] * 5, [0.0] * 10]
    sounds = [[Voice(probability=p, level_db=[-30.0] * 10)] for p in chances]
    assert speaking_of("o", sounds)[:, 0].tolist() == [0, 0.4, 0.5, 0]


def test_a_voice_from_outside_the_table_is_nobodys(rng):
    truth = turns(5, 160, rng)
    sounds = voices(mouths(truth, rng), -10 * (1 - np.eye(5))[:4], rng.uniform(-6, 6, 4))
    assert f1(speaking_of("oooo", sounds), truth[:, :4], since=60) > 0.97


def test_one_shared_sound_on_one_seats_events(rng):
    truth = turns(4, 120, rng)
    power = mouths(truth, rng)
    chewing = np.maximum(power, mouths(truth | (np.arange(4) == 0), rng) * ~truth[..., None])
    sounds = [[None, room, None, None] for (room,) in voices(power, np.zeros((1, 4)))]
    assert f1(speaking_of("ssss", sounds, lips(chewing, rng)), truth) > 0.93


def test_the_same_sound_on_every_track_is_treated_as_shared(rng):
    truth = turns(3, 80, rng)
    power = mouths(truth, rng)
    sounds = voices(power, np.zeros((3, 3)), [0, 4, -3])
    assert f1(speaking_of("ooo", sounds, lips(power, rng)), truth) > 0.95


def test_shared_speech_that_no_lips_show_is_unknown(rng):
    truth = turns(3, 40, rng)
    sounds = voices(mouths(truth, rng), np.zeros((3, 3)))
    for faces in (None, lips(mouths(truth & False, rng), rng)):
        said = speaking_of("sss", sounds, faces)
        assert np.isnan(said[truth.any(axis=1)]).all()
        assert (said[~truth.any(axis=1)] == 0).all()


def test_own_and_shared_microphones_a_faceless_person_and_lips_alone(rng):
    truth = turns(5, 200, rng)
    power = mouths(truth, rng)
    coupling = [[0, -12, -12, -12, -40], [-12, 0, 0, 0, -40]]
    sounds = [[own, room, room, room, None] for own, room in voices(power, coupling, [5, -4])]
    faces = [[None, a, b, None, c] for _, a, b, _, c in lips(power, rng)]
    assert f1(speaking_of("ossso", sounds, faces), truth, since=60) > 0.9


def test_lips_alone_count_only_once_they_have_been_seen_to_talk(rng):
    truth = turns(3, 60, rng)
    truth[:12] = False
    faces = lips(mouths(truth, rng), rng)
    said = speaking_of("ooo", faces=faces)
    assert np.isnan(said[:12]).all()
    assert f1(said, truth) > 0.95
    assert np.isnan(speaking_of("o", faces=[second[:1] for second in faces])).all()


@pytest.mark.parametrize("dead", [MUTED, None], ids=["silenced", "missing"])
@pytest.mark.parametrize("n", [2, 3, 6])
def test_speech_at_a_dead_microphone_is_unknown_or_found_and_never_anothers(n, dead, rng):
    truth = turns(n, 120, rng)
    truth[:4] = False
    power = mouths(truth, rng)
    heard = voices(power, -10 * (1 - np.eye(n)), rng.uniform(-6, 6, n))
    sounds = [[dead, *second[1:]] for second in heard]
    blind = speaking_of("o" * n, sounds, layout="table")
    assert not (blind[truth[:, 0]] > 0).any()
    assert np.isnan(blind[truth[:, 0], 0]).all()
    assert f1(speaking_of("o" * n, sounds, lips(power, rng), "table"), truth, since=60) > 0.97


@pytest.mark.parametrize("n", [4, 6])
def test_neighbours_who_hear_a_dead_microphones_owner_best_do_not_get_their_speech(n, rng):
    truth = turns(n, 200, rng)
    apart = np.abs((np.arange(n) - np.arange(n)[:, None] + n // 2) % n - n // 2)
    coupling = np.array([0.0, -7, -12, -14])[apart]
    coupling[1, 0] = -5
    heard = voices(mouths(truth, rng), coupling, rng.uniform(-6, 6, n))
    said = speaking_of("o" * n, [[MUTED, *second[1:]] for second in heard], layout="table")
    said, truth = said[60:, 1:], truth[60:, 1:]
    assert not (said[~truth] > 0).any()
    assert not (said[truth] < 1).any()
    assert np.isnan(said[truth]).mean() < 0.1


def test_a_dead_microphone_is_named_and_a_noise_gate_is_not():
    reader = SpeechReader(Roster(meeting="m", participants=[Seat(id=id_) for id_ in "ABC"]))
    word = Voice(probability=[0.0] + [1.0] * 9, level_db=[-100.0] + [-20.0] * 9)
    for second in range(40):
        sounds = word if second < 20 else MUTED, MUTED if second < 20 else word, MUTED
        events = [Event(participant="P", second=0, frames=10, voice=voice) for voice in sounds]
        said = reader.read(events, learn=True)
    np.testing.assert_equal(said, [0, 1, np.nan])
    assert reader.notices == ["C's microphone gave no sound, so their speech is unknown."]
