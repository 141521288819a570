import shutil
import signal
import subprocess
import time
from functools import partial

import psutil
import pytest

from tests.support import COMMAND, cli
from tests.support.games import read_frames


def test_a_real_meeting_with_speech_gives_every_second(data, tmp_path):
    ami, scores = data / "ami", tmp_path / "scores.jsonl"
    done = cli(
        "analyze", ami / "IS1001a.csv.gz", "--turns", ami / "IS1001a.rttm", "--scores", scores
    )
    frames = read_frames(scores)
    assert [frame["second"] for frame in frames] == list(range(len(frames)))
    assert "never evidence of lying" in done.stdout
    turns = [line.split() for line in (ami / "IS1001a.rttm").read_text().splitlines()]
    for id_, score in frames[-1]["participants"].items():
        spans = [(float(turn[3]), float(turn[4])) for turn in turns if turn[7] == id_]
        spoken = sum(min(span, max(len(frames) - start, 0)) for start, span in spans)
        assert score["talk_s"] == pytest.approx(spoken, abs=0.1)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "no such file"),
        ({"a.mp4": "not a video"}, "a.mp4"),
        ({"a.toml": "id = "}, "not valid TOML"),
        ({"a.toml": 'layout="table"\n[[participants]]\nid="P3"\nvideo="x.mp4"'}, '"P3": no file'),
        ({"a.csv": "name,role\n"}, "neither a look-at table"),
    ],
)
def test_bad_input_gives_one_clear_line(tmp_path, files, cause):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    done = cli("analyze", next(iter(files), "missing.mp4"), cwd=tmp_path, status=1)
    assert len(done.stderr.splitlines()) == 1 and cause in done.stderr


def test_scores_replace_only_earlier_scores(data, tmp_path):
    game = shutil.copy(data / "resistance/network/network7.csv.gz", tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    (tmp_path / "old.jsonl").write_text('{"type":"recording","format":1}\n')
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path in before:
        assert "another name" in cli("analyze", game, "--scores", path, status=1).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    for seconds in (3, 2):
        cli("analyze", game, "--seconds", seconds, "--scores", tmp_path / "scores.jsonl")
    assert len(read_frames(tmp_path / "scores.jsonl")) == 2


def test_ctrl_c_leaves_no_process_and_a_whole_scores_file(data, tmp_path):
    videos = sorted((data / "trial/video").iterdir(), key=lambda path: path.stat().st_size)[-2:]
    scores = tmp_path / "scores.jsonl"
    command = [*COMMAND, "analyze", *videos, "--scores", scores]
    heeded = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heeded) as run:
        while run.poll() is None and not (scores.exists() and scores.stat().st_size):
            time.sleep(0.01)
        workers = psutil.Process(run.pid).children()
        run.send_signal(signal.SIGINT)
        assert "Traceback" not in run.stderr.read()
    assert len(workers) == 2 and not any(worker.is_running() for worker in workers)
    assert run.returncode != 0 and read_frames(scores)
