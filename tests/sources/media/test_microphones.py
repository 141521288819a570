"""PortAudio on a virtual four-channel interface: ALSA's PulseAudio plugin and a null sink."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest

from analyzer.setup.meeting import Meeting, Participant
from analyzer.sources.media.feeds import prepare
from analyzer.sources.media.microphones import list_microphones
from tests.support import program
from tests.support.brokers import eventually
from tests.support.feeds import Running
from tests.support.media import alone, recording

ALSA = """
pcm.!default { type pulse; device desk.monitor }
pcm.desk_interface { type pulse; device desk.monitor; hint.description "Desk" }
"""
CHANNELS = "front-left,front-right,rear-left,rear-right"  # ALSA's order


class Interface:
    """Plays speech on its third channel, and the same 20 dB quieter on its first."""

    def __init__(self, folder):
        self._folder, self._processes = folder, []
        (recording()[32_000:, None] * np.float32([0.1, 0, 1, 0])).tofile(folder / "sound")

    def plug(self):
        socket = self._folder / "socket"
        socket.unlink(missing_ok=True)
        modules = [
            f"module-native-protocol-unix socket={socket} auth-anonymous=1",
            f"module-null-sink sink_name=desk norewinds=1 channels=4 channel_map={CHANNELS}",
        ]
        server = [program("pulseaudio"), "-n", "--use-pid-file=no", "--exit-idle-time=-1"]
        self._start(*server, *(f"--load={module}" for module in modules))
        eventually(socket.exists)
        sound = ["--raw", "--format=float32le", "--rate=16000", "--channels=4"]
        self._start(program("pacat"), *sound, f"--channel-map={CHANNELS}", self._folder / "sound")

    def unplug(self):
        while self._processes:
            process = self._processes.pop()
            process.terminate()
            process.wait()

    def _start(self, *command):
        self._processes.append(subprocess.Popen(command, stderr=subprocess.DEVNULL))


@pytest.fixture
def interface(data, monkeypatch):
    with tempfile.TemporaryDirectory() as name:  # short, as a socket's path must be
        folder = Path(name)
        (folder / "alsa.conf").write_text(ALSA)
        monkeypatch.setenv("ALSA_CONFIG_PATH", str(folder / "alsa.conf"))
        monkeypatch.setenv("PULSE_SERVER", f"unix:{folder}/socket")
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={folder}/none")
        monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", f"unix:path={folder}/none")
        for variable in ("PULSE_RUNTIME_PATH", "PULSE_STATE_PATH", "XDG_CONFIG_HOME"):
            monkeypatch.setenv(variable, name)
        monkeypatch.setenv("PULSE_COOKIE", str(folder / "cookie"))
        device = Interface(folder)
        device.plug()
        yield device
        device.unplug()


def speaks(event):
    return event.voice and np.mean(event.voice.probability) > 0.7


def test_people_on_one_interface_each_hear_their_own_channel(interface):
    (device,) = [device for device in list_microphones() if device.name == "desk_interface"]
    people = [Participant(id=f"P{n}", audio=device.address, audio_channel=n) for n in (1, 3, 4)]
    meeting = Meeting(id="test", participants=people)
    assert prepare(meeting).participants[0].audio == "mic:desk_interface"
    with Running(meeting) as run:
        second = run.until(speaks).second  # on the quiet channel, which hears less of faint words
    quiet, loud, silent = next(events for events in run.seconds if events[0].second == second)
    assert np.subtract(loud.voice.level_db, quiet.voice.level_db) == pytest.approx(20, abs=0.5)
    assert np.mean(loud.voice.probability) > 0.5
    assert (max(silent.voice.probability), max(silent.voice.level_db)) == (0, -100)


def test_pictures_go_on_while_a_microphone_is_unplugged_and_it_returns(interface):
    with Running(alone("lavfi:testsrc=s=64x48", audio="mic:DESK", audio_channel=3)) as run:
        run.until(speaks)
        interface.unplug()
        assert run.until(lambda e: run.link.state == "reconnecting" and not e.voice).frames
        interface.plug()
        run.until(speaks)
    assert run.link.reconnects == 1


def test_the_default_microphone_is_heard_and_an_unknown_one_is_named(interface):
    with Running(alone(audio="mic:default")) as run:
        run.until(speaks)
    with Running(alone(audio="mic:99")) as run:
        run.until(lambda _: run.link.state == "reconnecting")
    assert "mic:99: no such microphone" in run.link.detail


def test_portaudio_is_loaded_only_for_a_microphone():
    code = "import sys, analyzer.sources.media.seconds; sys.exit('sounddevice' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
