"""`run` through an evening's troubles, with real RTSP cameras and both kinds of broker at once."""

import re
import resource
import signal
import stat
import time
from types import SimpleNamespace

import pytest

from analyzer.common.outputs import in_use
from tests.support import cli, program
from tests.support.brokers import eventually, free_port
from tests.support.games import read_frames
from tests.support.media import write
from tests.support.rtsp import rtsp_server
from tests.support.wire import gone

IDS = ["P1", "P2", "P3"]
DEAD_S = 10


@pytest.fixture
def cameras(data, tmp_path):
    write(tmp_path / "clip.mp4", 6, rate=10)
    with rtsp_server(tmp_path) as server:
        made = [server.camera(id_, tmp_path / "clip.mp4") for id_ in IDS]
        seats = ", ".join(f'{{id = "{id_}", video = "{server.url(id_)}"}}' for id_ in IDS)
        (tmp_path / "m.toml").write_text(f'layout = "table"\nfps = 3\nparticipants = [{seats}]')
        yield SimpleNamespace(first=made[0], port=server.port)


def present(frame):
    return [id_ for id_, score in frame["participants"].items() if score["present"]]


def next_frame_end(stock, who):
    """Wait for a frame with just these people, and return its second's end as Unix time."""
    frame = stock.next_frame(lambda frame: present(frame) == who)
    return stock.messages("roster")[-1]["start_time"] + frame["second"] + 1


def test_an_evening(cameras, mosquitto, background, tap, tmp_path):
    embedded = SimpleNamespace(port=free_port())
    stocks = [tap(mosquitto)]
    runs = [
        background("run", "m.toml", "--broker", mosquitto.url, "--no-dashboard", "--scores", "0.s"),
        background(
            "run", "m.toml", "--broker-port", embedded.port, "--record=1", "--scores", "1.s"
        ),
    ]
    for run in runs:
        run.says("Recording measurements, with no pictures or sound, to")
    stocks.append(tap(embedded))
    for stock in stocks:
        next_frame_end(stock, IDS)
        stock.next_frame(lambda frame: frame["participants"]["P1"]["suspicion"] is not None)

    # A camera dies for ten seconds, and the others go on.
    cameras.first.stop()
    died = time.time()
    for stock in stocks:
        stock.next_frame(lambda frame: "P1" not in present(frame))
        eventually(lambda stock=stock: stock.messages("status/P1")[-1]["state"] == "reconnecting")
    time.sleep(max(died + DEAD_S - time.time(), 0))
    cameras.first.start()
    returned = time.time()
    for stock in stocks:
        next_frame_end(stock, IDS)
        start = stock.messages("roster")[-1]["start_time"]
        ends = {start + frame["second"] + 1: frame for frame in stock.frames()}
        absent = [frame for end, frame in ends.items() if died + 2 < end < returned]
        assert len(absent) >= DEAD_S - 3
        assert all("P1" not in present(frame) for frame in absent)
        assert any(present(frame) == IDS[1:] for frame in absent)
        assert any("P1" in present(f) for end, f in ends.items() if returned < end < returned + 5)
        assert all(frame["participants"]["P1"]["looks_at"] is None for frame in absent)
        suspicion = [frame["participants"]["P1"]["suspicion"] for frame in absent]
        assert set(suspicion) == {suspicion[0]} != {None}

    # A worker crashes, leaves its will and is started again. The host prompts and marks.
    for run, stock in zip(runs, stocks, strict=True):
        run.children()[0].kill()
        stock.publish("meetings/m/marks", {"kind": "look", "participant": "P2"})
    for run, stock in zip(runs, stocks, strict=True):
        run.says("crashed (status -9); starting it again")
        assert any(s["state"] == "offline" for id_ in IDS for s in stock.messages(f"status/{id_}"))
        stock.next_frame(lambda frame: frame["scored"] and present(frame) == IDS)
        eventually(lambda stock=stock: any(s["prompt"] == "P2" for s in stock.messages("state")))
        assert any(control["prompt"] == "P2" for control in stock.messages("control/P3"))
        stock.publish("meetings/m/marks", {"kind": "end"})
        stock.publish("meetings/m/marks", {"kind": "roles", "deceivers": ["P3"]})

    for number, (run, stock) in enumerate(zip(runs, stocks, strict=True)):
        stock.next_frame(lambda frame: not frame["scored"])
        (recording,) = (tmp_path / ("1" if number else "recordings")).iterdir()
        assert in_use(recording)
        workers = run.children()
        run.send_signal(signal.SIGINT)
        run.ends()
        stock.wait_for_end()
        assert len(workers) == len(IDS)
        assert all(map(gone, workers))
        assert stat.S_IMODE(recording.stat().st_mode) == 0o600
        assert b'"deceivers":["P3"]' in recording.read_bytes()
        live = read_frames(tmp_path / f"{number}.s")
        assert [frame["second"] for frame in live] == list(range(len(live)))
        cli("analyze", recording, "--scores", tmp_path / "again.s")
        assert read_frames(tmp_path / "again.s") == live
    assert stocks[0].retained() == ["meetings/m/state"]


def test_a_run_connects_only_to_its_sources_and_its_broker(cameras, background, tmp_path):
    port, calls = free_port(), "trace=connect,sendto,sendmsg,sendmmsg"
    strace = [program("strace"), "-f", "--seccomp-bpf", "-e", calls, "-o", "calls.txt"]
    args = ["m.toml", "--seconds", 5, "--broker-port", port, "--port", 0, "--scores", "s.jsonl"]
    run = background("run", *args, prefix=strace)
    eventually(lambda: run.poll() is not None)
    run.ends()
    assert len(read_frames(tmp_path / "s.jsonl")) == 5
    lines = [
        line for line in (tmp_path / "calls.txt").read_text().splitlines() if "AF_INET" in line
    ]
    assert all('inet_addr("127.0.0.1")' in line for line in lines)
    reached = {int(re.search(r"htons\((\d+)", line)[1]) for line in lines}
    assert port in reached
    assert reached <= {port, cameras.port}


def test_a_full_disk_stops_the_recording_and_scoring_goes_on(
    data, broker, background, tap, tmp_path
):
    """The system refuses to let any file grow past a few kB."""

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2500, 2500))

    stock, game = tap(broker), data / "resistance/network/network7.csv.gz"
    args = ["--seconds", 4, "--broker", broker.url, "--no-dashboard", "--scores", "s.jsonl"]
    run = background("run", game, *args, preexec_fn=fill_disk)
    run.says("the recording has stopped (File too large); scoring goes on").ends()
    assert "no more scores are written" in run.output
    stock.wait_for_end()
    assert stock.seconds() == [0, 1, 2, 3]
    assert stock.messages("state")[0]["recording"]
    assert not stock.messages("state")[-2]["recording"]
    assert "network7" in cli("analyze", *(tmp_path / "recordings").iterdir()).stdout


def test_with_no_file_it_tries_the_default_devices(tmp_path):
    args = ["--seconds", 2, "--no-record", "--no-dashboard", "--scores", "s.jsonl"]
    assert "default camera and microphone" in cli("run", *args, cwd=tmp_path).stderr
    assert [list(frame["participants"]) for frame in read_frames(tmp_path / "s.jsonl")] == [
        ["P1"]
    ] * 2
    assert not (tmp_path / "recordings").exists()


def test_a_folder_that_cannot_hold_recordings_is_refused_at_the_start(data, tmp_path):
    (tmp_path / "recordings").write_text("a file")
    done = cli("run", data / "resistance/network/network7.csv.gz", cwd=tmp_path, status=1)
    assert "use --record FOLDER or --no-record" in done.stderr
