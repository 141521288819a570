"""Feeds that wrap a real one inside its worker process, to time it or to switch its tuning off."""

import json
import statistics
import time
from dataclasses import dataclass
from pathlib import Path

from analyzer.feed import Wrapped


class Untuned(Wrapped):
    """Decodes every frame in full, and gives every second of sound to Silero."""

    def events(self, link):
        from analyzer.capture import pictures
        from analyzer.perception.voice import VoiceMeter

        pictures.shortcuts = lambda *_, **__: {}
        pictures.can_skip = lambda _: False
        VoiceMeter.gate_opens = lambda *_: True
        return self.feed.events(link)


class Unfiltered(Wrapped):
    """Skips the deblocking filter at any size, since a composed table is too small for it."""

    def events(self, link):
        from analyzer.capture import pictures

        pictures.UNFILTERED_MIN_HEIGHT = 0
        return self.feed.events(link)


@dataclass
class Timed(Wrapped):
    """Counts all of the process's threads, publishing included, from the second second on."""

    report: Path

    def events(self, link):
        import psutil

        yaws_deg, clock_s = [], []
        for batch in self.feed.events(link):
            (event,) = batch
            assert event.face and event.voice and len(event.face.t_s) >= 9, event
            yaws_deg.append(statistics.fmean(event.face.yaw_deg))
            clock_s.append(time.process_time())
            if len(clock_s) == self.seconds:
                memory = psutil.Process().memory_full_info()
                found = {
                    "ms": 1000 * (clock_s[-1] - clock_s[0]) / (len(clock_s) - 1),
                    "mb": getattr(memory, "pss", memory.uss) / 1e6,
                    "yaws_deg": yaws_deg,
                }
                self.report.write_text(json.dumps(found))
            yield batch
