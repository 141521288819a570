"""Who sees scores and roles, and who may send marks."""

import json
from urllib.parse import urlsplit

import aiohttp
import pytest
from playwright.async_api import expect

from bridge.dashboard.server import serve_dashboard
from bridge.messages import DeceiverSet, Reason
from tests.bridge.dashboard.hosted import tap, unfold
from tests.support.browser import IN_BROWSER
from tests.support.stage import Stage

pytestmark = IN_BROWSER
SECRET = 0.7319  # every hidden value holds these digits
ORDERS = {
    "marks": {"kind": "pause"},
    "showing": {"shown_to": "players"},
    "seats": {"remove": "P1"},
    "admission": {"open": False},
}


def with_secrets(frame):
    frame.likeliest, frame.notice = [DeceiverSet(["P2"], SECRET)], f"no set fits {SECRET}"
    for score in frame.participants.values():
        score.suspicion = score.deception_rank = score.features["prior"] = SECRET
        score.interval, score.reasons = (SECRET, SECRET), [Reason(f"reason {SECRET}", SECRET)]
        score.liar_rank, score.reference_rank = {"smile": 7319}, {"smile": SECRET}


async def secret_game(site, **settings):
    stage = Stage(site.client, **{"live": True} | settings).begin()
    stage.log(["P2"])
    await stage.play(3, with_secrets)
    return stage


async def update(link, query=""):
    """Return what the server sends to a link's page, once it has the third frame."""
    parts = urlsplit(link)
    address = f"http://{parts.netloc}/live?{parts.query}&{query}"
    while True:
        async with aiohttp.request("GET", address) as got:
            view = await got.json()
        if view["frame"] and view["frame"]["second"] == 2:
            del view["cursor"], view["age_s"], view["silent_s"]  # random digits
            return view


def reveals(view):
    return "7319" in json.dumps(view) or '"deceivers": ["P2"]' in json.dumps(view)


async def test_lesser_links_get_no_hidden_value_and_can_change_nothing(site):
    stage = await secret_game(site)
    host_token = site.links.host.partition("token=")[2]
    assert reveals(await update(site.links.host))
    for link in (site.links.players, site.links.audience, site.url):
        for query in ("", "as=host", "scores=on", "scores=on&as=audience", "history=x%2B1"):
            view = await update(link, query)
            assert not reveals(view)
            assert host_token not in json.dumps(view)
        address = f"{site.url}%s?meeting=night&as=host&{urlsplit(link).query.replace('%', '%%')}"
        for path, order in ORDERS.items():
            async with aiohttp.request("POST", address % path, json=order) as response:
                assert response.status == 403
        async with aiohttp.request("GET", address % "codes/host") as response:
            assert response.status == 403
    stage.send("marks", b"the first mark")
    assert (await anext(aiter(site.client))).payload == b"the first mark"
    stage.end()


@pytest.mark.parametrize("kind", [{"live": False}, {"simulated": True}])
async def test_a_replay_or_a_simulation_is_open_to_the_audience_only(site, kind):
    stage = await secret_game(site, **kind)
    assert reveals(await update(site.url))
    assert not reveals(await update(site.links.players))
    for no in ("off", "OFF", "false", "0", ""):
        assert not reveals(await update(site.url, f"scores={no}"))
    stage.end()


async def test_the_host_shows_scores_to_each_screen_until_the_next_start(site, page):
    stage = await secret_game(site)
    stage.log(["P2"], phase="over")
    # These share the host's cookies, as a projector on the host's laptop does.
    players, overlay = [await page.context.new_page() for _ in range(2)]
    await page.goto(site.links.host)
    await players.goto(site.links.players)
    await overlay.goto(f"{site.url}overlay")

    async def scores_on(*screens):
        async with stage.playing():
            for screen in (page, overlay, players):
                await expect(screen.locator("#standings tbody tr:visible")).to_have_count(3)
                await expect(screen.locator(".gauge")).to_have_count(3 * (screen in screens))

    await scores_on()
    await expect(players.locator("button:visible")).to_have_count(0)
    await tap(page, "Show scores", "Host controls")
    await page.reload()
    await scores_on(page)
    await unfold(page, "Who sees scores")
    await tap(page, "Audience too")
    await scores_on(page, overlay)
    await tap(page, "Reveal to everyone")
    await scores_on(page, overlay, players)
    await expect(players.locator(".seat.deceiver .name")).to_have_text("=1+1")
    await expect(players.locator("#signals")).to_contain_text("DeceptionRank")

    stage.log(["P2"], None)
    await scores_on()
    await expect(players.locator(".chart, .seat.deceiver")).to_have_count(0)
    stage.end()


async def test_roles_saved_during_a_game_stay_with_the_host(site):
    stage = await secret_game(site)
    assert (await update(site.links.host))["roles"]["deceivers"] == ["P2"]
    showing = site.links.host.replace("?", "showing?meeting=night&")
    async with aiohttp.request("POST", showing, json={"shown_to": "audience"}):
        view = await update(site.links.audience)
    assert (view["scores"], view["roles"]) == (True, None)
    stage.end()


@pytest.mark.parametrize("token", ["another", None])
async def test_a_page_says_that_its_token_is_refused(site, page, token):
    Stage(site.client).begin()
    async with serve_dashboard(site.broker, port=0, token="first") as links:
        await page.goto(links.host)
        await expect(page.locator("#hosting")).to_be_visible()
    async with serve_dashboard(site.broker, port=urlsplit(links.host).port, token=token):
        await expect(page.locator("#outage")).to_contain_text("The token is refused")
