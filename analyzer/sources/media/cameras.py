"""Webcams, through the capture system of each platform."""

import contextlib
import itertools
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import av
from av.container import Flags, InputContainer

from analyzer.sources.media.containers import SIZE_LIMIT
from bridge.errors import UserError

DRIVER = {"darwin": "avfoundation", "win32": "dshow"}.get(sys.platform, "v4l2")
SIZES = ("1280x720", "640x480")
RATES = ("30", "30000/1001", "25", "24", "24000/1001", "20", "15", "50", "60", "60000/1001", "10")
# Compressed pictures first: raw 720p fills a USB 2 bus with one camera.
MODES = {
    "v4l2": [{"input_format": "mjpeg", "framerate": "30"}, {"framerate": "30"}],
    # PyAV cannot name a codec to DirectShow, but over USB 2 only MJPEG reaches this rate.
    # Its default buffer holds a single raw frame.
    "dshow": [{"framerate": "30", "rtbufsize": "32M"}, {"rtbufsize": "32M"}],
    # AVFoundation refuses any rate that the camera does not list, its own default included.
    "avfoundation": [{"framerate": rate, "pixel_format": "nv12"} for rate in RATES],
}
DSHOW_LISTING = re.compile(r'"(?P<title>.+)" \((?P<kinds>.*)\)\s+Alternative name "(?P<name>.+)"')


@dataclass(frozen=True)
class Device:
    address: str  # as written in a meeting file
    name: str
    handle: str | int  # what the driver opens
    channels: int = 0


def list_cameras() -> list[Device]:
    try:
        found = av.device.enumerate_input_devices(DRIVER)
    except av.FFmpegError, ValueError:  # no devices, or an FFmpeg built without the driver
        found = _dshow_listing() if DRIVER == "dshow" else []
    cameras = [d for d in found if not d.media_types or "video" in d.media_types]
    cameras = [d for d in cameras if not d.description.startswith("Capture screen")]
    if DRIVER == "v4l2":
        numbered = {int(d.name.removeprefix("/dev/video")): d for d in cameras if _films(d.name)}
    else:
        numbered = dict(enumerate(cameras))
    return [Device(f"camera:{n}", d.description, d.name) for n, d in sorted(numbered.items())]


def _dshow_listing() -> list[av.device.DeviceInfo]:
    """Read the devices from FFmpeg's log: its own list fails whole if there is no microphone."""
    level = av.logging.get_level()
    with av.logging.Capture(local=False) as messages:  # all threads', which may hold passwords
        av.logging.set_level(av.logging.INFO)
        try:
            with contextlib.suppress(av.FFmpegError, ValueError):  # it always ends in an error
                av.open("list", "r", "dshow", container_options={"list_devices": "true"})
        finally:
            av.logging.set_level(level)
    return [
        av.device.DeviceInfo(found["name"], found["title"], False, found["kinds"].split(", "))
        for found in DSHOW_LISTING.finditer("".join(text for _, _, text in messages))
    ]


def _films(node: str) -> bool:
    """Linux gives a webcam a second node, for metadata, under the same name."""
    index = Path("/sys/class/video4linux", Path(node).name, "index")
    return not index.exists() or index.read_text().strip() == "0"


def matching(address: str, devices: list[Device]) -> list[Device]:
    """Return the devices with this number, or this whole name, or else this part of a name."""
    wanted = address.partition(":")[2].strip()
    matches = [d for d in devices if d.address == address or d.name == wanted]
    if matches or wanted.isdigit():
        return matches
    return [d for d in devices if wanted.casefold() in d.name.casefold()]


def find_device(address: str, devices: list[Device], kind: str) -> Device:
    matches = matching(address, devices)
    if len(matches) > 1:
        choices = ", ".join(f"{d.address} ({d.name})" for d in matches)
        raise UserError(f"{address}: it could be {choices}; use a number")
    if not matches:
        raise UserError(f"{address}: no such {kind} (`meeting-analyzer check` lists them)")
    return matches[0]


def camera_attempts(driver: str, handle: str) -> list[tuple[str, dict[str, str]]]:
    """Return what to open, with the options to try in turn, the best first."""
    name = {"dshow": f"video={handle}", "avfoundation": f"{handle}:none"}.get(driver, handle)
    tries = [mode | {"video_size": size} for size, mode in itertools.product(SIZES, MODES[driver])]
    tries += MODES[driver] if driver == "avfoundation" else [{}]  # the camera's own choice
    return [(name, options) for options in tries]


def open_camera(address: str, timeout: tuple[float, float]) -> InputContainer:
    """Open "camera:0", or "lavfi:GRAPH", which is FFmpeg's synthetic device."""
    kind, _, wanted = address.partition(":")
    attempts: list[tuple[str, dict[str, str]]]
    if kind == "lavfi":
        driver, attempts = kind, [(wanted, {})]
    elif wanted.startswith("/"):  # such as /dev/v4l/by-id/..., which survives replugging
        driver, attempts = DRIVER, camera_attempts(DRIVER, wanted)
    else:
        found = list_cameras()
        camera = (
            found[0] if found and wanted == "default" else find_device(address, found, "camera")
        )
        driver, attempts = DRIVER, camera_attempts(DRIVER, str(camera.handle))
    # A read must not block, or the watchdog could not notice a camera that hangs.
    common = {"fflags": f"+{Flags.non_block.value}", "fpsprobesize": "0"}
    for name, options in attempts:
        try:
            return av.open(
                name, "r", driver, SIZE_LIMIT, container_options=common | options, timeout=timeout
            )
        except av.FFmpegError as error:
            failure = error
    raise failure
