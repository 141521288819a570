"""Reading a media file up to a meeting time.

Pictures and sound are read through separate handles, so neither waits in memory for the other
however the file interleaves them.
"""

import contextlib
import logging
from collections.abc import Callable, Generator
from typing import Generic, TypeVar

import av

from analyzer.capture.containers import audio_stream, open_file, wanted_streams
from analyzer.capture.intake import Intake
from analyzer.capture.sound import Resampler
from analyzer.capture.source import Source
from analyzer.capture.timeline import Timeline
from analyzer.perception.voice import Samples

Item = TypeVar("Item")
Timed = Generator[tuple[float, Item], None, None]

log = logging.getLogger(__name__)


def file_frames(intake: Intake, note: Callable[[str], None]) -> Timed[av.VideoFrame]:
    source = intake.source
    with open_file(source.address) as container:
        stream, _ = wanted_streams(container, source)
        if stream is None:
            return
        timeline, decoder = Timeline(container, stream), intake.decoder(stream)
        for time_s, packet in timeline.packets(from_s=-source.offset_s):
            if intake.link.stop.is_set():
                return
            try:
                frames = decoder.decode(time_s + source.offset_s, packet)
            except av.FFmpegError:
                timeline.lose(time_s)
                continue
            for shown_s, frame in frames:
                if frame.is_corrupt:
                    timeline.lose(shown_s - source.offset_s)
                yield shown_s, frame
        with contextlib.suppress(av.FFmpegError):  # the packet at fault is already counted
            yield from decoder.flush()
        if losses := timeline.losses():
            note(losses)
        elif not decoder.gave_frames:
            note("it gave no pictures (is it damaged, or does `offset_s` skip all of it?)")


def file_sound(source: Source, note: Callable[[str], None]) -> Timed[Samples]:
    with open_file(source.address) as container:
        if (stream := audio_stream(container)) is None:
            return
        timeline, resampler = Timeline(container, stream), Resampler()
        for time_s, packet in timeline.packets(from_s=-source.offset_s):
            try:
                yield from resampler.decode(time_s + source.offset_s, packet)
            except av.FFmpegError:
                timeline.lose(time_s)
        if losses := timeline.losses():
            note(losses)


class Pump(Generic[Item]):
    """Passes timed items on, holding back the first that is not yet due."""

    def __init__(self, items: Timed[Item], sink: Callable[[float, Item], None]) -> None:
        self.items, self._sink = items, sink
        self._held: tuple[float, Item] | None = None

    def run(self, until_s: float) -> bool:
        """Return whether more is to come."""
        self._held = self._held or next(self.items, None)
        while self._held and self._held[0] < until_s:
            self._sink(*self._held)
            self._held = next(self.items, None)
        return self._held is not None


class FileReader:
    trouble = None  # a file is never waited for

    def __init__(self, intake: Intake) -> None:
        self._intake = intake
        source = intake.source
        self._pumps: list[Pump[av.VideoFrame] | Pump[Samples]] = []
        if source.seen:
            self._pumps.append(Pump(file_frames(intake, self._note), intake.see))
        if source.heard:
            self._pumps.append(Pump(file_sound(source, self._note), intake.hear))

    def advance(self, until_s: float) -> bool:
        """Observe everything before `until_s`, and return whether more is to come."""
        more = [pump.run(until_s) for pump in self._pumps]
        return any(more)

    def close(self) -> None:
        for pump in self._pumps:
            pump.items.close()

    def _note(self, losses: str) -> None:
        self._intake.link.detail = f"{self._intake.source.name}: {losses}"
        log.warning("%s", self._intake.link.detail)
