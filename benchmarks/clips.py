"""Clips of a real talking face in the formats that cameras send, made once and cached."""

import itertools
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import av

from analyzer.common.paths import cache_dir
from tests.support import DATA

FPS = 30
SECONDS = 20
CAMERA = {"bf": "0", "preset": "veryfast", "tune": "zerolatency", "g": "60"}


@dataclass(frozen=True)
class Format:
    size: tuple[int, int] = (1280, 720)
    codec: str = "libx264"
    options: dict[str, str] = field(default_factory=dict)
    pixels: str = "yuv420p"
    original: str = "webcam_720p.mp4"


# Each encoder runs at its own default quality, but for MJPEG, whose default is far below a
# webcam's.
FORMATS = {
    "camera": Format(options=CAMERA),
    "camera-restaurant": Format(options=CAMERA, original="restaurant_720p.mp4"),
    "720p": Format(),
    "720p-restaurant": Format(original="restaurant_720p.mp4"),
    "480p": Format(size=(854, 480)),
    "1080p": Format(size=(1920, 1080)),
    "mjpeg": Format(codec="mjpeg", options={"qmin": "3", "qmax": "3"}, pixels="yuvj422p"),
    "h265": Format(codec="libx265", options={"preset": "fast", "x265-params": "log-level=none"}),
}


def clip(name: str = "720p", seconds: int = SECONDS) -> Path:
    """Return a clip with AAC sound. One longer than SECONDS repeats the same packets."""
    path = cache_dir() / "benchmarks" / f"{name}-{seconds}s.{'mov' if name == 'mjpeg' else 'mp4'}"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_stem(f"partial-{os.getpid()}")
        if seconds == SECONDS:
            _encode(FORMATS[name], partial)
        else:
            repeat(clip(name), partial, seconds)
        partial.replace(path)
    return path


def _encode(wanted: Format, path: Path) -> None:
    original = DATA / "talking" / wanted.original
    if not original.exists():
        raise SystemExit(f"{original} is missing; set MEETING_ANALYZER_DATA")
    with av.open(str(path), "w") as out:
        video = out.add_stream(wanted.codec, rate=FPS, options=wanted.options)
        encoder = video.codec_context
        (encoder.width, encoder.height), encoder.pix_fmt = wanted.size, wanted.pixels
        encoder.thread_type = "FRAME"  # slices, PyAV's default, would make an unusual stream
        audio = out.add_stream("aac", rate=48_000)
        # The originals have 25 frames a second. Played faster, every frame still differs from the
        # last; repeats would be unfairly cheap to decode.
        for count, frame in enumerate(itertools.islice(_looped(original, video=0), SECONDS * FPS)):
            frame.pts, frame.time_base, frame.pict_type = count, Fraction(1, FPS), 0
            out.mux(video.encode(frame))
        samples = 0
        for frame in _looped(original, audio=0):
            if samples >= SECONDS * frame.sample_rate:
                break
            frame.pts, frame.time_base = samples, Fraction(1, frame.sample_rate)
            samples += frame.samples
            out.mux(audio.encode(frame))
        out.mux([*video.encode(), *audio.encode()])


def _looped(path: Path, **stream: int) -> Iterator:
    while True:
        with av.open(str(path)) as file:
            yield from file.decode(**stream)


def repeat(short: Path, path: Path, seconds: int) -> None:
    with av.open(str(path), "w") as out:
        streams = []
        for start_s in range(0, seconds, SECONDS):
            with av.open(str(short)) as part:
                streams = streams or [
                    out.add_stream_from_template(stream, opaque=True) for stream in part.streams
                ]
                for packet in part.demux():
                    if not packet.size or not 0 <= packet.pts * packet.time_base < SECONDS:
                        continue
                    shift = round(start_s / packet.time_base)
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    if packet.pts * packet.time_base < seconds:
                        packet.stream = streams[packet.stream.index]
                        out.mux(packet)
