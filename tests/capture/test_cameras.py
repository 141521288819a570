"""No camera is attached, so these check what would be asked of each platform's driver."""

from types import SimpleNamespace

import av
import pytest

from analyzer.capture import cameras, streams
from analyzer.capture.cameras import Device, camera_attempts, find_device
from bridge.errors import UserError


@pytest.mark.parametrize(
    ("driver", "handle", "name"),
    [
        ("v4l2", "/dev/video2", "/dev/video2"),
        ("dshow", "Cam", "video=Cam"),
        ("avfoundation", "1", "1:none"),
    ],
)
def test_each_driver_is_asked_for_720p_first_and_any_size_last(driver, handle, name):
    attempts = camera_attempts(driver, handle)
    assert {opened for opened, _ in attempts} == {name}
    assert attempts[0][1]["video_size"] == "1280x720"
    assert "video_size" not in attempts[-1][1]


def test_a_camera_is_opened_in_the_first_mode_that_it_accepts(monkeypatch):
    def vga_only(name, *_, container_options, timeout):
        if container_options.get("video_size") != "640x480":
            raise av.ArgumentError(22, "Invalid argument")
        return name

    found = [av.device.DeviceInfo(f"/dev/video{n}", f"Cam {n}", False, []) for n in (4, 0)]
    monkeypatch.setattr(cameras, "DRIVER", "v4l2")
    monkeypatch.setattr(av.device, "enumerate_input_devices", lambda _: found)
    monkeypatch.setattr(av, "open", vga_only)
    assert cameras.open_camera("camera:4", (1, 1)) == "/dev/video4"
    assert cameras.open_camera("camera:default", (1, 1)) == "/dev/video0"


def test_a_device_is_found_by_number_or_name():
    devices = [Device("mic:1", "USB Audio 2", 1), Device("mic:5", "USB Audio", 5)]
    for address, handle in [("mic:5", 5), ("mic:USB Audio", 5), ("mic:audio 2", 1)]:
        assert find_device(address, devices, "microphone").handle == handle
    with pytest.raises(UserError, match=r"could be mic:1 .* mic:5"):
        find_device("mic:usb", devices, "microphone")
    with pytest.raises(UserError, match="no such microphone"):
        find_device("mic:2", devices, "microphone")


def test_a_camera_that_never_has_a_frame_ready_times_out(monkeypatch):
    def not_ready(_):
        raise av.BlockingIOError(11, "Resource temporarily unavailable")

    monkeypatch.setattr(streams, "SILENCE_S", 0.05)
    camera = SimpleNamespace(demux=not_ready, format=SimpleNamespace(name="v4l2"), duration=None)
    with pytest.raises(TimeoutError):
        next(streams.live_packets(camera, [SimpleNamespace(index=0)], lambda: 0.0))
