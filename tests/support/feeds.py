"""Running a live feed as a worker does: on a thread, against a clock."""

import threading
import time

from analyzer.sources.feed import Link
from analyzer.sources.media.feeds import capture_feeds, prepare
from tests.support.brokers import eventually


class Running:
    """`events` are the first participant's; `seconds` holds everyone's."""

    def __init__(self, meeting):
        (self.feed,) = capture_feeds(prepare(meeting))
        self.began_s = time.monotonic()
        self.link = Link(now=lambda: time.monotonic() - self.began_s)
        self.seconds, self.events, self.states, self.delays_s = [], [], [], []
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def _run(self):
        for events in self.feed.events(self.link):
            self.delays_s.append(self.link.now() - events[0].second - 1)
            self.states.append(self.link.state)
            self.seconds.append(events)
            self.events.append(events[0])

    def until(self, condition, timeout_s=30):
        """Return the next event that meets the condition."""
        start = len(self.events)
        return eventually(lambda: next(filter(condition, self.events[start:]), None), timeout_s)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.link.stop.set()
        self._thread.join()
        numbers = [event.second for event in self.events]
        assert numbers == list(range(numbers[0], numbers[-1] + 1))
