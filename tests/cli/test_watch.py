"""`watch` and `dashboard`, the two commands that only listen."""

import asyncio
import os
import pty
from asyncio.subprocess import PIPE
from contextlib import asynccontextmanager, suppress

import aiohttp
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analyzer.cli.summary import print_summary, printable
from analyzer.engine.board import board
from bridge.broker import Broker
from bridge.client import Client
from bridge.embedded import embedded_broker
from bridge.errors import UserError
from bridge.local import announced, local_broker
from bridge.messages import DISCLAIMER, DeceiverSet, Reason
from tests.support import COMMAND, cli
from tests.support.play import mission, team
from tests.support.stage import Stage

NAMES = ["[red]x[/] :cat:", "\x1b]0;title\x07\n", "Zoë 李"]
SHOWN = ["[red]x[/] :cat:", r"\x1b]0;title\x07\n", "Zoë 李"]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    """Hide the meetings of other tests, and the user's."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))


@asynccontextmanager
async def started(*args, stdout=PIPE):
    process = await asyncio.create_subprocess_exec(*COMMAND, *args, stdout=stdout, stderr=PIPE)
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def test_piped_it_prints_a_line_a_second_for_its_own_meeting():
    async with embedded_broker() as broker, Client(broker) as client:
        Stage(client, session="earlier").begin().end()
        await client.flush(60)
        async with started("watch", "--broker", broker.url, "--id", "night") as watch:
            assert b"Waiting" in await watch.stderr.readline()
            await Stage(client, "other").begin().play(2)
            stage = Stage(client, names=NAMES).begin()
            await stage.play(3)
            stage.end()
            worth, disclaimer, *lines = (await watch.communicate())[0].decode().splitlines()
    assert watch.returncode == 0
    assert worth.startswith("Not shown to beat chance.")
    assert disclaimer == DISCLAIMER
    assert len(lines) == 3
    assert lines[2].split(" | ") == [
        "night, 0:00:03, game 1, base rate 0.33",
        f"{SHOWN[0]} 0.30 looks at {SHOWN[1]}",
        f"{SHOWN[1]} 0.31 looks at {SHOWN[2]}",
        f"{SHOWN[2]} 0.32 speaking looks at {SHOWN[0]}",
    ]


async def test_on_a_terminal_it_finds_the_local_meeting_and_draws_a_table(monkeypatch):
    monkeypatch.setenv("COLUMNS", "120")
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = pty.openpty()

    def read_screen():
        text = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(screen, 65536):
                text += chunk
        os.close(screen)
        return text.decode()

    async with embedded_broker() as broker, Client(broker) as client:
        with announced(broker):
            async with started("watch", stdout=terminal) as watch:
                os.close(terminal)
                assert broker.url.encode() in await watch.stderr.readline()
                stage = Stage(client, names=NAMES).begin()
                await stage.play(2)
                stage.end()
                text = await asyncio.to_thread(read_screen)
                assert await watch.wait() == 0
    assert all(part in text for part in [*SHOWN, "Suspicion", "0.31 (0.20 to 0.50)", DISCLAIMER])
    assert "\x1b]" not in text


def test_the_summary_tells_of_play(capsys):
    stage = Stage(None, names=NAMES, game="resistance")
    frame = stage.frame()
    frame.board = board(stage.roster, [team(1, "12"), mission(1)])
    frame.likeliest, frame.stage = [DeceiverSet(["P2"], 0.6)], "after 1 mission"
    frame.participants["P2"].suspicion = 0.6
    frame.participants["P2"].reasons = [Reason("trusted", -0.3), Reason("on the mission", 0.2)]
    print_summary(frame, stage.roster)
    text = capsys.readouterr().out
    assert "Missions: failed, -, -, -, -\n" in text
    assert f"Likeliest deceivers: {SHOWN[1]} (0.60)\n" in text
    assert "+0.20" in text
    assert "trusted" not in text  # it is the strongest reason, but the score has gone the other way
    assert "Not shown to beat chance after 1 mission." in text


def test_without_one_clear_local_meeting_it_says_what_to_pass(tmp_path):
    first, second = Broker("127.0.0.1", 1), Broker("127.0.0.1", 2)  # named, never contacted
    with announced(first):
        [left] = tmp_path.rglob("1.lock")
        with announced(second), pytest.raises(UserError, match=f"--broker {second.url}"):
            local_broker()
        assert local_broker() == first
    left.touch()  # as a crash leaves it
    assert "pass --broker" in cli("watch", status=1).stderr


async def test_the_dashboard_command_serves_until_it_is_stopped(monkeypatch):
    monkeypatch.setenv("MEETING_ANALYZER_DASHBOARD_TOKEN", "a b&c")
    async with (
        embedded_broker() as broker,
        started("dashboard", "--broker", broker.url, "--port", "0") as dashboard,
    ):
        url = (await dashboard.stdout.readline()).decode().split()[1]
        assert url.endswith("/?token=a+b%26c")
        async with aiohttp.request("GET", url) as response:
            assert "Meeting Analyzer" in await response.text()
        dashboard.terminate()
        output, others = await dashboard.communicate()
        assert (output, others.count(b"?token="), others.count(b"a+b")) == (b"", 2, 0)
        assert dashboard.returncode == 0


@given(st.text())
def test_printable_text_has_no_control_characters(text):
    assert not any(ord(c) < 32 or 127 <= ord(c) < 160 for c in printable(text))
    assert printable(text) == text or not text.isprintable()
