"""Packets wait for their batch, but never past the second that needs them."""

import math
import threading

from hypothesis import given
from hypothesis import strategies as st

from analyzer.sources.media.batches import MAX_WAITING, in_batches, release_s


@given(st.floats(-10, 40_000))
def test_a_packet_is_released_within_its_second(arrival_s):
    assert arrival_s <= release_s(arrival_s) <= max(math.floor(arrival_s) + 0.9, arrival_s)


def test_packets_are_worked_on_in_order_and_none_is_left():
    batches = []
    with in_batches(lambda batch, _: batches.append(batch), lambda: 0.3) as offer:
        assert all(offer(number, "packet") for number in range(5))
    assert [number for batch in batches for number, _ in batch] == [0, 1, 2, 3, 4]


def test_the_queue_is_bounded_while_the_work_is_stuck():
    working, freed = threading.Event(), threading.Event()
    with in_batches(lambda *_: (working.set(), freed.wait(10)), lambda: 0.95) as offer:
        offer(0, "packet")
        assert working.wait(10)
        taken = sum(offer(0, "packet") for _ in range(2 * MAX_WAITING))
        freed.set()
    assert taken == MAX_WAITING
