import numpy as np
import pytest

from analyzer.engine.attention.geometry import seat_outlooks
from tests.support.gazes import (
    bearings,
    conversation,
    judged,
    readings,
    roster_of,
    seated,
    simulated_events,
)

LONG_TABLE = [(-0.8, 0.7), (0.0, 0.7), (0.8, 0.7), (0.8, -0.7), (0.0, -0.7), (-0.8, -0.7)]


def test_the_next_seat_clockwise_is_on_the_left():
    assert seat_outlooks(roster_of(4))[1].people_deg == pytest.approx(
        [45, np.nan, -45, 0], nan_ok=True
    )


@pytest.mark.parametrize("n", [2, 3, 8])
def test_seats_in_a_circle_are_a_round_table(n):
    clockwise = [(np.sin(turn), np.cos(turn)) for turn in np.arange(n) * 2 * np.pi / n]
    given, round_ = (seat_outlooks(r) for r in (seated("seats", clockwise), roster_of(n)))
    for outlook, expected in zip(given, round_, strict=True):
        np.testing.assert_allclose(outlook.people_deg, expected.people_deg, atol=1e-9)


@pytest.mark.parametrize(("cameras_given", "least"), [(True, 0.8), (False, 0.75)])
def test_a_long_table(cameras_given, least):
    rng = np.random.default_rng(1)
    cameras = [(x, y / 3) for x, y in LONG_TABLE]
    targets, speaking = conversation(6, 180, rng, avoid={(0, 2), (2, 0), (3, 5), (5, 3)})
    events = simulated_events(targets, speaking, rng, bearings(LONG_TABLE, cameras))
    roster = seated("seats", LONG_TABLE, cameras if cameras_given else None)
    assert np.nanmean(judged(readings(roster, events).looks, targets)[60:]) > least


@pytest.mark.parametrize("layout", ["call", "room", "seats"])
def test_looks_are_unknown_where_nothing_places_people(layout):
    rng = np.random.default_rng(4)
    events = simulated_events(*conversation(3, 5, rng), rng)
    reading = readings(roster_of(3, layout=layout), events)
    assert np.isnan(reading.looks).all()
    assert np.isnan(reading.calibration).all()
