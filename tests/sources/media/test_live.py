import contextlib
import http.server
import logging
import socket
import threading
import time

import av
import cv2
import numpy as np
import pytest

from analyzer.sources.media import streams
from analyzer.sources.media.intake import MediaAnalyzer
from tests.support.brokers import free_port
from tests.support.feeds import Running
from tests.support.media import alone, observed, photo, recording, turns, write, yaws
from tests.support.rtsp import PASSWORD, USER, rtsp_server

pytestmark = pytest.mark.usefixtures("data")

H265 = {"preset": "ultrafast", "x265-params": "log-level=none:keyint=15"}
RTP_JPEG = {"huffman": "default", "force_duplicated_matrix": "1"}
CODECS = {
    "h264-aac": {"sound_rate": 48_000},
    "h265-alaw": {"codec": "libx265", "options": H265, "sound_codec": "pcm_alaw"},
    "mjpeg-mulaw": {
        "codec": "mjpeg",
        "pixels": "yuvj420p",
        "options": RTP_JPEG,
        "sound_codec": "pcm_mulaw",
    },
    "h264-silent": {"sound": None},
}


def right_turn(path, **settings):
    """Two seconds of a head turned to its right, over speech."""
    usual = {"sound": recording()[32_000:64_000], "sound_rate": 8000, "rate": 15}
    return write(path, 2, draw=lambda _: photo(30), **usual | settings)


def whole(event):
    return event.face and event.frames >= 7


def speaks(event):
    return event.voice and max(event.voice.probability) > 0.8


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with rtsp_server(tmp_path_factory.mktemp("rtsp")) as running:
        yield running


@pytest.fixture(scope="module")
def clip(data, tmp_path_factory):
    return right_turn(tmp_path_factory.mktemp("clip") / "clip.mov", sound_rate=48_000)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(streams, "OPEN_TIMEOUT_S", 1.0)
    monkeypatch.setattr(streams, "SILENCE_S", 0.7)


@pytest.mark.parametrize("name", CODECS)
def test_rtsp_is_analysed_and_kept_in_each_codec(name, server, tmp_path):
    source = right_turn(tmp_path / "clip.mov", **CODECS[name])
    camera = server.camera(name, source)
    sound = "silent" not in name
    with Running(alone(camera.url, {"keep_video": str(tmp_path / "kept")})) as run:
        event = run.until(lambda e: whole(e) and (speaks(e) or not sound))
    camera.stop()
    assert yaws([event])[0] > 15
    assert (event.voice is not None) == sound
    assert run.link.reconnects == 0

    (kept,) = (tmp_path / "kept").iterdir()
    with av.open(str(kept)) as copy, av.open(str(source)) as original:
        assert (
            copy.streams.video[0].codec_context.name == original.streams.video[0].codec_context.name
        )
    offset_s = float(kept.stem.rpartition("-at")[2].removesuffix("s"))
    again = observed(alone(kept, offset_s=offset_s))["P1"][event.second]
    assert yaws([again]) == pytest.approx(yaws([event]), abs=3)
    assert bool(speaks(again)) == sound


def test_a_camera_that_dies_for_ten_seconds_is_absent_at_once_and_soon_back(server, clip):
    camera = server.camera("dying", clip)
    with Running(alone(camera.url)) as run:
        run.until(whole)
        camera.stop()
        died_s = run.link.now()
        assert run.until(lambda e: not e.observed).second + 1 <= died_s + 3
        run.until(lambda e: e.second >= died_s + 9)
        assert (run.link.state, run.events[-1].observed) == ("reconnecting", False)
        assert camera.url in run.link.detail
        camera.start()
        returned_s = run.link.now()
        assert run.until(lambda e: e.face).second + 1 <= returned_s + 5
        run.until(lambda e: whole(e) and speaks(e))
        assert (run.link.state, run.link.reconnects) == ("running", 1)
    camera.stop()
    assert 0 <= min(run.delays_s) <= max(run.delays_s) < 1  # a dead source holds no second up


def test_a_server_that_accepts_and_says_nothing_times_out_and_is_retried(impatient):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(20)
        url = f"rtsp://127.0.0.1:{listener.getsockname()[1]}/mute"
        with Running(alone(url)) as run, listener.accept()[0], listener.accept()[0]:
            run.until(lambda _: run.link.state == "reconnecting")
            assert "timed out" in run.link.detail
    assert not any(event.observed for event in run.events)


@contextlib.contextmanager
def phone(flowing):
    """An HTTP MJPEG camera. While `flowing` is clear, its sockets stay open and silent."""
    swaying = (cv2.imencode(".jpg", np.roll(photo(-30), by, axis=0))[1].tobytes() for by in (0, 2))
    head = b"--x\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n"
    parts = [head % (len(jpeg), jpeg) for jpeg in swaying]

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace;boundary=x")
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                while flowing.wait(20):
                    self.wfile.write(parts[int(3 * time.monotonic()) % 2])
                    time.sleep(1 / 12)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as web:
        threading.Thread(target=web.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{web.server_port}/video"
        web.shutdown()


def test_a_phone_that_stalls_with_its_socket_open_times_out_and_returns(impatient, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")  # it must not be used
    monkeypatch.setenv("no_proxy", "")
    flowing = threading.Event()
    flowing.set()
    with phone(flowing) as url, Running(alone(url)) as run:
        assert yaws([run.until(whole)])[0] < -15
        flowing.clear()
        run.until(lambda _: run.link.state == "reconnecting")
        assert "timed out" in run.link.detail
        flowing.set()
        run.until(whole)
        assert run.link.reconnects >= 1


@pytest.mark.parametrize("way", ["environment", "file", "typed", "escaped"])
def test_an_awkward_password_works(way, server, clip, tmp_path, monkeypatch):
    camera = server.camera(f"locked-{way}", clip)
    monkeypatch.setenv("CAMERA_PASSWORD", PASSWORD)
    (tmp_path / "secret").write_text(f"\ufeff{PASSWORD}\r\n", encoding="utf-8")
    typed = {"typed": "s3cr@t#/%2541x", "escaped": "s3cr%40t%23%2F%2541x"}.get(way)
    meeting = {
        "environment": alone(camera.url, username=USER, password_env="CAMERA_PASSWORD"),
        "file": alone(camera.url, username=USER, password_file=str(tmp_path / "secret")),
    }.get(way) or alone(camera.url.replace("://", f"://{USER}:{typed}@"))
    with Running(meeting) as run:
        assert yaws([run.until(lambda e: e.face)])[0] > 15
    camera.stop()


def test_a_refused_password_is_shown_nowhere(server, clip, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    url = server.url("locked").replace("://", f"://{USER}:wr@ng/hunter2@")
    with Running(alone(url)) as run:
        run.until(lambda _: run.link.state == "reconnecting")
    assert "login was refused" in run.link.detail
    assert f"***@127.0.0.1:{server.port}/locked" in caplog.text
    assert (
        "hunter2"
        not in f"{run.link} {run.feed} {run.feed.sources} {caplog.text} {capfd.readouterr()}"
    )


@pytest.fixture
def slow(monkeypatch):
    """Analysis that can manage five frames a second at most."""
    see = MediaAnalyzer.see
    monkeypatch.setattr(MediaAnalyzer, "see", lambda *args: (time.sleep(0.2), see(*args)))


@pytest.mark.parametrize("live", [True, False])
def test_slow_analysis_drops_frames_says_so_and_does_not_fall_behind(live, slow, server, tmp_path):
    path = write(tmp_path / "long.mp4", 7, rate=15, sound=turns(7), sound_rate=48_000)
    with Running(alone(server.camera("busy", path).url if live else path)) as run:
        run.until(lambda e: e.second >= 5)
        assert "too little CPU" in run.link.detail
    assert run.link.drops >= 10
    assert "overloaded" in run.states
    assert all(1 <= event.frames <= 7 and event.voice for event in run.events[3:6])
    assert max(run.delays_s[3:]) < 1.2  # analysing every frame would be 6 s late by now


def test_a_synthetic_device_runs_in_real_time_and_is_kept_in_a_new_file(clip, tmp_path):
    (tmp_path / "test-P1-take1-at0.000s.mkv").write_text("an earlier evening")
    graph = f"lavfi:movie={clip}:loop=0,setpts=N/15/TB,format=yuyv422[out0];sine=r=48000[out1]"
    with Running(alone(graph, {"keep_video": str(tmp_path)})) as run:
        event = run.until(lambda e: whole(e) and e.voice)
    assert event.frames <= 11
    assert event.voice.level_db == pytest.approx([-21.1] * 10, abs=1)  # the sine is at 1/8
    assert (tmp_path / "test-P1-take1-at0.000s.mkv").read_text() == "an earlier evening"
    (kept,) = tmp_path.glob("test-P1-take2-*.mkv")
    assert yaws(observed(alone(kept))["P1"][:1]) == pytest.approx(yaws([event]), abs=3)


def test_a_kept_video_holds_the_sound_of_a_separate_microphone(clip, tmp_path):
    camera = f"lavfi:movie={clip}:loop=0,setpts=N/15/TB,format=yuyv422"
    with Running(alone(camera, {"keep_video": str(tmp_path)}, audio="lavfi:sine=r=48000")) as run:
        first = run.until(lambda e: whole(e) and e.voice)
        run.until(lambda e: e.second > first.second + 1)
    (kept,) = tmp_path.glob("*.mkv")
    again = observed(alone(kept))["P1"][1]
    assert again.face
    assert again.voice.level_db == pytest.approx([-21.1] * 10, abs=1)  # the sine is at 1/8


def test_analysis_goes_on_when_video_cannot_be_kept(tmp_path, caplog):
    (tmp_path / "file").touch()
    with Running(
        alone("lavfi:testsrc=s=64x48", {"keep_video": str(tmp_path / "file" / "x")})
    ) as run:
        run.until(lambda e: e.frames)
    assert "no longer kept" in caplog.text
    assert run.link.reconnects == 0
