import time

from hypothesis import given
from hypothesis import strategies as st

from bridge.clock import TRIPS_KEPT, RemoteClock

delays = st.floats(0, 2)


@given(st.floats(-1e6, 1e6), st.lists(st.tuples(delays, delays), min_size=1, max_size=TRIPS_KEPT))
def test_the_error_is_at_most_half_the_quickest_trip(true_s, trips):
    clock = RemoteClock()
    for sent_s, (out_s, back_s) in enumerate(trips):
        clock.measure(sent_s, sent_s + out_s + true_s, sent_s + out_s + back_s)
    error_s = min(map(sum, trips)) / 2 + 1e-6
    assert time.monotonic() + true_s - error_s <= clock.now() <= time.monotonic() + true_s + error_s


def test_a_jump_after_sleep_is_followed_at_once():
    clock = RemoteClock()
    clock.measure(0, 0, 0.001)
    clock.measure(1, 301.01, 1.02)
    assert time.monotonic() + 299.9 < clock.now() < time.monotonic() + 300.1
