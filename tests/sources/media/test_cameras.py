"""No camera is attached, so these check what would be asked of each platform's driver."""

from fractions import Fraction
from types import SimpleNamespace

import av
import pytest

from analyzer.sources.media import cameras, microphones, streams
from analyzer.sources.media.cameras import Device, camera_attempts, find_device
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


@pytest.mark.parametrize("offered", [29.97, 60, 59.94, 50, 24, 23.976])
def test_a_mac_camera_with_one_rate_opens(offered, monkeypatch):
    """FFmpeg's avfoundation.m, configure_video_device: a rate must be within 0.01 of a mode's."""

    def capture_card(name, *_, container_options, timeout):
        rate = Fraction(container_options["framerate"])
        if abs(rate - offered) >= 0.01 or "video_size" in container_options:
            raise av.ArgumentError(22, "Invalid argument")
        return rate

    monkeypatch.setattr(cameras, "DRIVER", "avfoundation")
    monkeypatch.setattr(cameras, "list_cameras", lambda: [Device("camera:0", "Card", "0")])
    monkeypatch.setattr(av, "open", capture_card)
    assert float(cameras.open_camera("camera:0", (1, 1))) == pytest.approx(offered, abs=0.01)


def test_windows_lists_cameras_with_no_microphone(monkeypatch):
    """FFmpeg's dshow.c: dshow_get_device_list fails with the audio search; list_devices logs."""

    def no_microphone(_):
        raise av.FFmpegError(5, "Input/output error")

    def listing(*_, container_options):
        assert container_options == {"list_devices": "true"}
        for title, kinds in [
            ("HD (Pro) Cam", "video"),
            ("Broken", "none"),
            ("Card", "audio, video"),
        ]:
            for text in (f'"{title}"', f" ({kinds}", ")", "\n", f'  Alternative name "@{title}"\n'):
                av.logging.log(av.logging.INFO, "dshow", text)
        raise av.ExitError(1, "Immediate exit requested")

    monkeypatch.setattr(cameras, "DRIVER", "dshow")
    monkeypatch.setattr(av.device, "enumerate_input_devices", no_microphone)
    monkeypatch.setattr(av, "open", listing)
    assert cameras.list_cameras() == [
        Device("camera:0", "HD (Pro) Cam", "@HD (Pro) Cam"),
        Device("camera:1", "Card", "@Card"),
    ]
    assert av.logging.get_level() is None


def test_windows_lists_each_microphone_once_and_finds_it_by_any_of_its_names(monkeypatch):
    """PortAudio lists a device for each host API, and MME's szPname holds 31 characters."""
    names = ["Microphone (Logitech HD Webcam C270)", "Microphone (Yeti)"]
    systems = ["MME", "Windows DirectSound", "Windows WASAPI"]
    offered = [(api, name if api else name[:31]) for api in range(3) for name in names]
    assert offered[0][1].endswith(" ")
    devices = [
        {"index": index, "hostapi": api, "name": name, "max_input_channels": 2}
        for index, (api, name) in enumerate(offered)
    ]
    portaudio = SimpleNamespace(
        query_devices=lambda: devices, query_hostapis=lambda: [{"name": name} for name in systems]
    )
    monkeypatch.setattr(microphones, "_portaudio", lambda: portaudio)
    assert [device.name for device in microphones.list_microphones()] == names
    wanted = [*(name for _, name in offered), "yeti", "0", "5"]
    found = [microphones.find_microphone(f"mic:{name}").handle for name in wanted]
    assert found == [2, 3, 2, 3, 2, 3, 3, 0, 5]
