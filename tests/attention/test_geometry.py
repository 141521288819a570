import msgspec
import numpy as np
import pytest

from analyzer.attention.geometry import FACE_WIDTH_M, FOCAL_LENGTH, seat_bearings
from bridge.messages import Roster, Seat
from tests.support.gazes import Sitter, conversation, judged, readings, roster_of, simulated_events

LONG_TABLE = [(-0.8, 0.7), (0.0, 0.7), (0.8, 0.7), (0.8, -0.7), (0.0, -0.7), (-0.8, -0.7)]
ARC = [(-1.0, 1.5), (-0.45, 2.3), (0.45, 2.3), (1.0, 1.5)]  # before a camera at the origin


def seated(layout, positions, cameras=None):
    places = zip(positions, cameras or [None] * len(positions), strict=True)
    seats = [Seat(id=f"P{i + 1}", position=p, camera=c) for i, (p, c) in enumerate(places)]
    return Roster(meeting="m", participants=seats, layout=layout)


def bearings(positions, fronts):
    """Return [n, n] degrees to the right of the line from each position to its front."""
    places, fronts = (np.array(points) @ [1, 1j] for points in (positions, fronts))
    return -np.angle((places - places[:, None]) / (fronts - places)[:, None], deg=True)


def test_the_next_seat_clockwise_is_on_the_left():
    assert seat_bearings(roster_of(4)).people_deg[1] == pytest.approx(
        [45, np.nan, -45, 0], nan_ok=True
    )


@pytest.mark.parametrize("n", [2, 3, 8])
def test_seats_in_a_circle_are_a_round_table(n):
    clockwise = [(np.sin(turn), np.cos(turn)) for turn in np.arange(n) * 2 * np.pi / n]
    expected = seat_bearings(roster_of(n)).people_deg
    np.testing.assert_allclose(
        seat_bearings(seated("seats", clockwise)).people_deg, expected, atol=1e-9
    )


@pytest.mark.parametrize(("cameras_given", "least"), [(True, 0.8), (False, 0.75)])
def test_a_long_table(cameras_given, least):
    rng = np.random.default_rng(1)
    cameras = [(x, y / 3) for x, y in LONG_TABLE]
    targets, speaking = conversation(6, 180, rng, avoid={(0, 2), (2, 0), (3, 5), (5, 3)})
    events = simulated_events(targets, speaking, rng, bearings(LONG_TABLE, cameras))
    roster = seated("seats", LONG_TABLE, cameras if cameras_given else None)
    assert np.nanmean(judged(readings(roster, events).looks, targets)[60:]) > least


def room_events(positions, targets, speaking, rng):
    """People face a point between themselves and the camera, which sees where they are."""
    n, centre = len(positions), (0.0, 1.2)
    offsets = bearings([*positions, centre], [(0, 0)] * (n + 1))[:n, n]
    sitters = [Sitter(offset_deg=offset) for offset in offsets]
    events = simulated_events(targets, speaking, rng, bearings(positions, [centre] * n), sitters)
    for second in events:
        for event, (x, depth) in zip(second, positions, strict=True):
            place = {"x": x / FACE_WIDTH_M, "z": depth / FACE_WIDTH_M / FOCAL_LENGTH}
            place = {name: [value * rng.normal(1, 0.03)] * 10 for name, value in place.items()}
            event.face = msgspec.structs.replace(event.face, **place)
    return events


@pytest.mark.parametrize("given", ["nothing", "seats", "seats and camera"])
def test_one_camera_on_a_room(given):
    rng = np.random.default_rng(2)
    targets, speaking = conversation(4, 150, rng)
    plan = [(5 - y, x) if "seats" in given else None for x, y in ARC]  # turned and shifted
    roster = seated("room", plan, [(5, 0)] * 4 if "camera" in given else None)
    looks = readings(roster, room_events(ARC, targets, speaking, rng)).looks
    assert np.nanmean(judged(looks, targets)[60:]) > 0.85


def test_a_look_along_a_row_of_people_is_unknown():
    rng = np.random.default_rng(3)
    row = [(-0.8, 2.0), (0.0, 2.0), (0.8, 2.0)]
    targets, speaking = conversation(3, 120, rng)
    looks = readings(seated("room", row), room_events(row, targets, speaking, rng)).looks[60:]
    steady = (targets.reshape(-1, 3, 3)[60:] >= 0).all(axis=1)
    assert np.isnan(looks[steady[:, 0], 0]).mean() > 0.9
    assert np.nanmean(judged(looks, targets[180:])[:, 1]) > 0.85


@pytest.mark.parametrize("layout", ["call", "room", "seats"])
def test_looks_are_unknown_where_nothing_places_people(layout):
    rng = np.random.default_rng(4)
    events = simulated_events(*conversation(3, 5, rng), rng)
    reading = readings(roster_of(3, layout=layout), events)
    assert np.isnan(reading.looks).all()
    assert np.isnan(reading.calibration).all()
