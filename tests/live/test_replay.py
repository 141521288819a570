"""`replay` as a user runs it."""

import signal

import pytest

from tests.support import cli
from tests.support.brokers import eventually, free_port
from tests.support.games import read_frames
from tests.support.media import turns, write
from tests.support.wire import gone


@pytest.fixture(scope="module")
def clips(data, tmp_path_factory):
    """Two people, of whom one leaves early."""
    folder = tmp_path_factory.mktemp("clips")
    write(folder / "a.mp4", 12, rate=5, sound=turns(12))
    write(folder / "b.mp4", 3, rate=5)
    return folder / "a.mp4", folder / "b.mp4"


def analyzed(tmp_path, *args):
    cli("analyze", *args, "--scores", tmp_path / "analyzed.jsonl")
    return read_frames(tmp_path / "analyzed.jsonl")


def replayed(tmp_path, *args):
    cli("replay", *args, "--speed", "max", "--no-dashboard", "--scores", tmp_path / "replay.jsonl")
    return read_frames(tmp_path / "replay.jsonl")


@pytest.mark.parametrize(
    "files",
    [["resistance/network/network7.csv.gz"], ["ami/IS1008b.csv.gz", "ami/IS1008b.rttm"]],
    ids=["resistance", "ami"],
)
def test_both_brokers_and_analyze_give_the_same_frames(files, data, mosquitto, tap, tmp_path):
    args = [data / files[0], *(f"--turns={data / name}" for name in files[1:]), "--seconds", 150]
    expected, stock = analyzed(tmp_path, *args), tap(mosquitto)
    assert len(expected) == 150
    assert replayed(tmp_path, *args) == expected
    assert replayed(tmp_path, *args, "--broker", mosquitto.url) == expected

    stock.wait_for_end()
    assert stock.frames() == expected
    person, score = next(iter(expected[-1]["participants"].items()))
    assert stock.messages(f"scores/{person}")[-1].items() >= score.items()
    assert stock.retained() == [f"meetings/{expected[0]['meeting']}/state"]


def test_a_composed_table_gives_the_same_frames(
    broker, composed_table, composed_scores, tap, tmp_path
):
    stock, expected = tap(broker), read_frames(composed_scores)[:12]
    args = [composed_table / "meeting.toml", "--seconds", 12, "--broker", broker.url]
    assert replayed(tmp_path, *args) == expected
    stock.wait_for_end()
    assert stock.frames() == expected


def test_marks_two_passes_odd_ids_a_short_feed_and_a_seat_with_none(
    clips, mosquitto, tap, tmp_path
):
    (tmp_path / "marks.csv").write_text("time,mark,participant\n2,start,\n9,end,\n60,roles,a/#\n")
    (tmp_path / "m.toml").write_text(
        f"""id = "+/%"\nmarks = "marks.csv"\nparticipants = [{{id = "a/#", video = '{clips[0]}'}},
        {{id = "b", video = '{clips[1]}'}}, {{id = "moderator", player = false}}]"""
    )
    stock, args = tap(mosquitto), [tmp_path / "m.toml", "--two-pass"]
    frames = replayed(tmp_path, *args, "--broker", mosquitto.url)
    assert frames == analyzed(tmp_path, *args)
    assert [frame["scored"] for frame in frames] == [False] * 2 + [True] * 7 + [False] * 3
    stock.wait_for_end()
    assert [mark["kind"] for mark in stock.messages("marks")][-3:] == ["start", "end", "roles"]


def test_a_replay_keeps_its_pace_and_loses_nothing_to_a_broker_restart(
    data, broker, tap, background, tmp_path
):
    args = [data / "resistance/network/network7.csv.gz", "--seconds", 40]
    stock = tap(broker)
    replay = background(
        "replay", *args, "--speed", 10, "--broker", broker.url, "--scores", "s.jsonl"
    )
    stock.next_frame(lambda frame: frame["second"] >= 15)
    arrivals = [arrival for arrival, topic, _ in stock.heard if topic.endswith("dashboard")]
    broker.stop()
    broker.start()
    replay.says("Dashboard: http://127.0.0.1:").ends()
    assert arrivals[15] - arrivals[0] > 0.75
    assert read_frames(tmp_path / "s.jsonl") == analyzed(tmp_path, *args)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_replay_leaves_no_process_and_a_whole_file(stop, clips, background, tmp_path):
    scores = tmp_path / "scores.jsonl"
    (tmp_path / "m.toml").write_text(f"participants = [{{id = 'P1', video = '{clips[0]}'}}]")
    replay = background("replay", "m.toml", "--no-dashboard", "--scores", scores)
    eventually(lambda: scores.exists() and scores.stat().st_size)
    (worker,) = replay.children()
    replay.send_signal(stop)
    replay.ends(-stop if stop == signal.SIGKILL else 130)
    assert eventually(lambda: gone(worker), 10) if stop == signal.SIGKILL else gone(worker)
    seconds = [frame["second"] for frame in read_frames(scores)]
    assert seconds == list(range(len(seconds)))
    assert len(seconds) < 12


@pytest.mark.parametrize("command", ["replay", "capture", "serve"])
def test_an_unreachable_broker_is_one_line(command, data, tmp_path):
    looks = data / "resistance/network/network7.csv.gz"
    seats = ", ".join(f'{{id = "P{number}"}}' for number in range(1, 7))
    (tmp_path / "m.toml").write_text(f"looks = '{looks}'\nparticipants = [{seats}]")
    url = f"mqtt://127.0.0.1:{free_port()}"
    done = cli(command, "m.toml", "--broker", url, status=1, cwd=tmp_path)
    assert done.stderr.startswith(f"error: {url}: no MQTT broker answers")
    assert done.stderr.count("\n") == 1


def test_a_running_meeting_is_not_disturbed_and_a_dead_one_leaves_no_trace(
    data, mosquitto, tap, background, tmp_path
):
    args = [data / "resistance/network/network7.csv.gz", "--broker", mosquitto.url]
    stock = tap(mosquitto)
    background("serve", "--broker", mosquitto.url).says("Serving")
    first = background("replay", *args, "--no-dashboard")
    stock.next_frame()
    assert "already running" in cli("replay", *args, status=1).stderr
    first.kill()
    eventually(lambda: stock.state()["state"] == "waiting")
    before = stock.seconds()
    assert before == list(range(len(before)))  # so `serve` has left it alone

    assert replayed(tmp_path, *args, "--seconds", 5) == analyzed(tmp_path, args[0], "--seconds", 5)
    stock.wait_for_end()
    assert stock.seconds() == [*before, *range(5)]
