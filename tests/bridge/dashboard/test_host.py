import msgspec
from playwright.async_api import expect

from bridge.messages import Mark
from bridge.messages.mark import PROMPT_S
from tests.support.browser import IN_BROWSER
from tests.support.stage import NAMES, Stage

pytestmark = IN_BROWSER


async def hosting(site, page):
    stage = Stage(site.client).begin()
    await stage.play()
    await page.goto(site.url)
    await page.get_by_role("button", name="Host controls").click()
    return stage


async def next_mark(site):
    topic, payload, _ = await anext(aiter(site.client))
    assert topic == "meetings/night/marks"
    return msgspec.json.decode(payload, type=Mark)


async def test_buttons_publish_marks_and_forms_outlast_updates(site, page):
    stage = await hosting(site, page)
    for label, kind in [
        ("Start game", "start"),
        ("Next round", "round"),
        ("Pause", "pause"),
        ("Resume", "resume"),
        ("End game", "end"),
    ]:
        await page.get_by_role("button", name=label).press("Enter")
        assert await next_mark(site) == Mark(kind=kind)

    await page.get_by_label("Player who is out").select_option(label="=1+1")
    await page.get_by_role("checkbox", name="Zoë 李").check()
    await page.get_by_label("Outcome").select_option(label="They lost")
    await stage.play()
    await expect(page.locator("#clock")).to_have_text("0:02")
    await expect(page.get_by_role("checkbox", name="Zoë 李")).to_be_focused()
    await page.get_by_role("button", name="Take out").click()
    assert await next_mark(site) == Mark(kind="out", participant="P2")
    await page.get_by_role("button", name="Save roles").click()
    assert await next_mark(site) == Mark(kind="roles", deceivers=["P3"], deceivers_won=False)
    await expect(page.locator(".seat.deceiver .name")).to_have_text("Zoë 李")

    await page.get_by_role("button", name="Start game").click()
    await stage.play(change=lambda frame: setattr(frame, "game", "2"))
    await expect(page.locator(".seat.deceiver")).to_have_count(0)
    await expect(page.get_by_role("checkbox", name="Zoë 李")).not_to_be_checked()

    stage.end()
    await expect(page.get_by_role("button", name="Start game")).to_be_disabled()


async def test_guided_calibration_prompts_each_target_in_turn(site, page):
    await page.clock.install()
    await hosting(site, page)
    await page.get_by_role("button", name="Calibrate gaze").click()
    shown = [*NAMES, "the table in front of you"]
    for target, text in zip(["P1", "P2", "P3", "screen"], shown, strict=True):
        assert await next_mark(site) == Mark(kind="look", participant=target)
        await expect(page.locator("#target")).to_have_text(text)
        await expect(page.locator("#target")).to_be_visible()
        await page.clock.fast_forward(1000 * PROMPT_S)
    await expect(page.locator("#prompt")).to_be_hidden()
