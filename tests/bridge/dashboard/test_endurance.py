"""Late pages, lost connections, long meetings and stalled browsers."""

import asyncio
from urllib.parse import urlsplit

from playwright.async_api import expect

from bridge.client import Client
from bridge.dashboard.history import MAX_POINTS
from bridge.dashboard.server import serve_dashboard
from tests.support.browser import IN_BROWSER
from tests.support.games import names
from tests.support.stage import Stage

pytestmark = IN_BROWSER


async def points_drawn(page):
    return (await page.locator(".chart .line").first.get_attribute("d")).count("L") + 1


async def test_a_late_page_gets_the_history_of_this_run_only(site, page):
    await Stage(site.client, session="earlier").begin().play(50)
    stage = Stage(site.client).begin()
    await stage.play(40)
    await page.goto(site.url)
    await expect(page.locator("#clock")).to_have_text("0:40")
    assert await points_drawn(page) == 40
    stage.second -= 2  # as when QoS 1 delivers twice
    await stage.play(3)
    await expect(page.locator("#clock")).to_have_text("0:41")
    assert await points_drawn(page) == 41


async def test_the_page_outlives_its_broker_and_its_server(mosquitto, page):
    outage, clock = page.locator("#outage"), page.locator("#clock")
    async with Client(mosquitto.url) as client:
        stage = Stage(client).begin()
        async with serve_dashboard(mosquitto.url, port=0) as links:
            await stage.play()
            await page.goto(links.host)
            await expect(clock).to_have_text("0:01")
            mosquitto.stop()
            await expect(outage).to_contain_text("The broker does not answer")
            mosquitto.start()
            await expect(outage).not_to_contain_text("broker")
            await stage.begin().play()
            await expect(clock).to_have_text("0:02")
        await expect(outage).to_contain_text("server has not answered since")

        async with serve_dashboard(mosquitto.url, port=urlsplit(links.host).port):
            await stage.play()
            await expect(clock).to_have_text("0:03")
            await stage.play()
            stage.end()
    await expect(page.locator("#phase")).to_have_text("Ended")
    await expect(clock).to_have_text("0:04")
    await expect(outage).to_be_hidden()


async def test_three_hours_take_no_more_memory_than_one(site, page):
    def lean(frame):
        frame.networks = None

    devtools = await page.context.new_cdp_session(page)
    await devtools.send("Performance.enable")
    stage = Stage(site.client, ids=names(16)).begin()
    await page.goto(site.url)
    used = []
    for hour in (1, 2, 3):
        for _ in range(6):
            await stage.play(600, lean)
        await expect(page.locator("#clock")).to_have_text(f"{hour}:00:00")
        await devtools.send("HeapProfiler.collectGarbage")
        metrics = (await devtools.send("Performance.getMetrics"))["metrics"]
        used.append({metric["name"]: metric["value"] for metric in metrics})
        assert MAX_POINTS / 2 <= await points_drawn(page) <= MAX_POINTS
    await expect(page.locator(".axis").first).to_have_text("0:002:59:59")
    assert used[2]["Nodes"] <= 1.05 * used[0]["Nodes"]
    assert used[2]["JSHeapUsedSize"] <= used[0]["JSHeapUsedSize"] + 1_000_000


async def test_a_stalled_browser_holds_nobody_up_and_then_skips_ahead(site, page, browser):
    stage = Stage(site.client).begin()
    await stage.play()
    async with await browser.new_context() as other:
        frozen, answers = await other.new_page(), []

        frozen.on("response", lambda answer: "/live" in answer.url and answers.append(answer))
        for each in (page, frozen):
            await each.goto(site.url)
            await expect(each.locator("#clock")).to_have_text("0:01")
        devtools, paused = await other.new_cdp_session(frozen), asyncio.Event()
        devtools.on("Debugger.paused", lambda _: paused.set())
        await devtools.send("Debugger.enable")
        await devtools.send("Debugger.pause")
        await paused.wait()

        for minute in range(1, 6):
            await stage.play(60)
            await expect(page.locator("#clock")).to_have_text(f"{minute}:01")
        await devtools.send("Debugger.resume")
        await expect(frozen.locator("#clock")).to_have_text("5:01")
        assert await points_drawn(frozen) == 301
        seconds = {(await answer.json())["frame"]["second"] for answer in answers}
        assert len(seconds - {0, 300}) <= 1  # no backlog: only what it had asked for
