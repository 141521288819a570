"""Meeting time in the service."""

import time

from bridge.limits import MAX_SECOND


class MeetingClock:
    """Stands at 0 until it is started. A speed of None is a replay as fast as it can go."""

    def __init__(self, speed: float | None) -> None:
        self.speed = speed
        self._origin_s: float | None = None  # on the monotonic clock

    @property
    def running(self) -> bool:
        return self._origin_s is not None

    @property
    def real_time_s(self) -> float | None:
        """Meeting time, if others can follow it with their own clocks."""
        return self.now_s() if self.running and self.speed == 1 else None

    def now_s(self) -> float:
        if self._origin_s is None:
            return 0.0
        return (time.monotonic() - self._origin_s) * (self.speed or 1)

    def until_s(self, meeting_s: float) -> float:
        """Return the real time that is left until a meeting time."""
        return (meeting_s - self.now_s()) / self.speed if self.speed else 0

    def start(self, now_s: float) -> None:
        self._origin_s = time.monotonic() - now_s / (self.speed or 1)

    def resume(self, start_time: float | None) -> None:
        """Take up a meeting that began at this Unix time, if that is believable."""
        if start_time is not None and abs(time.time() - start_time) < MAX_SECOND:
            self._origin_s = time.monotonic() - (time.time() - start_time)

    def stop(self) -> None:
        self._origin_s = None
