"""A real meeting with no cameras, and what a host does on its page."""

import asyncio
from contextlib import asynccontextmanager

from playwright.async_api import expect

from analyzer.engine.game_state import standing
from analyzer.evidence.load import load_model
from analyzer.live.host import host
from analyzer.sources.opening import open_source
from bridge.loop import running

PLAYERS = ["Ann", "Bob", "Cy", "Dee", "Eve"]


def meeting_file(folder, settings="", players=PLAYERS):
    seats = ", ".join(f'{{id = "P{n}", name = "{name}"}}' for n, name in enumerate(players, 1))
    path = folder / "night.toml"
    lines = ['id = "night"', 'game = "resistance"', settings, f"participants = [{seats}]"]
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


@asynccontextmanager
async def hosted(site, folder, *settings):
    """Score and record the meeting, and give its frames."""
    source, frames = open_source([meeting_file(folder, *settings)]), []
    meeting = host(source, load_model(), site.broker, record=folder, on_frame=frames.append)
    async with running(meeting):
        await until(lambda: frames)
        yield frames


def recorded_marks(folder):
    (recording,) = folder.glob("*.jsonl")
    return standing(open_source([recording]).marks)


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.02)


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=isinstance(name, str))


async def tap(scope, *names):
    for name in names:
        await button(scope, name).click()


async def unfold(page, title):
    await page.locator("summary", has_text=title).click()


async def settled(page):
    await expect(page.locator(".pending")).to_have_count(0)
