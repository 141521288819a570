"""Meeting time on another machine, measured by round trips as NTP does."""

import time
from collections import deque

TRIPS_KEPT = 8
JUMP_S = 0.05  # more than two clocks drift apart while those trips are made


class RemoteClock:
    """Runs on the monotonic clock, so this machine's date and time do not matter."""

    def __init__(self) -> None:
        self._trips: deque[tuple[float, float]] = deque(maxlen=TRIPS_KEPT)  # error, offset
        self._offset_s: float | None = None

    @property
    def trips(self) -> int:
        return len(self._trips)

    def now(self) -> float:
        """Return meeting time, which is 0 until the meeting begins. Any thread may ask."""
        return 0.0 if self._offset_s is None else time.monotonic() + self._offset_s

    def measure(self, sent_s: float, remote_s: float, received_s: float) -> None:
        """Take a reading that was made between two times on this machine's monotonic clock."""
        error_s, offset_s = (received_s - sent_s) / 2, remote_s - (sent_s + received_s) / 2
        if any(abs(offset_s - old) > error_s + error + JUMP_S for error, old in self._trips):
            self._trips.clear()  # one of the machines has slept
        self._trips.append((error_s, offset_s))
        self._offset_s = min(self._trips)[1]
