"""The page while the service, the broker, the dashboard or the whole run is away."""

import asyncio
import os
import pty
import re
import signal
import time
from contextlib import AsyncExitStack
from urllib.parse import urlsplit

from playwright.async_api import expect

from bridge.client import Client
from bridge.dashboard.meetings import GONE_S
from bridge.dashboard.server import TOKEN_ENV, serve_dashboard
from bridge.embedded import embedded_broker
from bridge.local import announced, local_broker
from bridge.messages import State
from tests.bridge.dashboard.hosted import hosted, meeting_file, recorded_marks, settled, tap, until
from tests.support import COMMAND
from tests.support.browser import IN_BROWSER
from tests.support.stage import Stage

pytestmark = IN_BROWSER


async def test_marks_outlast_a_killed_service_a_broker_and_a_reload(
    mosquitto, background, page, tmp_path
):
    serve = ["serve", meeting_file(tmp_path), "--broker", mosquitto.url, "--record", tmp_path]
    service, play = background(*serve), page.locator("#play")
    async with serve_dashboard(mosquitto.url, port=0) as links:
        await page.goto(links.host)
        await tap(page, "Pause")
        await expect(page.locator("#phase")).to_have_text("Paused")
        await expect(page.locator("#recording")).to_be_visible()
        service.kill()
        await expect(page.locator("#outage")).to_contain_text("The service is gone since")
        await expect(page.locator("#recording")).to_be_hidden()

        mosquitto.stop()
        before = time.time()
        await tap(page, "Start game")
        after = time.time()
        await tap(play, "Ann", "Ann", "Bob", re.compile("Enter team"), "Mission", "1 fail")
        await page.reload()
        await expect(page.locator("#sent")).to_have_text(
            "Pending: Start game; Ann proposes Ann, Bob; Mission with 1 fail."
        )
        await expect(play).to_contain_text("Bob picks a team of 3")
        mosquitto.start()
        background(*serve)
        await settled(page)
        await expect(page.locator("#track .failed")).to_have_count(1)
        await expect(page.locator("#outage")).to_be_hidden()
    marks = recorded_marks(tmp_path)
    assert [mark.kind for mark in marks] == ["pause", "start", "team", "mission"]
    began = float(
        re.search(r'"start_time":([\d.]+)', next(tmp_path.glob("*.jsonl")).read_text())[1]
    )
    assert before - began - 2 <= marks[1].second <= after - began


async def test_a_dashboard_started_in_mid_game_draws_the_whole_meeting(site, page, tmp_path):
    async with hosted(site, tmp_path) as frames:
        await until(lambda: len(frames) >= 3)
        async with serve_dashboard(site.broker, port=0) as links:
            await page.goto(links.host)
            await tap(page, "Show scores")
            await expect(page.locator(".axis span").first).to_have_text("0:00")


async def test_a_new_page_says_since_when_the_service_is_gone(site, page):
    stage = Stage(site.client).begin()
    stage.pulse(ago_s=300)
    await site.client.flush(60)
    async with serve_dashboard(site.broker, port=0) as links:
        await page.goto(links.host)
        await expect(page.locator("#phase")).to_have_text("Service gone")
        await expect(page.locator("#outage")).to_contain_text(re.compile(r"since .* \(5:\d\d ago"))
        await expect(page.locator("#recording")).to_be_hidden()


async def test_a_page_stays_through_an_outage_and_nothing_stale_is_left(site, page, monkeypatch):
    first = Stage(site.client, "first", start_time=1.0).begin()
    first.send("state", State(state="running", session="one", notices=["P1's picture is frozen"]))
    overlay = await page.context.new_page()
    for screen, link in ((page, site.links.host), (overlay, f"{site.url}overlay?meeting=first")):
        await screen.goto(link)
    for shown in (page.locator("#notices li"), overlay.locator("#overlay")):
        await first.play()
        await expect(shown).to_be_visible()

    monkeypatch.setattr("bridge.dashboard.meetings.GONE_S", GONE_S / 5)
    second = Stage(site.client, "second", start_time=2.0).begin()
    async with second.playing():
        await expect(page.locator("option")).to_have_text(["first (service gone)", "second"])
        await expect(page.locator("#meeting")).to_have_value("first")
        await expect(page.locator("#notices")).to_be_empty()
        await expect(overlay.locator("#overlay")).to_be_hidden()
        first.end()
        await expect(page.locator("#meeting")).to_have_value("second")
        await expect(page.locator("option")).to_have_text(["first (ended)", "second"])
        await expect(overlay.locator("#overlay")).to_be_hidden()
    second.end()


async def test_a_separate_dashboard_follows_a_restarted_run(page):
    async with embedded_broker() as second, Client(second) as client, AsyncExitStack() as stack:
        async with embedded_broker() as first, Client(first) as earlier:
            serving = serve_dashboard(first, port=0, find_broker=local_broker)
            await page.goto((await stack.enter_async_context(serving)).host)
            await Stage(earlier).begin().play()
            Stage(earlier).end()
            await expect(page.locator("#phase")).to_have_text("Ended")
        with announced(second):
            async with Stage(client, names=["Again"], session="two").begin().playing():
                await expect(page.locator(".seat .name").first).to_have_text("Again")
                await expect(page.locator("#phase")).to_have_text("Running")


async def test_at_a_terminal_a_replay_keeps_its_page_and_honours_the_token(page, tmp_path):
    (tmp_path / "marks.csv").write_text("time,mark\n0:00,start\n0:02,end\n")
    replay = [*COMMAND, "replay", meeting_file(tmp_path, 'marks = "marks.csv"'), "--speed", "max"]
    screen, terminal = pty.openpty()
    process = await asyncio.create_subprocess_exec(
        *replay, "--port", "0", stdout=terminal, env=os.environ | {TOKEN_ENV: "mine"}
    )
    os.close(terminal)
    try:
        text = b""
        while b"Ctrl-C" not in text:
            text += await asyncio.to_thread(os.read, screen, 65536)
        link = re.search(r"Dashboard: (\S+)", text.decode())[1]
        assert urlsplit(link).query == "token=mine"
        await page.goto(link)
        await expect(page.locator("#phase")).to_have_text("Ended")
        await expect(page.locator("#standings tbody tr")).to_have_count(5)
    finally:
        process.send_signal(signal.SIGINT)
        assert await process.wait() == 0
        os.close(screen)
