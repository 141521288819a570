"""`capture` and `serve` as separate processes that share only a broker."""

import json
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import cli
from tests.support.brokers import eventually
from tests.support.games import read_frames

OUTAGE_S = 30
WRONG_CLOCK = """
import time
real_time, real_monotonic = time.time, time.monotonic
time.time, time.monotonic = lambda: real_time() + 5, lambda: real_monotonic() + 5
"""


@pytest.fixture
def game(data, tmp_path):
    seats = ", ".join(f'{{id = "P{number}"}}' for number in range(1, 7))
    looks = data / "resistance/network/network7.csv.gz"
    (tmp_path / "m.toml").write_text(f"looks = '{looks}'\nparticipants = [{seats}]")
    return tmp_path / "m.toml"


def test_an_outage_and_a_killed_service_lose_no_second_and_count_none_twice(
    game, mosquitto, embedded, background, tap, tmp_path
):
    def evening(broker, listed, later_scores):
        folder, stock = tmp_path / str(broker.port), tap(broker)
        serve = ["serve", *listed, "--broker", broker.url, "--record", folder, "--scores"]
        capture = background("capture", game, "--broker", broker.url).says("Sending")
        first = background(*serve, folder / "1.scores")
        stock.next_frame(lambda frame: frame["second"] >= 1)

        broker.stop()
        time.sleep(OUTAGE_S)
        broker.start()
        stock = tap(broker)
        stock.next_frame(lambda frame: frame["second"] > OUTAGE_S + 5)

        time.sleep(0.3)  # in the middle of a second, with events taken but not acknowledged
        first.kill()
        first.wait()
        (recording,) = folder.glob("*.jsonl")
        with recording.open("ab") as file:
            file.write(b'{"type":"event","v":1,"partic')
        killed_at = stock.seconds()[-1]
        second = background(*serve, folder / later_scores)
        stock.next_frame(lambda frame: frame["second"] > killed_at + 4)
        for command in (second, capture):
            command.send_signal(signal.SIGTERM)
            command.ends()
        assert "resumed from its recording" in second.output
        assert list(folder.glob("*.jsonl")) == [recording]
        return [f for file in sorted(folder.glob("*.scores")) for f in read_frames(file)], recording

    with ThreadPoolExecutor() as threads:
        results = list(
            threads.map(evening, [mosquitto, embedded], [[], [game]], ["1.scores", "2.scores"])
        )
    cli("analyze", game, "--seconds", 300, "--scores", tmp_path / "whole.scores")
    whole = read_frames(tmp_path / "whole.scores")
    for frames, recording in results:
        assert len(frames) > OUTAGE_S + 10
        assert frames == whole[: len(frames)]
        lines = [line for line in recording.read_text().splitlines() if line.endswith("}")]
        events = [
            (r["participant"], r["second"]) for r in map(json.loads, lines) if "looks_at" in r
        ]
        assert len(events) == len(set(events))


def test_a_machine_whose_clock_is_wrong_lands_in_the_right_seconds(
    broker, background, tap, tmp_path
):
    (tmp_path / "m.toml").write_text(
        'layout = "call"\nparticipants = [{id = "P1", audio = "lavfi:sine,arealtime"},'
        '{id = "P2", video = "on-another-machine.mp4"}]'
    )
    (tmp_path / "sitecustomize.py").write_text(WRONG_CLOCK)
    stock, wrong = tap(broker), {**os.environ, "PYTHONPATH": str(tmp_path)}
    background("serve", "m.toml", "--broker", broker.url, "--no-record")
    eventually(lambda: stock.state().get("state") == "waiting")
    args = ["--only", "P1", "--seconds", 4, "--broker", broker.url]
    background("capture", "m.toml", *args, env=wrong).ends()
    stock.wait_for_end()

    start = stock.messages("roster")[-1]["start_time"]
    events = [(at, json.loads(event)) for at, topic, event in stock.heard if "/events/" in topic]
    assert len(events) == 4
    assert 0 < min(at - start - event["second"] - 1 for at, event in events) < 0.9
    assert stock.messages("status/P1")[-1]["clock_offset_s"] == pytest.approx(5, abs=0.4)
    assert any(frame["participants"]["P1"]["present"] for frame in stock.frames())
    assert stock.retained() == ["meetings/m/state"]
