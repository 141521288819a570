import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analyzer.perception.voice import RATE
from analyzer.sources.media.clock import SourceClock
from analyzer.sources.media.sound import SoundTrack


@pytest.mark.parametrize("speed", [1.001, 0.999])
def test_a_microphone_with_a_wrong_clock_stays_with_the_picture_for_an_hour(speed):
    """Each sample holds the true time at which it was heard, within its second."""
    clock, track, block = SourceClock(), SoundTrack(None), RATE // 2
    jitter_s = np.random.default_rng(0).exponential(0.005, 3600 * 2 + 20)
    errors_s, unheard, second = [], 0, 0
    for index, late_s in enumerate(jitter_s):
        true_s = (index * block + np.arange(block)) / RATE / speed
        end_s = clock.place((index + 1) * block / RATE, true_s[-1] + late_s)
        track.add(end_s - block / RATE, (true_s % 1).astype(np.float32)[:, None])
        if true_s[0] > second + 1:
            samples = track.take(second)
            errors_s.append(np.nanmedian(samples[7000:9000]) - 0.5)
            unheard += np.isnan(samples).sum()
            second += 1
    assert second >= 3600
    assert np.abs(errors_s).max() < 0.05  # uncorrected, 3.6 s
    assert unheard < 0.002 * second * RATE


@pytest.mark.parametrize(
    "stamp_s",
    [
        lambda t: 7.0,
        lambda t: t - 50,
        lambda t: t % 4,
        lambda t: t + 9000 * (t > 5),
        lambda t: None,
    ],
    ids=["repeating", "below zero", "back to zero", "leaping", "missing"],
)
def test_meeting_time_moves_on_whatever_the_timestamps_do(stamp_s):
    clock, arrivals_s = SourceClock(), np.arange(300) / 30
    placed_s = [clock.place(stamp_s(t), t) for t in arrivals_s]
    assert placed_s == pytest.approx(arrivals_s, abs=1e-6)


def test_packets_that_arrive_in_bursts_keep_their_spacing():
    clock, stamps_s = SourceClock(), np.arange(300) / 30
    placed_s = [clock.place(t, 100 + (i // 6 * 6 + 5) / 30) for i, t in enumerate(stamps_s)]
    assert np.diff(placed_s[6:]) == pytest.approx(1 / 30)


@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=50))
def test_a_packet_is_placed_within_the_second_before_it_arrived(stamps_s):
    clock = SourceClock()
    for index, stamp_s in enumerate(stamps_s):
        assert -1.001 <= clock.place(stamp_s, index / 10) - index / 10 <= 0.001
