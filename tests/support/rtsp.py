"""A real RTSP server on loopback, and cameras that send a file to it in real time.

with rtsp_server(tmp_path) as server:
    camera = server.camera("P1", clip)   # camera.url, camera.stop(), camera.start()
"""

import base64
import contextlib
import hashlib
import itertools
import json
import socket
import subprocess
import threading
import time

import av

from tests.support import program
from tests.support.brokers import eventually, free_port

USER, PASSWORD = (
    "viewer",
    "s3cr@t#/%41x",
)  # needed to read a path that starts with "l", such as "locked"


def due_s(packet):
    """Sound leaves a camera when its last sample is in."""
    sound = packet.duration if packet.stream.type == "audio" else 0
    return float((packet.dts + sound) * packet.time_base)


class Camera:
    """Loops a file. Each start is a new stream whose timestamps begin again."""

    def __init__(self, url, path):
        self.url, self._path = url, str(path)
        self.start()

    def start(self):
        self._stop, sending = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._send, args=(sending,), daemon=True)
        self._thread.start()
        assert sending.wait(20)

    def stop(self):
        self._stop.set()
        self._thread.join()

    def _send(self, sending):
        with av.open(self._path) as file:
            options = {"rtsp_transport": "tcp"}
            with av.open(self.url, "w", "rtsp", container_options=options) as out:
                copies = [out.add_stream_from_template(s, opaque=True) for s in file.streams]
                out.start_encoding()
                self.began_s = time.monotonic()
                sending.set()
                for packet in self._looped(round(file.duration / av.time_base)):
                    if self._stop.wait(max(self.began_s + due_s(packet) - time.monotonic(), 0)):
                        return
                    packet.stream = copies[packet.stream.index]
                    out.mux(packet)

    def _looped(self, length_s):
        for start_s in itertools.count(0, length_s):
            with av.open(self._path) as file:
                # A file may store a second of pictures before their sound.
                for packet in sorted((p for p in file.demux() if p.size), key=due_s):
                    if 0 <= packet.pts * packet.time_base < length_s:
                        shift = round(start_s / packet.time_base)
                        packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                        yield packet


class Server:
    def __init__(self, port):
        self.port, self.cameras = port, []

    def url(self, name):
        return f"rtsp://127.0.0.1:{self.port}/{name}"

    def camera(self, name, path):
        self.cameras.append(Camera(self.url(name), path))
        return self.cameras[-1]

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@contextlib.contextmanager
def rtsp_server(folder):
    server = Server(free_port())
    digest = base64.b64encode(hashlib.sha256(PASSWORD.encode()).digest()).decode()
    anyone = [{"action": "publish"}, {"action": "read", "path": "~^[^l].*$"}]
    config = {
        "logLevel": "error",
        "rtspAddress": f"127.0.0.1:{server.port}",
        "rtspTransports": ["tcp"],
        **dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False),
        "authInternalUsers": [
            {"user": "any", "permissions": anyone},
            {"user": USER, "pass": f"sha256:{digest}", "permissions": [{"action": "read"}]},
        ],
        "paths": {"all_others": {}},
    }
    (folder / "mediamtx.yml").write_text(json.dumps(config))
    with subprocess.Popen([program("mediamtx"), "mediamtx.yml"], cwd=folder) as process:
        try:
            eventually(server.answers)
            yield server
        finally:
            for camera in server.cameras:
                camera.stop()
            process.terminate()
