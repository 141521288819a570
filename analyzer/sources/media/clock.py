"""From a live source's timestamps to meeting time."""

import math

WINDOW_S = 1.0
RESET_S = 1.0  # lateness past this is a new clock, not the network


class SourceClock:
    """Trusts a source for the spacing of its packets, and their arrival for the time.

    The packet that travelled fastest in the last second or two fixes the offset. So jitter is
    ignored, while a clock that runs fast or slow, starts anywhere or starts again is followed.
    """

    def __init__(self) -> None:
        self._before_s = self._least_s = math.inf
        self._window_end_s = -math.inf
        self._last_stamp_s: float | None = None

    def place(self, stamp_s: float | None, arrival_s: float) -> float:
        """Return a packet's meeting time, which is never after its arrival."""
        if stamp_s is None:
            return arrival_s
        delay_s = arrival_s - stamp_s
        repeated, self._last_stamp_s = stamp_s == self._last_stamp_s, stamp_s
        if repeated or delay_s > min(self._before_s, self._least_s) + RESET_S:
            self._before_s = self._least_s = math.inf
        if arrival_s >= self._window_end_s:
            self._before_s, self._least_s = self._least_s, math.inf
            self._window_end_s = arrival_s + WINDOW_S
        self._least_s = min(self._least_s, delay_s)
        return stamp_s + min(self._before_s, self._least_s)
