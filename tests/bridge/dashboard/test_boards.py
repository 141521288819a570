import json

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from bridge.connection import Delivery
from bridge.dashboard.boards import KINDS, Boards
from bridge.dashboard.history import MAX_POINTS, History
from bridge.limits import MAX_MEETINGS, MAX_PARTICIPANTS
from bridge.messages import Frame, Mark, Status
from tests.support.stage import Stage


class Wire:
    """Hands what is published straight to the boards."""

    def __init__(self):
        self.boards = Boards()

    def publish(self, topic, message, retain=False):
        payload = message if isinstance(message, bytes) else msgspec.json.encode(message)
        self.boards.take(Delivery(topic, payload, retain))

    async def flush(self, _):
        return True


@given(st.integers(1, 5 * MAX_POINTS))
def test_history_spans_the_meeting_evenly(seconds):
    history = History()
    for second in range(seconds):
        history.add(Frame(meeting="m", second=second, participants={}))
    kept = [json.loads(bytes(point))["second"] for point in history.points]
    assert min(seconds, MAX_POINTS // 2) <= len(kept) <= MAX_POINTS
    assert kept == list(range(0, seconds, kept[1] if seconds > 1 else 1))


async def test_unreadable_messages_change_nothing():
    wire = Wire()
    stage = Stage(wire).begin()
    await stage.play()
    changes = wire.boards["night"].changes
    for kind in KINDS:
        for payload in (b"", b"\xff", b"[]", b'{"v": 2}', b"[" * 100_000):
            stage.send(kind, payload, "P1")
    assert wire.boards["night"].changes == changes


def test_meetings_and_statuses_are_bounded():
    wire = Wire()
    for number in range(MAX_MEETINGS + 5):
        stage = Stage(wire, str(number)).begin()
    for number in range(MAX_PARTICIPANTS + 5):
        stage.send("status", Status(participant=str(number), state="running"), str(number))
    assert len(wire.boards) == MAX_MEETINGS
    assert len(wire.boards[stage.meeting].statuses) == MAX_PARTICIPANTS


async def test_a_second_meeting_does_not_take_the_screen_from_one_under_way():
    wire = Wire()
    first = Stage(wire, "first", start_time=1.0).begin()
    await first.play()
    shown = wire.boards.foremost()
    await Stage(wire, "second", start_time=2.0).begin().play()
    assert wire.boards.foremost(shown).meeting == "first"
    first.end()
    assert wire.boards.foremost(shown).meeting == "second"


async def test_replayed_roles_wait_for_their_second_and_go_with_their_game():
    wire = Wire()
    stage = Stage(wire).begin()
    roles = Mark(kind="roles", second=5, deceivers=["P2"])
    stage.send("marks", roles)
    stage.send("marks", Mark(kind="start", second=9))
    for expected in (None, roles, None):
        await stage.play(3)
        assert wire.boards["night"].roles == expected
