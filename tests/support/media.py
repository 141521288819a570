"""Small media files with known content: a real face that turns each second, and real speech."""

import csv
import functools
from fractions import Fraction

import av
import cv2
import numpy as np

from analyzer.setup.meeting import Meeting, Participant
from analyzer.sources.feed import Link
from analyzer.sources.media.feeds import capture_feeds, prepare
from tests.support import DATA

RATE = 16_000
PANS = (-30, 30, 0)  # the head's turn in second s is PANS[s % 3]


@functools.cache
def photo(pan):
    """Return a 384 x 288 BGR photograph of a head turned by `pan` degrees."""
    with (DATA / "head_pose" / "labels.csv").open() as labels:
        rows = (
            r for r in csv.DictReader(labels) if (r["pan_deg"], r["tilt_deg"]) == (str(pan), "0")
        )
        return cv2.imread(str(DATA / "head_pose" / next(rows)["file"]))


@functools.cache
def recording(name="trn03"):
    """Return 30 s of a meeting. In the default one, someone speaks throughout."""
    with av.open(str(DATA / "speech" / f"{name}.flac")) as file:
        sound = np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
    return (sound / -np.iinfo(sound.dtype).min).astype(np.float32)


def turns(seconds):
    """Return sound with speech in the odd seconds and a faint hiss in the even ones."""
    spoken = np.arange(round(seconds * RATE)) // RATE % 2 == 1
    hiss = np.random.default_rng(0).normal(0, 1e-4, len(spoken))
    return (spoken * np.resize(recording()[2 * RATE : 3 * RATE], len(spoken)) + hiss).astype("f4")


def write(
    path,
    seconds=3,
    *,
    times=None,
    draw=lambda time_s: photo(PANS[int(time_s) % 3]),
    sway=2,
    codec="libx264",
    pixels="yuv420p",
    options=None,
    rate=25,
    setup=lambda video: None,
    sound=None,
    sound_codec="aac",
    sound_rate=RATE,
    layout="mono",
    **container,
):
    """Write pictures (unless `codec` is None) and `sound` [sample] or [sample, channel] at RATE."""
    with av.open(f"file:{path}", "w", **container) as file:
        video = audio = None
        if codec:
            if options is None and codec == "libx264":
                options = {"preset": "superfast", "g": str(rate)}
            video = file.add_stream(codec, rate=rate, options=options or {})
            encoder = video.codec_context
            encoder.height, encoder.width = draw(0).shape[:2]
            encoder.pix_fmt, encoder.thread_count = pixels, 1
            if not codec.startswith("libx26"):
                encoder.bit_rate = 1_000_000
            setup(video)
        if sound is not None:
            audio = file.add_stream(sound_codec, rate=sound_rate, layout=layout)
            audio.codec_context.bit_rate = 48_000
        packets = []
        if video:
            for time_s in np.arange(seconds * rate) / rate if times is None else times:
                # A face that never moves is taken for a photograph.
                image = np.roll(draw(time_s), int(3 * time_s) % 2 * sway, axis=0)
                frame = av.VideoFrame.from_ndarray(image, "bgr24")
                frame.pts, frame.time_base = round(time_s * rate), Fraction(1, rate)
                packets += video.encode(frame)
            packets += video.encode()
        if audio:
            own_layout = layout if sound.ndim > 1 else "mono"
            for start in range(0, len(sound), 1600):
                part = np.ascontiguousarray(sound[start : start + 1600]).reshape(1, -1)
                frame = av.AudioFrame.from_ndarray(part, "flt", own_layout)
                frame.sample_rate, frame.pts, frame.time_base = RATE, start, Fraction(1, RATE)
                packets += audio.encode(frame)
            packets += audio.encode()
        file.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def alone(video=None, meeting=None, **settings):
    """Return a meeting of one."""
    person = Participant(id="P1", video=video and str(video), **settings)
    return Meeting(id="test", participants=[person], **meeting or {})


def observed(meeting, link=None):
    """Return each participant's events from a meeting of files."""
    events = {}
    for feed in capture_feeds(prepare(meeting)):
        for second in feed.events(link or Link()):
            for event in second:
                events.setdefault(event.participant, []).append(event)
    return events


def yaws(events):
    return [event.face and float(np.median(event.face.yaw_deg)) for event in events]


def speech(events):
    return [event.voice and bool(np.mean(event.voice.probability) > 0.5) for event in events]
