"""One real Chromium for all tests in a process.

Playwright's blocking API keeps an event loop running, which would break the asyncio tests that
follow. So the asynchronous API is used, on the session's loop. In a test module:

    from tests.support.browser import IN_BROWSER

    pytestmark = IN_BROWSER

    async def test_title(page):
        await page.goto(url)
"""

import pytest
import pytest_asyncio

from tests.support import program

IN_BROWSER = pytest.mark.asyncio(loop_scope="session")
PROJECTOR = {"width": 1920, "height": 1080}
PHONE = {"width": 390, "height": 844}
PATIENCE_MS = 60_000
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def browser():
    from playwright.async_api import async_playwright, expect

    chromium = program("chromium")
    expect.set_options(timeout=PATIENCE_MS)
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest_asyncio.fixture(loop_scope="session")
async def page(browser):
    """A fresh page. The test fails if a script throws or the page breaks its security policy."""
    context = await browser.new_context(
        viewport={"width": 1280, "height": 720}, reduced_motion="reduce"
    )
    context.set_default_timeout(PATIENCE_MS)
    faults = []
    context.on("weberror", lambda fault: faults.append(fault.error.stack))
    context.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    yield await context.new_page()
    await context.close()
    assert not faults
