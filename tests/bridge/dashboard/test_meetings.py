import json
import time

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from bridge.connection import Delivery
from bridge.dashboard.history import MAX_POINTS, ScoreHistory
from bridge.dashboard.meetings import KINDS, KnownMeetings
from bridge.limits import MAX_ID_CHARS, MAX_MEETINGS, MAX_PACKET_BYTES, MAX_PARTICIPANTS
from bridge.messages import Frame, Score, Status
from tests.support.stage import Stage


class Wire:
    """Hands what is published straight to the meetings."""

    def __init__(self):
        self.meetings = KnownMeetings()

    def publish(self, topic, message, retain=False):
        payload = message if isinstance(message, bytes) else msgspec.json.encode(message)
        self.meetings.take(Delivery(topic, payload, retain))

    async def flush(self, _):
        return True


@settings(max_examples=25)
@given(st.integers(1, 5 * MAX_POINTS))
def test_history_spans_the_meeting_evenly(seconds):
    history = ScoreHistory()
    for second in range(seconds):
        history.add(Frame(meeting="m", second=second, participants={}))
    kept = [json.loads(bytes(point))["second"] for point in history.points.values()]
    assert min(seconds, MAX_POINTS // 2) <= len(kept) <= MAX_POINTS
    assert kept == list(range(0, seconds, kept[1] if seconds > 1 else 1))


@settings(max_examples=25)
@given(st.integers(1, 3 * MAX_POINTS), st.integers(0, 3 * MAX_POINTS))
def test_a_recalled_history_equals_one_that_was_kept_from_the_start(recalled_at, more):
    service, late = ScoreHistory(), ScoreHistory()
    for second in range(recalled_at + more):
        frame = Frame(meeting="m", second=second, participants={})
        service.add(frame)
        late.add(frame)
        if second == recalled_at - 1:
            late = ScoreHistory().after(service.message(""))
    assert late.message("") == service.message("")


def test_the_history_of_the_largest_table_fits_one_packet():
    score = Score(present=True, suspicion=0.1234, interval=(0.0123, 0.2345))
    people = {f"{number:0{MAX_ID_CHARS}}": score for number in range(MAX_PARTICIPANTS)}
    history = ScoreHistory()
    for second in range(MAX_POINTS):
        history.add(Frame(meeting="m", second=second, participants=people))
    assert len(msgspec.json.encode(history.message(""))) < MAX_PACKET_BYTES
    assert max(history.points) >= MAX_POINTS - history.step_s


async def test_unreadable_messages_change_nothing():
    wire = Wire()
    stage = Stage(wire).begin()
    await stage.play()
    changes = wire.meetings["night"].changes
    for kind in KINDS:
        for payload in (b"", b"\xff", b"[]", b'{"v": 2}', b"[" * 100_000):
            stage.send(kind, payload, "P1")
    assert wire.meetings["night"].changes == changes


def test_meetings_and_statuses_are_bounded():
    wire = Wire()
    for number in range(MAX_MEETINGS + 5):
        stage = Stage(wire, str(number)).begin()
    for number in range(MAX_PARTICIPANTS + 5):
        stage.send("status", Status(participant=str(number), state="running"), str(number))
    assert len(wire.meetings) == MAX_MEETINGS
    assert len(wire.meetings[stage.meeting].statuses) == MAX_PARTICIPANTS


async def test_a_second_meeting_does_not_take_the_screen_from_one_under_way():
    wire = Wire()
    first = Stage(wire, "first", start_time=1.0).begin()
    await first.play()
    shown = wire.meetings.foremost()
    await Stage(wire, "second", start_time=2.0).begin().play()
    assert wire.meetings.foremost(shown).meeting == "first"
    first.end()
    assert wire.meetings.foremost(shown).meeting == "second"


def test_a_run_that_died_gives_way_only_to_a_meeting_that_began_later():
    wire = Wire()
    Stage(wire, "dead", hosted=True).begin().pulse(ago_s=60)
    Stage(wire, "other", start_time=time.time() - 600).begin().pulse()
    assert wire.meetings.foremost(wire.meetings["dead"]).meeting == "dead"
    Stage(wire, "later", start_time=time.time()).begin().pulse()
    assert wire.meetings.foremost(wire.meetings["dead"]).meeting == "later"
