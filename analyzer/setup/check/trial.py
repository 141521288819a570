"""Trying each source for a few seconds, through the same code that a meeting runs."""

import contextlib
import dataclasses
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import av
import msgspec
from av.video.stream import VideoStream

from analyzer.perception.picture import Picture
from analyzer.setup.meeting import Meeting, Participant
from analyzer.sources.feed import Link
from analyzer.sources.media.feeds import probe
from analyzer.sources.media.intake import MediaAnalyzer
from analyzer.sources.media.pictures import PictureDecoder
from analyzer.sources.media.seconds import observe
from analyzer.sources.media.source import MediaSource, meeting_sources
from bridge.errors import UserError
from bridge.messages import Event, Face

MIN_SECONDS = 2  # a camera needs a moment to set its exposure
PATIENCE_SECONDS = 8  # for a stream's first keyframe, and for everyone's face
TRIAL_FPS = 3.0  # so that many cameras can be tried at once


@dataclass
class TrialResult:
    source: MediaSource
    trouble: str | None = None
    picture: Picture | None = None
    codec: str | None = None
    fps: float | None = None
    faces: dict[str, Face] = field(default_factory=dict)  # in the last second
    level_db: dict[str, float] = field(default_factory=dict)  # the loudest tenth of a second


class _Witness(MediaAnalyzer):
    """An intake that remembers what passed through it."""

    def __init__(self, meeting: Meeting, finding: TrialResult, link: Link) -> None:
        super().__init__(meeting, finding.source, link)
        self._finding = finding

    def decoder(self, stream: VideoStream) -> PictureDecoder:
        self._finding.codec = stream.codec_context.name
        self._decoder = super().decoder(stream)
        return self._decoder

    def see(self, time_s: float, frame: av.VideoFrame) -> None:
        super().see(time_s, frame)
        self._finding.picture, self._finding.fps = self.picture(frame), self._decoder.source_fps

    def fill(self, second: int, events: dict[str, Event]) -> None:
        super().fill(second, events)
        finding = self._finding
        if any(event.frames for event in events.values()):
            finding.faces = {person: event.face for person, event in events.items() if event.face}
        for person, event in events.items():
            if event.voice:
                loudest_db = max(event.voice.level_db)
                finding.level_db[person] = max(loudest_db, finding.level_db.get(person, loudest_db))


def try_sources(meeting: Meeting) -> list[TrialResult]:
    """Try them all at once, as cameras that share a USB bus may work only one at a time."""
    meeting = msgspec.structs.replace(meeting, fps=TRIAL_FPS, keep_video=None)
    sources = meeting_sources(meeting)
    with ThreadPoolExecutor(max(len(sources), 1)) as pool:
        return list(pool.map(lambda source: _try(meeting, source), sources))


def try_cameras(addresses: list[str]) -> list[TrialResult]:
    """Try cameras or videos that are in no meeting file. Each address is its person's id."""
    people = [Participant(id=address, video=address, audio=False) for address in addresses]
    return try_sources(Meeting(id="check", participants=people))


def _try(meeting: Meeting, source: MediaSource) -> TrialResult:
    source = dataclasses.replace(source, offset_s=min(source.offset_s, 0))
    finding, link = TrialResult(source), Link()
    try:
        probe(source)
        witness = _Witness(meeting, finding, link)
    except UserError as error:
        return TrialResult(source, trouble=str(error))
    if source.live:
        began_s = time.monotonic()
        link.now = lambda: time.monotonic() - began_s
    with contextlib.closing(observe([witness], source.people, link)) as seconds:
        for count, _ in enumerate(seconds, start=1):
            if link.state == "reconnecting":
                finding.trouble = link.detail
                return finding
            arrived = finding.picture if source.seen else finding.level_db
            complete = arrived and len(finding.faces) == len(source.seen)
            if count >= (MIN_SECONDS if complete else PATIENCE_SECONDS):
                break
    if source.seen and not finding.picture:
        finding.trouble = f"{source.name}: it opened, but no picture could be decoded"
    return finding
