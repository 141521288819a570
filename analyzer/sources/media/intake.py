"""Hands one source's frames and samples to perception, and writes the results into events."""

import math
import threading
from collections import Counter

import av
from av.video.stream import VideoStream

from analyzer.perception.picture import Picture
from analyzer.perception.voice import Samples
from analyzer.perception.watcher import FaceWatcher
from analyzer.setup.meeting import Meeting
from analyzer.sources.feed import Link
from analyzer.sources.media.hearing import Hearing
from analyzer.sources.media.pictures import PictureDecoder
from analyzer.sources.media.source import MediaSource
from bridge.messages import Event

STRAGGLER_S = 0.3  # a frame that just missed its second still tells where the head is


class PictureIntake:
    """Knows how a source's pictures are to be decoded, and which way up they are."""

    def __init__(self, meeting: Meeting, source: MediaSource, link: Link) -> None:
        self.meeting, self.source, self.link = meeting, source, link
        self._pixel_aspect = 1.0

    def decoder(self, stream: VideoStream) -> PictureDecoder:
        self._pixel_aspect = float(stream.sample_aspect_ratio or 1)
        small_faces = self.source.shared or any(person.region for person in self.source.seen)
        return PictureDecoder(stream, self.meeting.fps, self.link, small_faces=small_faces)

    def picture(self, frame: av.VideoFrame) -> Picture:
        return Picture(frame, mirrored=self.source.media.mirrored, pixel_aspect=self._pixel_aspect)


class MediaAnalyzer(PictureIntake):
    """Pictures, sound and `fill` may each come from a thread of their own."""

    def __init__(self, meeting: Meeting, source: MediaSource, link: Link) -> None:
        super().__init__(meeting, source, link)
        self._watcher = (
            FaceWatcher(meeting, source.seen, shared=source.shared) if source.seen else None
        )
        self._frames: Counter[int] = Counter()
        self._open_second = 0
        self._last_s = -math.inf
        self._seeing = threading.Lock()
        self.hearing = Hearing(meeting, source)

    def see(self, time_s: float, frame: av.VideoFrame) -> None:
        with self._seeing:
            placed_s = max(time_s, float(self._open_second))
            if self._watcher is None or placed_s <= self._last_s or placed_s > time_s + STRAGGLER_S:
                self.link.drops += 1
                return
            self._last_s = placed_s
            self._frames[int(placed_s)] += 1
            self._watcher.channels = self.link.channels
            self._watcher.see(self.picture(frame), placed_s)

    def hear(self, time_s: float, samples: Samples) -> None:
        self.hearing.hear(time_s, samples)

    def fill(self, second: int, events: dict[str, Event]) -> None:
        self.hearing.fill(second, events, with_mfcc="mfcc" in self.link.channels)
        with self._seeing:
            self._open_second = second + 1
            frames = self._frames.pop(second, 0)
            if self._watcher:
                for seat, face in zip(self.source.seen, self._watcher.take(second), strict=True):
                    events[seat.id].frames, events[seat.id].face = frames, face

    def close(self) -> None:
        with self._seeing:
            if self._watcher:
                self._watcher.close()
            self._watcher = None
