"""Keeping a live source's video on the worker's own disk, for a lab to code later."""

import contextlib
import itertools
import logging
import threading
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote

import av
import numpy as np
from av.container import OutputContainer
from av.stream import Stream
from av.video.frame import PictureType

from analyzer.perception.voice import RATE, Samples
from analyzer.setup.meeting import Meeting
from analyzer.sources.media.containers import Packet
from analyzer.sources.media.source import MediaSource

MILLISECOND = Fraction(1, 1000)  # Matroska's tick

RAW_CODECS = ("rawvideo", "wrapped_avframe")  # too large to keep as they are
G711 = ("pcm_alaw", "pcm_mulaw")  # Matroska lacks them; 16 bits hold the same samples
ENCODING = {"preset": "ultrafast", "tune": "zerolatency", "crf": "23", "g": "60"}
MUXING = {"cluster_time_limit": "1000", "flush_packets": "1"}  # a crash loses about a second

log = logging.getLogger(__name__)


type Microphone = tuple[str, int | None]  # an address and a channel; None mixes them all


class Keepers:
    """One feed's kept videos. Each gets the sound of its people's separate microphones."""

    def __init__(self, meeting: Meeting, sources: Sequence[MediaSource]) -> None:
        self._meeting, self._sources = meeting, sources
        self._open: list[Keeper] = []

    @contextlib.contextmanager
    def keep(self, source: MediaSource, streams: list[Stream]) -> Iterator[Keeper | None]:
        if not (source.seen and self._meeting.keep_video):
            yield None
            return
        microphones = dict.fromkeys(
            (other.address, other.heard[person.id])
            for person in source.seen
            for other in self._sources
            if other is not source and other.live and person.id in other.heard
        )
        folder = self._meeting.keep_video
        self._open.append(
            keeper := Keeper(folder, self._meeting.id, source, streams, [*microphones])
        )
        try:
            yield keeper
        finally:
            self._open.remove(keeper)
            keeper.close()

    def hear(self, source: MediaSource, time_s: float, samples: Samples) -> None:
        for keeper in list(self._open):
            keeper.hear(source.address, time_s, samples)


class Keeper:
    """Writes one connection to one Matroska file, whose name holds its start in meeting time."""

    def __init__(
        self,
        folder: str,
        meeting_id: str,
        source: MediaSource,
        streams: list[Stream],
        microphones: list[Microphone],
    ) -> None:
        whose = "all" if source.shared else source.seen[0].id
        self._folder = Path(folder)
        self._stem = "-".join(quote(part, safe="") for part in (meeting_id, whose))
        self._streams = streams
        self._stack = contextlib.ExitStack()
        self._file: OutputContainer | None = None
        self._start_s = 0.0
        self._outputs: dict[int, Any] = {}
        self._decoders: dict[int, Any] = {}  # the streams' own belong to the analysis
        self._last_ms: dict[int, int] = {}
        self._microphones = microphones
        self._tracks: dict[Microphone, Stream] = {}
        self._lock = threading.RLock()  # each microphone is read on a thread of its own
        self._closed = False

    def write(self, time_s: float, packet: Packet) -> None:
        with self._writing():
            first = self._file is None and packet.stream is self._streams[0] and packet.is_keyframe
            if first and not self._closed:
                self._file, self._start_s = self._open(time_s), round(time_s, 3)
            if self._file is not None and time_s >= self._start_s - float(MILLISECOND):
                self._file.mux(self._restamped(time_s, packet))

    def hear(self, address: str, time_s: float, samples: Samples) -> None:
        with self._writing():
            for (own, channel), track in self._tracks.items():
                if own == address and self._file and time_s >= self._start_s and len(samples):
                    sound = samples[:, channel - 1] if channel else samples.mean(axis=1)
                    packet: Packet = av.Packet(
                        (np.clip(sound, -1, 1) * 32767).astype("<i2").tobytes()
                    )
                    packet.stream, packet.time_base = track, MILLISECOND
                    at_ms = round((time_s - self._start_s) * 1000)
                    packet.pts = packet.dts = self._in_order(track, at_ms)
                    self._file.mux(packet)

    def close(self) -> None:
        with self._lock, contextlib.suppress(av.FFmpegError, OSError):  # what was written plays
            self._file, self._closed = None, True
            self._stack.close()

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except (av.FFmpegError, OSError, ValueError) as error:
                cause = getattr(error, "strerror", None) or error
                log.error(f"{self._folder}: the video is no longer kept: {cause}; analysis goes on")
                self.close()

    def _in_order(self, output: Stream, time_ms: int) -> int:
        """Return a time after that of the stream's last packet, as the file needs."""
        time_ms = max(time_ms, self._last_ms.get(output.index, time_ms - 1) + 1)
        self._last_ms[output.index] = time_ms
        return time_ms

    def _open(self, time_s: float) -> OutputContainer:
        target = self._stack.enter_context(self._new_file(time_s))
        file = self._stack.enter_context(av.open(target, "w", "matroska", options=MUXING))
        for stream in self._streams:
            self._outputs[stream.index] = self._add(file, stream)
        for microphone in self._microphones:
            self._tracks[microphone] = file.add_stream("pcm_s16le", RATE, layout="mono")
        log.info("Keeping video in %s", target.name)
        return file

    def _add(self, file: OutputContainer, stream: Stream) -> Stream:
        given: Any = stream.codec_context
        if given.name not in (*RAW_CODECS, *G711):
            return file.add_stream_from_template(stream, opaque=True)
        decoder: Any = av.CodecContext.create(given.name, "r")
        self._decoders[stream.index] = decoder
        if given.name in G711:
            decoder.sample_rate, decoder.layout = given.sample_rate, given.layout
            rate: int = given.sample_rate
            return file.add_stream("pcm_s16le", rate, layout=decoder.layout.name)
        decoder.width, decoder.height, decoder.pix_fmt = given.width, given.height, given.pix_fmt
        decoder.extradata = given.extradata  # it marks DirectShow's upside-down rows
        video = file.add_stream("libx264", options=ENCODING, time_base=MILLISECOND)
        encoder = video.codec_context
        encoder.width, encoder.height = given.width // 2 * 2, given.height // 2 * 2
        encoder.time_base, encoder.thread_count = MILLISECOND, 1
        return video

    def _new_file(self, time_s: float) -> BinaryIO:
        self._folder.mkdir(parents=True, exist_ok=True)
        for take in itertools.count(1):
            path = self._folder / f"{self._stem}-take{take}-at{time_s:.3f}s.mkv"
            if not any(self._folder.glob(f"{self._stem}-take{take}-at*")):
                break
        return path.open("xb")

    def _restamped(self, time_s: float, packet: Packet) -> list[Packet]:
        """Return packets for the file, leaving the one given as it is for analysis."""
        index, output = packet.stream_index, self._outputs[packet.stream_index]
        shown_ms = round((time_s - self._start_s) * 1000)
        ahead = packet.pts - packet.dts if packet.pts is not None and packet.dts is not None else 0
        decoded_ms = self._in_order(output, shown_ms - round(ahead * packet.time_base * 1000))
        if index in self._decoders:
            (frame,) = self._decoders[index].decode(packet)
            frame.pts, frame.time_base = decoded_ms, MILLISECOND
            if isinstance(frame, av.VideoFrame):
                frame.pict_type = PictureType.NONE  # or every frame would be a keyframe
            return list(output.encode(frame))
        copy: Packet = av.Packet(bytes(packet))
        copy.stream, copy.time_base, copy.is_keyframe = output, MILLISECOND, packet.is_keyframe
        copy.pts, copy.dts = max(shown_ms, decoded_ms), decoded_ms
        return [copy]
