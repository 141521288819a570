"""Reading a media file up to a meeting time.

Pictures and sound are read through separate handles, so neither waits in memory for the other
however the file interleaves them.
"""

import contextlib
import itertools
import logging
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING

import av
import numpy as np

from analyzer.perception.voice import RATE, Samples
from analyzer.sources.media.containers import audio_stream, open_file, wanted_streams
from analyzer.sources.media.feeds import PADDING_S
from analyzer.sources.media.packets import PacketReader
from analyzer.sources.media.sound import Resampler, SoundTrack
from analyzer.sources.media.source import MediaSource

if TYPE_CHECKING:
    from analyzer.sources.media.intake import MediaAnalyzer, PictureIntake

type Timed[Item] = Generator[tuple[float, Item]]

SOUND_AHEAD_S = 9  # so that voices are told apart by what follows a second, too

RUN_FRAMES = 8

log = logging.getLogger(__name__)


def file_frames(intake: PictureIntake, note: Callable[[str], None]) -> Timed[av.VideoFrame]:
    source = intake.source
    with open_file(source) as container:
        stream, _ = wanted_streams(container, source)
        if stream is None:
            return
        timeline, decoder = PacketReader(container, stream), intake.decoder(stream)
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


def file_sound(source: MediaSource, note: Callable[[str], None]) -> Timed[Samples]:
    with open_file(source) as container:
        if (stream := audio_stream(container)) is None:
            return
        timeline = PacketReader(container, stream)
        packets = timeline.packets(from_s=-source.offset_s)
        for time_s, samples in Resampler().decode(packets, timeline.lose):
            yield time_s + source.offset_s, samples
        if losses := timeline.losses():
            note(losses)


def sound_seconds(source: MediaSource) -> Generator[Samples]:
    """Yield a file's sound [RATE] for each second to its end. NaN marks what is missing."""
    track = SoundTrack(source.media.audio_channel)
    with contextlib.closing(file_sound(source, lambda _: None)) as sound:
        pump = Pump(sound, track.add)
        for second in itertools.count():
            more, samples = pump.run(second + 1), track.take(second)
            if not more and (samples is None or np.isnan(samples).mean() > 1 - PADDING_S):
                return
            yield np.full(RATE, np.nan, np.float32) if samples is None else samples


def in_runs(frames: Timed[av.VideoFrame]) -> Timed[av.VideoFrame]:
    """Decode a few at a time, so that the decoder and the networks each keep their caches warm."""
    with contextlib.closing(frames):
        for run in itertools.batched(frames, RUN_FRAMES, strict=False):
            yield from run


class Pump[Item]:
    """Passes timed items on, holding back the first that is not yet due."""

    def __init__(
        self, items: Timed[Item], sink: Callable[[float, Item], None], ahead_s: float = 0
    ) -> None:
        self.items, self._sink, self._ahead_s = items, sink, ahead_s
        self._held: tuple[float, Item] | None = None

    def run(self, until_s: float) -> bool:
        """Return whether more is to come."""
        self._held = self._held or next(self.items, None)
        while self._held and self._held[0] < until_s + self._ahead_s:
            self._sink(*self._held)
            self._held = next(self.items, None)
        return self._held is not None


class FileReader:
    trouble = None  # a file is never waited for

    def __init__(self, intake: MediaAnalyzer) -> None:
        self._intake = intake
        source = intake.source
        self._pumps: list[Pump[av.VideoFrame] | Pump[Samples]] = []
        if source.seen:
            frames = file_frames(intake, self._note)
            paced = intake.link.now is not None  # then decoding ahead would delay this second
            self._pumps.append(Pump(frames if paced else in_runs(frames), intake.see))
        if source.heard:
            sound = file_sound(source, self._note)
            self._pumps.append(Pump(sound, intake.hear, SOUND_AHEAD_S))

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
