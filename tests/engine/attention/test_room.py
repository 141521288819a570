"""One camera on a room. Places come from a model camera here, not from the code under test."""

import msgspec
import numpy as np
import pytest

from analyzer.engine.attention.room import RoomMap
from bridge.messages import Event, Face
from tests.support.gazes import (
    Sitter,
    bearings,
    conversation,
    judged,
    readings,
    roster_of,
    seated,
    simulated_events,
)

ARC = [(-1.0, 1.5), (-0.45, 2.3), (0.45, 2.3), (1.0, 1.5)]  # before a camera at the origin
FACE_M = 0.145  # a typical adult's


def pictured(x_m, depth_m, fov_deg=60):
    """Return a Face's x and z, by projecting both cheeks onto a picture that is 1 wide."""
    left, right = ((x_m + side * FACE_M / 2) / depth_m for side in (-1, 1))
    edge = np.tan(np.radians(fov_deg / 2))
    centre, width = (left + right) / 4 / edge, (right - left) / 2 / edge
    return {"x": centre / width, "z": 1 / width}


def in_panorama(x_m, y_m):
    """The same for a picture whose columns go once round, clockwise from above."""
    width = 2 * np.arctan(FACE_M / 2 / np.hypot(x_m, y_m)) / (2 * np.pi)
    return {"x": np.arctan2(x_m, y_m) / (2 * np.pi) / width, "z": 1 / width}


def face(place, yaw=0.0, pitch=0.0):
    values = place | {"yaw_deg": yaw, "pitch_deg": pitch}
    return Face(t_s=[0.0, 0.5], **{name: [float(value)] * 2 for name, value in values.items()})


def first_looks(faces, **settings):
    events = [Event(participant=f"P{i + 1}", second=0, face=f) for i, f in enumerate(faces)]
    return readings(roster_of(len(faces), **{"layout": "room"} | settings), [events]).looks[0]


def turns(room):
    """Return [n, n]: how far each person turns from the camera to face each other one."""
    return np.array([outlook.front_deg + outlook.people_deg for outlook in room.outlooks()])


def room_events(positions, centre, places, targets, speaking, rng):
    """People face a centre, and the camera sees them at these places."""
    n = len(positions)
    offsets = [bearings([place, centre], [(0, 0), place])[0, 1] for place in positions]
    sitters = [Sitter(offset_deg=offset, level_deg=0) for offset in offsets]
    events = simulated_events(targets, speaking, rng, bearings(positions, [centre] * n), sitters)
    for second in events:
        for event, place in zip(second, places, strict=True):
            size = rng.normal(1, 0.03)
            seen = {name: [value * size] * 10 for name, value in place.items()}
            event.face = msgspec.structs.replace(event.face, **seen)
    return events


@pytest.mark.parametrize(("fov_deg", "given"), [(64, None), (30, 30), (110, 110)])
def test_the_picture_gives_the_true_turns(fov_deg, given):
    room = RoomMap(roster_of(3, layout="room", fov_deg=given))
    room.see([face(pictured(*place, fov_deg)) for place in [(-1, 4), (0, 5), (1, 4)]])
    # The middle one stands a metre behind the others, and has the picture's left on their right.
    assert turns(room)[1] == pytest.approx([45, np.nan, -45], abs=0.5, nan_ok=True)
    assert turns(room)[0, 1:] == pytest.approx([-121, -76], abs=0.5)


def test_someone_out_of_view_moves_with_a_pan_and_is_lost_at_a_cut():
    room = RoomMap(roster_of(3, layout="room"))
    room.see([face(pictured(0, 3, 64)), face(pictured(1, 3, 64)), None])
    before = turns(room)
    room.see([face(pictured(-1.5, 2.6, 64)), None, None])
    np.testing.assert_allclose(turns(room), before, atol=0.1)
    room.see([None, None, face(pictured(0, 2))])
    assert np.isnan(turns(room)).all()


@pytest.mark.parametrize("given", ["nothing", "seats", "seats and camera"])
def test_one_camera_on_a_room(given):
    rng = np.random.default_rng(2)
    targets, speaking = conversation(4, 150, rng)
    plan = [(5 - y, x) if "seats" in given else None for x, y in ARC]  # turned and shifted
    roster = seated("room", plan, [(5, 0)] * 4 if "camera" in given else None)
    events = room_events(ARC, (0, 1.2), [pictured(*p) for p in ARC], targets, speaking, rng)
    assert np.nanmean(judged(readings(roster, events).looks, targets)[60:]) > 0.85


def test_a_panorama_from_the_middle_of_the_table():
    rng = np.random.default_rng(5)
    places = [(0.9, 0.1), (-0.7, 0.6), (0.1, -0.8), (0.2, 1.0), (-0.9, -0.4)]  # in no order
    targets, speaking = conversation(5, 100, rng)
    events = room_events(places, (0, 0), [in_panorama(*p) for p in places], targets, speaking, rng)
    looks = readings(roster_of(5, layout="panorama"), events).looks
    assert np.nanmean(judged(looks, targets)[40:]) > 0.9


@pytest.mark.parametrize("screens", [True, False])
@pytest.mark.parametrize(("yaw", "pitch"), [(45, -14), (60, 0), (75, -12), (55, 10)])
def test_two_who_face_each_other_look_at_each_other_at_once(screens, yaw, pitch):
    pair = [face(pictured(-0.4, 2), -yaw, pitch), face(pictured(0.4, 2.1), yaw, pitch)]
    assert first_looks(pair, screens=screens).argmax(axis=1).tolist() == [1, 0]


def test_facing_the_camera_or_the_other_way_is_away():
    pair = [face(pictured(-0.4, 2), 0), face(pictured(0.4, 2), -50)]
    assert first_looks(pair)[:, -1].min() > 0.8


def test_looking_down_is_away_where_there_are_no_screens():
    pair = [face(pictured(-0.4, 2), -20, -30), face(pictured(0.4, 2))]
    assert first_looks(pair)[0, -2] > 0.6
    assert first_looks(pair, screens=False)[0, -2:] == pytest.approx([0, 1], abs=0.1)


def test_a_look_along_a_row_is_shared_and_goes_mostly_to_the_nearer_person():
    row = [face(pictured(x, 2), -60) for x in (-0.8, 0, 0.8)]
    _, near, far, *_ = first_looks(row)[0]
    assert 0.6 < near < 0.85
    assert far > 0.1


def test_a_level_look_at_nobody_is_unknown_while_someone_is_not_placed():
    looks = first_looks([face(pictured(-0.4, 2), -60), face(pictured(0.4, 2), -50), None])
    assert looks[0].argmax() == 1
    assert np.isnan(looks[1]).all()
