"""The host seats people, and lets them in by phone."""

import ssl
from types import SimpleNamespace

import cv2
import numpy as np
from playwright.async_api import expect

from bridge.dashboard.server import serve_dashboard
from bridge.messages import Roster, State
from bridge.topics import topic
from bridge.wire import read
from tests.bridge.dashboard.hosted import button, hosted, tap, unfold, until
from tests.support.browser import IN_BROWSER, PHONE
from tests.support.stage import Stage

pytestmark = IN_BROWSER


async def middle(locator):
    await locator.scroll_into_view_if_needed()
    box = await locator.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


async def test_seats_are_moved_by_finger_mouse_and_keys_and_removed(site, page, tmp_path):
    await page.set_viewport_size(PHONE)
    devtools, seats = await page.context.new_cdp_session(page), page.locator(".seat .name")
    async with hosted(site, tmp_path) as frames:
        await page.goto(site.links.host)
        await unfold(page, "Seats")
        end, start = [await middle(button(page, f"Move {name}")) for name in ("Dee", "Ann")]
        for kind, points in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
            await devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        await expect(seats).to_have_text(["Bob", "Cy", "Dee", "Ann", "Eve"])
        await button(page, "Move Eve").drag_to(button(page, "Move Bob"))
        await expect(seats).to_have_text(["Eve", "Bob", "Cy", "Dee", "Ann"])
        await button(page, "Move Cy").press("ArrowUp")
        await expect(seats).to_have_text(["Eve", "Cy", "Bob", "Dee", "Ann"])
        await tap(page.locator("#seats li", has_text="Dee"), "Remove", "Really remove?")
        await until(lambda: list(frames[-1].participants) == ["P5", "P3", "P2", "P1"])


async def test_a_suggested_order_is_shown_only_once_the_service_takes_it(site, page):
    stage = Stage(site.client, live=True, names=[], order_stated=False).begin()
    stage.send("state", State(state="running", session="one", proposed_order=["P1", "P3", "P2"]))
    async with stage.playing():
        await page.goto(site.links.host)
        await tap(page, "Host controls")
        await unfold(page, "Seats")
        site.client.subscribe([topic("night", "roster")])
        assert (await anext(aiter(site.client))).retained
        await tap(page, "Use the suggested order")
        asked = read((await anext(aiter(site.client))).payload, Roster)
        assert (asked.ids, asked.session, asked.order_stated) == (["P1", "P3", "P2"], "", True)
        await page.reload()
        await expect(page.locator(".seat .name")).to_have_text(["P1", "P2", "P3"])
    stage.end()


async def scanned(picture):
    await expect(picture).not_to_have_js_property("naturalWidth", 0)
    pixels = cv2.imdecode(np.frombuffer(await picture.screenshot(), np.uint8), cv2.IMREAD_GRAYSCALE)
    return cv2.QRCodeDetectorAruco().detectAndDecode(pixels)[0]


async def test_the_host_shows_the_code_closes_the_table_and_hosts_from_a_phone(
    site, page, browser, certificate
):
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(*certificate)
    phones = SimpleNamespace(meeting="night", host="127.0.0.1", address="127.0.0.1", tls=tls)
    phones.link, phones.advice = "https://127.0.0.1/join?key=secret", "Tap Advanced."
    phones.open, phones.revealed = True, False
    stage = Stage(site.client, ids=[], live=True, open=True).begin()
    async with (
        serve_dashboard(site.broker, port=0, phones=phones) as links,
        await browser.new_context(viewport=PHONE, ignore_https_errors=True) as pocket,
    ):
        await page.goto(links.host)
        await expect(page.locator("#empty")).to_have_text("Nobody has joined yet.")
        await expect(page.locator("#join")).to_contain_text(phones.advice)
        assert await scanned(page.locator("#join img")) == phones.link
        await unfold(page, "Host from your phone")
        assert await scanned(page.locator("#own img")) == links.host_on_phone

        phone = await pocket.new_page()
        assert (await phone.goto(links.host_on_phone.partition("?")[0])).status == 401
        await phone.goto(links.host_on_phone)
        await tap(phone, "Close the table")
        await expect(page.locator("#join")).to_contain_text("The table is closed")
        await unfold(phone, "Who sees scores")
        await tap(phone, "Reveal to everyone")
        await until(lambda: phones.revealed and not phones.open)
        stage.log(None, None)
        await until(lambda: not phones.revealed)
