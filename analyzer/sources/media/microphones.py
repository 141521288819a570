"""Microphones, through PortAudio, which is loaded only when one is used."""

import contextlib
import queue
import threading
from collections.abc import Callable, Iterator
from typing import Any

import av
import numpy as np

from analyzer.perception.network import silenced_stderr
from analyzer.perception.voice import Samples
from analyzer.setup.meeting import Media, Meeting
from analyzer.sources.media.cameras import Device, find_device, matching
from analyzer.sources.media.clock import SourceClock
from analyzer.sources.media.containers import check_channels
from analyzer.sources.media.sound import Resampler
from analyzer.sources.media.source import MediaSource, amended
from bridge.errors import UserError

DEFAULT = "mic:default"
# The best first. MME cuts names to 31 characters, and WASAPI is particular about threads.
WINDOWS_SYSTEMS = ("Windows DirectSound", "Windows WASAPI", "MME")
BLOCK_S = 0.04
QUEUE_BLOCKS = 50
VIRTUAL_CHANNELS = 32  # PulseAudio and PipeWire claim this many or more, whatever is behind them

_portaudio_lock = threading.RLock()  # PortAudio is not safe to open and close from two threads
_open_streams: set[Any] = set()


def _portaudio() -> Any:
    try:
        with silenced_stderr():  # it hides stderr too as it starts, and two must not overlap
            import sounddevice
    except OSError:
        raise UserError(
            "microphones need the PortAudio library (Debian, Ubuntu: apt install libportaudio2)"
        ) from None
    except Exception as error:  # its PortAudioError cannot be named when the import fails
        raise UserError(f"the sound system does not start: {error.args[0]}") from error
    return sounddevice


def list_microphones() -> list[Device]:
    """List each input once, though Windows offers it through each of its sound systems."""
    inputs = _inputs()
    best = next((system for system in WINDOWS_SYSTEMS if system in dict(inputs)), None)
    return [device for system, device in inputs if best in (None, system)]


def find_microphone(address: str) -> Device:
    """A number, or a name that only another sound system uses, is found there."""
    devices = matching(address, list_microphones()) or [device for _, device in _inputs()]
    return find_device(address, devices, "microphone")


def _inputs() -> list[tuple[str, Device]]:
    """Return every input after the name of its sound system."""
    portaudio = _portaudio()
    with _portaudio_lock:
        systems = portaudio.query_hostapis()
        return [
            (
                systems[d["hostapi"]]["name"],
                Device(f"mic:{d['index']}", d["name"].strip(), d["index"], d["max_input_channels"]),
            )
            for d in portaudio.query_devices()
            if d["max_input_channels"]
        ]


def with_named_microphones(meeting: Meeting) -> Meeting:
    """Turn numbers into names before any worker starts.

    ALSA leaves a busy device out of the list, so numbers shift as workers open theirs.
    """
    try:
        devices = list_microphones()
    except UserError:  # each feed reports it, and its pictures still run
        return meeting
    names = [device.name for device in devices]

    def named(media: Media) -> dict[str, str]:
        if media.audio and media.audio.startswith("mic:") and media.audio != DEFAULT:
            with contextlib.suppress(UserError):  # it may be plugged in later
                name = find_device(media.audio, devices, "microphone").name
                if names.count(name) == 1:
                    return {"audio": f"mic:{name}"}
        return {}

    return amended(meeting, named)


def microphone_sound(
    source: MediaSource, now: Callable[[], float], timeout_s: float
) -> Iterator[tuple[float, Samples]]:
    """Yield runs of samples with their meeting times, until the device fails."""
    blocks: queue.Queue[tuple[float, float, Samples]] = queue.Queue(QUEUE_BLOCKS)
    count = 0

    def arrived(samples: Samples, length: int, *_: object) -> None:
        nonlocal count
        count += length
        with contextlib.suppress(queue.Full):  # the count goes on, so the gap stays a gap
            blocks.put_nowait((count, now(), samples.copy()))

    clock, resampler = SourceClock(), Resampler()
    with _input_stream(source, arrived) as stream:
        rate, layout = round(stream.samplerate), f"{stream.channels} channels"
        while True:
            try:
                end, arrival_s, samples = blocks.get(timeout=timeout_s)
            except queue.Empty:
                raise TimeoutError from None
            frame = av.AudioFrame.from_ndarray(np.reshape(samples, (1, -1)), "flt", layout)
            frame.sample_rate = rate
            yield clock.place(end / rate, arrival_s) - len(samples) / rate, resampler.convert(frame)


@contextlib.contextmanager
def _input_stream(source: MediaSource, callback: Callable[..., None]) -> Iterator[Any]:
    portaudio = _portaudio()
    try:
        with _portaudio_lock:
            if not _open_streams:  # PortAudio sees a replugged device only when it starts afresh
                with contextlib.suppress(portaudio.PortAudioError):  # the last start failed
                    portaudio._terminate()
                with silenced_stderr():
                    portaudio._initialize()
            stream = _open(portaudio, source, callback)
            _open_streams.add(stream)
        try:
            stream.start()
            yield stream
        finally:
            with _portaudio_lock:
                _open_streams.remove(stream)
                stream.close()
    except portaudio.PortAudioError as error:
        raise UserError(f"{source.name}: {error.args[0]}") from None


def _open(portaudio: Any, source: MediaSource, callback: Callable[..., None]) -> Any:
    if source.address != DEFAULT:
        index = find_microphone(source.address).handle
    elif (index := portaudio.default.device["input"]) < 0:
        raise UserError(f"{source.name}: this machine has no microphone")
    device = portaudio.query_devices(index)
    available, rate = device["max_input_channels"], device["default_samplerate"]
    check_channels(source, available)
    # Asked for fewer channels than it has, a sound system may mix the rest into them.
    highest = max(channel or 1 for channel in source.heard.values())
    channels = available if available < VIRTUAL_CHANNELS else min(highest + highest % 2, available)
    return portaudio.InputStream(
        device=index,
        channels=channels,
        samplerate=rate,
        blocksize=round(rate * BLOCK_S),
        dtype="float32",
        callback=callback,
    )
