import itertools

from playwright.async_api import expect

from analyzer.sources.simulation.game import simulate
from bridge.messages import DISCLAIMER, ModelSummary, Reason, Score, Status
from tests.support.browser import IN_BROWSER, PHONE, PROJECTOR
from tests.support.games import engine_of, names, play
from tests.support.stage import NAMES, Stage

pytestmark = IN_BROWSER
SMALLEST_TEXT = """Math.min(...[...document.querySelectorAll("body *")]
    .filter((node) => node.checkVisibility() && node.firstChild?.data?.trim())
    .map((node) => parseFloat(getComputedStyle(node).fontSize)))"""
UNKNOWN = "\N{EN DASH}"


async def test_the_page_follows_a_meeting_and_names_stay_text(site, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    await page.goto(site.url)
    await expect(page.locator("#empty")).to_be_visible()
    stage = Stage(site.client, meeting="<i>a/b+#</i>").begin()
    await expect(page.locator(".seat .name")).to_have_text(NAMES)
    await expect(page.locator("#phase")).to_have_text("Waiting")

    for name in NAMES:
        await stage.play()
        await expect(page.locator(".seat.speaks .name")).to_have_text(name)
    await expect(page.locator("#speakers")).to_have_text("Zoë 李")
    await expect(page.get_by_role("img", name="<b>x</b>, looks at =1+1")).to_be_visible()
    await expect(page.locator("#standings td.talk")).to_have_text(["0%", "33%", "67%"])
    await expect(page.locator("#meeting")).to_have_text("<i>a/b+#</i>")
    await expect(page.locator("#worth")).to_contain_text(DISCLAIMER)
    assert await page.locator("b:text-is('x'), #meeting i").count() == 0

    arrow = page.locator(".arrow").first
    before = await arrow.get_attribute("d")
    await stage.play(change=lambda f: setattr(f.participants["P1"], "looks_at", {"P3": 1.0}))
    await expect(arrow).to_have_attribute("data-target", "P3")
    assert await arrow.get_attribute("d") != before
    await page.emulate_media(reduced_motion="no-preference")
    await expect(arrow).to_have_css("transition-duration", "0s")  # it would trail the speaker
    assert all(url.startswith(site.url) for url in requests)


async def test_every_panel_shows_what_the_frame_says(site, page):
    ids = ["10", "2", "__proto__"]  # JavaScript would reorder the first two and swallow the last
    stage = Stage(site.client, ids=ids, names=[]).begin()
    trouble = Status(participant="2", state="reconnecting", drops=7, detail="<u>no signal</u>")
    stage.send("status", trouble, "2")

    def fill(frame):
        first = frame.participants["10"]
        first.reasons, first.calibration = [Reason("<s>seldom</s> watched", -0.021)], 0.4
        first.histograms, first.liar_rank = {"smile": [5, 0, 2]}, {"smile": 2}
        frame.participants["2"] = Score(present=False, unscored="gaze is unknown")
        frame.networks.look_at[1] = [None] * 3
        frame.networks.measured_s = [[0, 60, 15], [0, 0, 0], [60, 14, 0]]

    await stage.play(2, fill)
    await page.goto(site.links.host)
    await expect(page.locator(".gauge, .unscored")).to_have_text(["30%", "gaze is unknown", "32%"])
    await expect(page.locator("#standings td.talk").nth(1)).to_have_text(UNKNOWN)
    await expect(page.locator(".seat").nth(1)).to_contain_text("no feed")
    await expect(page.locator(".reasons li")).to_have_text(
        2 * ["\N{MINUS SIGN}2 pt <s>seldom</s> watched"]
    )
    await expect(page.locator("#charts h3").first).to_contain_text("20% to 50%")
    await expect(page.locator("#signals tr").last).to_have_text(f"smile2{UNKNOWN}{UNKNOWN}")
    await expect(page.get_by_role("img", name="5, 0, 2")).to_be_visible()
    await expect(page.locator("#feeds tbody tr").first).to_contain_text("running40%")
    await expect(page.locator("#feeds tbody tr").nth(1)).to_contain_text("70<u>no signal</u>")
    await expect(page.locator("#alarm")).to_have_text("1 feed in trouble")

    cells = page.locator("[data-network=look_at] tbody td")
    await expect(cells).to_have_text(["", "0", "0", UNKNOWN, "", UNKNOWN, "2", "?", ""])
    await page.get_by_label("negative networks").check()
    await expect(cells).to_have_text(["", "100", "100", UNKNOWN, "", UNKNOWN, "98", "?", ""])


async def test_a_near_chance_score_looks_near_chance(site, page):
    def suspect(model):
        def change(frame):
            frame.model = model or frame.model
            frame.participants["P2"].suspicion = 0.5
            frame.participants["P2"].interval = (0.4, 0.6)

        return change

    stage = Stage(site.client).begin()
    await stage.play(change=suspect(None))
    await page.goto(site.url)
    await expect(page.locator("#worth")).to_contain_text("Not shown to beat chance")
    await expect(page.locator("#worth")).to_contain_text("55 times in 100")
    await expect(page.locator(".gauge.high")).to_have_count(0)
    scale, dot, base = [
        await page.locator(part).first.bounding_box() for part in (".scale", ".dot", ".scale .base")
    ]
    assert abs(dot["x"] + dot["width"] / 2 - base["x"]) < 0.05 * scale["width"]
    await expect(page.locator(".chart").first).to_have_text("100%0%")
    await page.get_by_label("Magnify").check()
    await expect(page.locator(".chart").first).to_have_text("61%20%")

    strong = ModelSummary(name="strong", calibrated=True, auroc=0.8, ci95=(0.7, 0.9))
    await stage.play(change=suspect(strong))
    await expect(page.locator(".gauge.high")).to_have_text("50%")

    await stage.play(change=suspect(ModelSummary(name="rank", calibrated=False)))
    await expect(page.locator(".gauge")).to_have_text(["0.30", "0.50", "0.32"])
    await expect(page.locator("#worth")).to_contain_text("not probabilities")


async def test_tables_of_3_to_16_fit_a_phone_and_a_projector(site, page):
    await page.goto(site.url)
    for n in (3, 8, 16):
        game = simulate(n, players=n, seconds=5)
        stage = Stage(site.client, f"of {n}", names(n), [*NAMES[: n - 1], "long " * 40]).begin()
        for frame in play(engine_of(stage.roster), game.events()):
            stage.send("dashboard", frame)
        await page.locator("#meeting").select_option(f"of {n}")
        await expect(page.locator("#charts article")).to_have_count(n)
        for size in (PHONE, PROJECTOR):
            await page.set_viewport_size(size)
            await page.evaluate(
                "async () => { for (const _ of '123') await new Promise(requestAnimationFrame) }"
            )
            seats = await page.locator(".seat").evaluate_all(
                "seats => seats.map(seat => seat.getBoundingClientRect().toJSON())"
            )
            assert len(seats) == n
            assert all(seat["left"] >= 0 and seat["right"] <= size["width"] for seat in seats)
            assert not any(itertools.starmap(overlap, itertools.combinations(seats, 2)))
            assert await page.evaluate("document.documentElement.scrollWidth") == size["width"]
        await expect(page.locator("#worth")).to_be_in_viewport(ratio=1)


async def test_eight_long_similar_names_stay_apart_and_readable_on_a_phone(site, page):
    similar = [f"Alexandria Montgomery-{end}" for end in ("Smith", "Smyth", "Jones")]
    similar += ["Christopher A.", "Christopher B.", "participant_0000000017", "Sam", "Sam"]
    await page.set_viewport_size(PHONE)
    await Stage(site.client, ids=names(8), names=similar).begin().play()
    await page.goto(site.url)
    await expect(page.locator(".seat .name")).to_have_text(
        [
            *("Alexandria…Smith", "Alexandria…Smyth", "Alexandria…Jones"),
            *("Christopher A.", "Christopher B.", "participant…", "Sam (7)", "Sam (8)"),
        ]
    )
    assert await page.evaluate(SMALLEST_TEXT) >= 12
    overflows = "seats => seats.filter(seat => seat.scrollHeight > seat.clientHeight + 1).length"
    assert await page.locator(".seat").evaluate_all(overflows) == 0
    await expect(page.locator("#legend")).to_be_visible()
    await page.get_by_text("What do these mean?").click()
    await expect(page.get_by_text("everyone's chance before anything").first).to_be_visible()


def overlap(a, b):
    across = a["left"] < b["right"] and b["left"] < a["right"]
    return across and a["top"] < b["bottom"] and b["top"] < a["bottom"]


async def test_the_overlay_is_transparent_and_follows_the_next_meeting(site, page):
    first = Stage(site.client, simulated=True).begin()
    await first.play(change=lambda frame: frame.participants["P1"].features.update(watched=0.9))
    await page.goto(f"{site.url}overlay")
    await expect(page.locator("h1")).to_have_text("Most watched <b>x</b> Simulated")
    await expect(page.locator("tbody tr").last).to_have_text("Zoë 李0:2032%")
    await expect(page.locator("#worth")).to_contain_text("Not shown to beat chance")
    for part in ("html", "body"):
        await expect(page.locator(part)).to_have_css("background-color", "rgba(0, 0, 0, 0)")

    first.end()
    await Stage(site.client, "next", names=["Next"]).begin().play()
    await expect(page.locator("tbody th").first).to_have_text("Next")
    await page.goto(f"{site.url}overlay?scores=off")
    await expect(page.locator("tbody tr").last).to_have_text("P30:20")
