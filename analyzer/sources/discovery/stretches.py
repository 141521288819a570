"""Decode a video once, in stretches that each have a core, and keep what each second showed."""

import dataclasses
import itertools
import logging
import math
import os
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import NamedTuple, Self

import av
import numpy as np

from analyzer.common.arrays import Floats
from analyzer.common.children import Child
from analyzer.common.spool import Spool
from analyzer.perception.readings import COLUMNS
from analyzer.perception.survey.stints import Stint, SurveyedSecond, Surveyor
from analyzer.setup.meeting import Meeting
from analyzer.sources.feed import Link
from analyzer.sources.media.files import Pump, file_frames, in_runs
from analyzer.sources.media.intake import PictureIntake
from analyzer.sources.media.source import MediaSource

MIN_STRETCH_S = 25  # a shorter one saves less than its process costs
MIN_LONE_STRETCH_S = 150  # one face is so cheap that a process would add a sixth to its CPU
MAX_STRETCHES = 8  # each takes 150 MB

log = logging.getLogger(__name__)


@dataclass
class Stretch:
    """The task of surveying some of a video's seconds."""

    meeting: Meeting
    source: MediaSource
    start_s: int
    end_s: float
    index: int
    count: int

    def __call__(self, stop: threading.Event) -> Iterator[SurveyedSecond]:
        source = dataclasses.replace(self.source, offset_s=-self.start_s)
        intake = PictureIntake(self.meeting, source, Link(stop=stop))
        surveyor = Surveyor(self.meeting.tracker, self.index, self.count)
        frames = file_frames(intake, lambda losses: log.warning("%s: %s", source.name, losses))

        def see(time_s: float, frame: av.VideoFrame) -> None:
            surveyor.see(intake.picture(frame), self.start_s + time_s)

        pump = Pump(in_runs(frames), see)
        with closing(surveyor), closing(frames):
            for second in itertools.count(self.start_s):
                last = not pump.run(second + 1 - self.start_s) or second + 1 >= self.end_s
                yield surveyor.take(second, last=last)
                if last:
                    return


class Packed(NamedTuple):
    frames: int
    rows: dict[int, bytes]  # of each stint


@dataclass
class _Part:
    stretch: Stretch
    seconds: Spool[Packed] = field(default_factory=lambda: Spool(Packed))
    stints: list[Stint] = field(default_factory=list)
    tiled: Counter[bool | None] = field(default_factory=Counter)

    def add(self, second: SurveyedSecond) -> None:
        packed = {number: rows.tobytes() for number, rows in second.rows.items()}
        self.seconds.append(Packed(second.frames, packed))
        self.stints += second.ended
        self.tiled[second.tiled] += 1


class Survey:
    """Runs in the background from `with` on. Once `progress` has ended, the rest can be read."""

    def __init__(
        self,
        meeting: Meeting,
        source: MediaSource,
        divisible_s: float,
        limit_s: int | None,
        *,
        lone: bool,
    ) -> None:
        """`divisible_s` is the video's length if it can be read from any point, or else 0.

        `lone` says that it seems to show one person.
        """
        length_s = min(divisible_s, limit_s or math.inf)
        cores = min(os.process_cpu_count() or 1, MAX_STRETCHES)
        count = max(min(cores, int(length_s // (MIN_LONE_STRETCH_S if lone else MIN_STRETCH_S))), 1)
        starts = [round(index * length_s / count) for index in range(count)]
        spans = zip(starts, [*starts[1:], limit_s or math.inf], strict=True)
        self._parts = [
            _Part(Stretch(meeting, source, *span, index, count)) for index, span in enumerate(spans)
        ]
        self._done: SimpleQueue[bool] = SimpleQueue()  # False for a second, True for a stretch
        self._stop = threading.Event()

    def __enter__(self) -> Self:
        first, *others = self._parts
        with ExitStack() as stack:
            pool = stack.enter_context(ThreadPoolExecutor(len(self._parts)))
            stack.callback(self._stop.set)
            name = first.stretch.source.name
            sources: list[Iterable[SurveyedSecond]] = [first.stretch(self._stop)]
            sources += [stack.enter_context(Child(part.stretch, name)) for part in others]
            pairs = zip(self._parts, sources, strict=True)
            self._jobs = [pool.submit(self._collect, *pair) for pair in pairs]
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def progress(self) -> Iterator[None]:
        """Yield as each second is done."""
        for _ in self._jobs:
            yield from (None for _ in iter(self._done.get, True))
        for job in self._jobs:
            job.result()

    @property
    def length_s(self) -> int:
        return sum(len(part.seconds) for part in self._parts)

    @property
    def stints(self) -> list[Stint]:
        return [stint for part in self._parts for stint in part.stints]

    @property
    def tiled(self) -> Counter[bool | None]:
        """How often seams parted the faces, and how often they did not."""
        return sum((part.tiled for part in self._parts), Counter())

    def seconds(self) -> Iterator[tuple[int, dict[int, Floats]]]:
        """Yield each second's count of frames, and the readings of each stint in it."""
        second = 0
        for part in self._parts:
            if any(frames for frames, _ in part.seconds):
                yield from itertools.repeat((0, {}), part.stretch.start_s - second)
                second = part.stretch.start_s + len(part.seconds)
                for frames, packed in part.seconds:
                    rows = {
                        n: np.frombuffer(data).reshape(-1, COLUMNS) for n, data in packed.items()
                    }
                    yield frames, rows

    def _collect(self, part: _Part, seconds: Iterable[SurveyedSecond]) -> None:
        try:
            for second in seconds:
                part.add(second)
                self._done.put(False)
        finally:
            self._done.put(True)
