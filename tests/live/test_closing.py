import math

from hypothesis import given
from hypothesis import strategies as st

from analyzer.live.closing import (
    DEADLINE_S,
    LONGEST_GAP_S,
    PATIENCE_S,
    RECOVERY_S,
    REMEMBERED_S,
    Closer,
)
from tests.support.games import roster_of


def after_second_zero(live=True):
    closer = Closer(roster_of("abc", live=live))
    for id_ in "abc":
        closer.arrived(id_, 0, 1.05)
    assert closer.closes_at_s(0) == 1
    closer.closed(0)
    return closer


def test_a_slow_worker_is_waited_for_once_and_a_dead_one_is_not():
    closer = after_second_zero()
    for id_ in "ab":
        closer.arrived(id_, 1, 2.05)
        closer.arrived(id_, 2, 3.05)
    assert closer.closes_at_s(1) == 2 + PATIENCE_S
    closer.tell("c", "offline")
    assert closer.closes_at_s(1) == 2 + DEADLINE_S
    closer.tell("c", "running")
    closer.closed(1)
    assert closer.closes_at_s(2) == 3 + DEADLINE_S


def test_when_nobody_is_heard_seconds_wait_unless_all_are_known_to_be_gone():
    closer = after_second_zero()
    assert closer.closes_at_s(1) == math.inf
    for id_ in "abc":
        closer.tell(id_, "offline")
    assert closer.closes_at_s(1) == 2 + DEADLINE_S


def test_after_an_outage_the_first_worker_back_does_not_close_the_others_out():
    closer = after_second_zero()
    closer.arrived("a", 30, 31.05)
    assert closer.closes_at_s(1) == 31.05 + RECOVERY_S
    for id_ in "abc":
        closer.arrived(id_, 1, 32)
    assert closer.closes_at_s(1) == 2


def test_a_replay_waits_for_every_feed_that_has_not_ended():
    closer = after_second_zero(live=False)
    closer.arrived("a", 1, 1e6)
    closer.tell("b", "ended")
    closer.tell("c", "offline")
    assert closer.closes_at_s(1) == math.inf
    closer.tell("c", "ended")
    closer.tell("a", "ended")
    assert closer.closes_at_s(1) == 2
    assert not closer.finished(all_must_join=True)
    closer.closed(1)
    assert closer.finished(all_must_join=True)


def test_a_night_with_no_events_is_skipped():
    closer = after_second_zero()
    closer.arrived("a", 2 * LONGEST_GAP_S, 2 * LONGEST_GAP_S + 1)
    assert closer.next_second() == 2 * LONGEST_GAP_S


@given(st.integers(0, 10**6), st.lists(st.integers(0, REMEMBERED_S - 1) | st.integers(0, 5)))
def test_a_second_is_new_exactly_once(first, offsets):
    closer, seen = Closer(roster_of("a", live=True)), set()
    for second in (first + offset for offset in offsets):
        assert closer.has("a", second) == (second in seen)
        closer.store("a", second)
        seen.add(second)
