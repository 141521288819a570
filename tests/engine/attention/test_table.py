import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analyzer.engine.attention.table import TableAttention
from bridge.messages import Event, Face, Roster, Seat, Voice
from tests.support.gazes import conversation, readings, roster_of, simulated_events

pytestmark = pytest.mark.filterwarnings("error")

EXTREMES = [-1e4, -120.0, -30.0, 0.0, 1e-300, 0.05, 20.0, 1e4]
POINTS = st.none() | st.tuples(*[st.sampled_from([-1000.0, 0.0, 1e-300, 1.0])] * 2)
SEATS = st.tuples(POINTS, POINTS, st.sampled_from(["own", "shared"]))


def wild_event(rng):
    def series(size, values=EXTREMES):
        drawn = rng.choice(values, size if rng.random() < 0.5 else 1)
        return np.resize(drawn, size).tolist()

    size = rng.choice([1, 4, 10, 240])
    optional = {name: series(size) for name in ("x", "y", "z", "lips")}
    optional |= {name: series(size, [*EXTREMES, None]) for name in ("eye_yaw_deg", "eye_pitch_deg")}
    angles = size * (rng.random() < 0.9)
    face = Face(
        t_s=series(size, np.linspace(0, 1, 11)),
        yaw_deg=series(size)[:angles],
        pitch_deg=series(size)[:angles],
        **{name: values for name, values in optional.items() if rng.random() < 0.8},
    )
    voice = Voice(probability=series(10, [0.0, 1.0]), level_db=series(10))
    parts = {name: part for name, part in [("face", face), ("voice", voice)] if rng.random() < 0.8}
    return Event(participant="P", second=0, **parts) if rng.random() < 0.9 else None


@settings(max_examples=80)
@given(
    st.lists(SEATS, min_size=1, max_size=5),
    st.sampled_from(["table", "seats", "room", "panorama", "call"]),
    st.integers(0, 1000),
)
def test_any_valid_events_give_probabilities_or_unknowns(places, layout, seed):
    rng = np.random.default_rng(seed)
    seats = [
        Seat(id=f"P{i}", position=position, camera=camera, microphone=microphone)
        for i, (position, camera, microphone) in enumerate(places)
    ]
    attention = TableAttention(Roster(meeting="m", participants=seats, layout=layout))
    for _ in range(20):
        events = [wild_event(rng) for _ in seats]
        prompt = rng.choice([None, None, "P0", "screen", "away", "a stranger"])
        for reading in (attention.reread(events), attention.read(events, prompt)):
            known = ~np.isnan(reading.looks).all(axis=1)
            assert reading.looks[known].sum(axis=1) == pytest.approx(1)
            assert not reading.looks.diagonal()[known].any()
            assert not any(((values < 0) | (values > 1)).any() for values in reading)
            if layout == "table":
                assert known.tolist() == [bool(e and e.face and e.face.yaw_deg) for e in events]


def test_wild_events_do_no_lasting_harm():
    rng = np.random.default_rng(0)
    events = simulated_events(*conversation(4, 150, rng), rng)
    wild = [[wild_event(rng) for _ in range(4)] for _ in range(30)]
    clean, after = (readings(roster_of(4), e).looks[-60:] for e in (events, wild + events))
    assert (clean.argmax(axis=2) == after.argmax(axis=2)).mean() > 0.9


def test_rereading_teaches_nothing():
    rng = np.random.default_rng(1)
    events = simulated_events(*conversation(4, 20, rng), rng)
    for event in (event for second in events for event in second):
        event.speaking, event.voice = None, (wild_event(rng) or event).voice
    attention = TableAttention(roster_of(4))
    for second, *expected in zip(events, *readings(roster_of(4), events), strict=True):
        attention.reread(events[0])
        np.testing.assert_equal(list(attention.read(second)), expected)


def test_ready_values_win_over_the_face_and_voice():
    face = Face(t_s=[0.0], yaw_deg=[40.0], pitch_deg=[0.0])
    voice = Voice(probability=[1.0] * 10, level_db=[-20.0] * 10)
    ready = Event(participant="P1", second=0, face=face, voice=voice)
    ready.looks_at, ready.speaking = {"P2": 0.75}, 0.25
    events = [ready, Event(participant="P2", second=0, face=face)]
    looks, speaking, calibration = TableAttention(roster_of(2)).read(events)
    assert looks[0].tolist() == [0, 0.75, 0, 0.25]
    assert speaking[0] == 0.25
    assert np.isnan(calibration).tolist() == [True, False]


def test_a_ready_look_at_an_unknown_target_is_unknown_and_said():
    weights = [{"P9": 0.8}, {"P1": 0.5, "P8": 0.0}]
    events = [Event(participant=f"P{i + 1}", second=0, looks_at=w) for i, w in enumerate(weights)]
    attention = TableAttention(roster_of(2))
    np.testing.assert_equal(attention.read(events).looks, [[np.nan] * 4, [0.5, 0, 0, 0.5]])
    (notice,) = attention.notices
    assert '"P9"' in notice
