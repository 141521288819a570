"""Opening a camera or a network stream, and reading its packets in meeting time."""

import errno
import time
from collections.abc import Callable, Iterator

import av
from av.container import InputContainer
from av.stream import Stream

from analyzer.sources.media.cameras import open_camera
from analyzer.sources.media.clock import SourceClock
from analyzer.sources.media.containers import SIZE_LIMIT, Packet, demux
from analyzer.sources.media.passwords import with_login
from analyzer.sources.media.source import MediaSource
from analyzer.sources.media.trust import SECURE, tls_options

OPEN_TIMEOUT_S = 4.0
SILENCE_S = 2.5  # without a packet; the watchdog then opens the source again
POLL_S = 0.01
MAX_REORDER_S = 0.5
NETWORK_OPTIONS = {
    # No "file": a playlist from the network must not read this machine's disk.
    "protocol_whitelist": "rtp,srtp,udp,tcp,tls,http,https,httpproxy,crypto,rtmp,rtmps,srt",
    "analyzeduration": "500000",  # microseconds; FFmpeg would study the stream for 5 s
    "fpsprobesize": "0",
    "max_delay": "200000",  # microseconds to wait for a UDP packet that is out of order
    "http_proxy": "",  # a proxy set in the environment would see the pictures and the password
    "threads": "1",
    **SIZE_LIMIT,
}
UNSTAMPED_FORMATS = ("mpjpeg", "mjpeg", "h264", "hevc")  # FFmpeg invents 25 frames a second


def open_live(source: MediaSource) -> InputContainer:
    """Open anything live but a microphone. FFmpeg's errors quote the URL: see `explain`."""
    timeout = (OPEN_TIMEOUT_S, SILENCE_S)
    if source.address.startswith(("camera:", "lavfi:")):
        return open_camera(source.address, timeout)
    options = NETWORK_OPTIONS | {"rtsp_transport": source.media.rtsp_transport}
    options |= tls_options(source.media)
    url = with_login(source.address, source.media)
    began_s = time.monotonic()
    try:
        return av.open(url, options=options, timeout=timeout)
    except av.FFmpegError:
        if time.monotonic() - began_s >= OPEN_TIMEOUT_S:  # RTSP calls a time-out "invalid data"
            raise TimeoutError from None
        raise


def explain(source: MediaSource, error: av.FFmpegError | TimeoutError | EOFError) -> str:
    """Describe a failure without the error's own text, which holds the password."""
    if isinstance(error, av.ExitError | TimeoutError):
        cause = "timed out: nothing is arriving"
    elif isinstance(error, EOFError):
        cause = "the stream ended"
    elif isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError):
        cause = "the login was refused (check `username` and the password)"
    elif source.address.startswith("camera:"):
        cause = (
            f"{error.strerror} (is the camera in use, or is this program not allowed to use it?)"
        )
    elif source.address.lower().startswith(SECURE) and error.errno == errno.EIO:
        cause = (
            "no secure connection could be made (if the camera has a certificate of its own, "
            "save it and name the file as `certificate`)"
        )
    else:
        cause = str(error.strerror)
    return f"{source.name}: {cause}"


def live_packets(
    container: InputContainer, streams: list[Stream], now: Callable[[], float]
) -> Iterator[tuple[float, Packet]]:
    """Yield packets with the meeting times at which they show, until the first stream fails."""
    clocks = {stream.index: SourceClock() for stream in streams}
    kind = container.format.name
    stamped = kind not in UNSTAMPED_FORMATS
    # A generator or a file on a web server would otherwise run as fast as it can be read.
    paced = kind in ("lavfi", "hls") or bool(container.duration)
    origin_s: float | None = None
    alive_s = time.monotonic()
    for packet in _polled(container, streams):
        if packet is not None and packet.stream is streams[0]:
            alive_s = time.monotonic()
        elif time.monotonic() - alive_s > SILENCE_S:
            raise TimeoutError
        if packet is None:
            continue
        if kind == "lavfi":
            packet.is_keyframe = True  # its frames are raw, but not marked so
        tick_s = float(packet.time_base)
        stamp = packet.pts if packet.dts is None else packet.dts
        stamp_s = stamp * tick_s if stamped and stamp is not None else None
        # Sound is sent when its last sample is in; a picture, at once.
        sound = isinstance(packet.stream, av.AudioStream)
        length_s = (packet.duration or 0) * tick_s if sound else 0.0
        if paced and stamp_s is not None:
            origin_s = time.monotonic() - stamp_s if origin_s is None else origin_s
            time.sleep(min(max(origin_s + stamp_s - time.monotonic(), 0), SILENCE_S))
        time_s = clocks[packet.stream_index].place(stamp_s, now() - length_s)
        if stamp_s is not None and packet.pts is not None:
            time_s += min(max(packet.pts * tick_s - stamp_s, 0), MAX_REORDER_S)
        yield time_s, packet
    raise EOFError


def _polled(container: InputContainer, streams: list[Stream]) -> Iterator[Packet | None]:
    """Yield None whenever a device has nothing ready."""
    while True:
        try:
            yield from demux(container, streams)
            return
        except av.BlockingIOError:
            time.sleep(POLL_S)
            yield None
