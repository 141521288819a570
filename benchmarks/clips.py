"""Clips of a real talking face in the formats that cameras send, made once and cached."""

import os
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import av

from analyzer.paths import cache_dir
from tests.support import DATA

ORIGINAL = DATA / "talking" / "webcam_720p.mp4"
FPS = 30
SECONDS = 20


@dataclass(frozen=True)
class Format:
    size: tuple[int, int] = (1280, 720)
    codec: str = "libx264"
    options: dict[str, str] = field(default_factory=dict)
    pixels: str = "yuv420p"


# Each encoder runs at its own default quality, but for MJPEG, whose default is far below a
# webcam's.
FORMATS = {
    "720p": Format(),
    "480p": Format(size=(854, 480)),
    "1080p": Format(size=(1920, 1080)),
    "no-b-frames": Format(options={"bf": "0", "g": "60"}),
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
    if not ORIGINAL.exists():
        raise SystemExit(f"{ORIGINAL} is missing; set MEETING_ANALYZER_DATA")
    with av.open(str(ORIGINAL)) as original, av.open(str(path), "w") as out:
        video = out.add_stream(wanted.codec, rate=FPS, options=wanted.options)
        encoder = video.codec_context
        (encoder.width, encoder.height), encoder.pix_fmt = wanted.size, wanted.pixels
        encoder.thread_type = "FRAME"  # slices, PyAV's default, would make an unusual stream
        audio = out.add_stream_from_template(original.streams.audio[0])
        count = 0
        for packet in original.demux():
            if packet.stream.type == "audio":
                if packet.size and packet.pts * packet.time_base < SECONDS:
                    packet.stream = audio
                    out.mux(packet)
                continue
            for frame in packet.decode():
                # The original has 25 frames a second. Played faster, every frame still differs
                # from the last; repeats would be unfairly cheap to decode.
                frame.pts, frame.time_base, frame.pict_type = count, Fraction(1, FPS), 0
                if count < SECONDS * FPS:
                    out.mux(video.encode(frame))
                count += 1
        out.mux(video.encode())


def repeat(short: Path, path: Path, seconds: int) -> None:
    with av.open(str(path), "w") as out:
        streams = []
        for start_s in range(0, seconds, SECONDS):
            with av.open(str(short)) as part:
                streams = streams or [
                    out.add_stream_from_template(stream, opaque=True) for stream in part.streams
                ]
                for packet in part.demux():
                    if not packet.size or packet.pts < 0:
                        continue
                    shift = round(start_s / packet.time_base)
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    if packet.pts * packet.time_base < seconds:
                        packet.stream = streams[packet.stream.index]
                        out.mux(packet)
