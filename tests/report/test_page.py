import re

import numpy as np
import pytest

from analyzer import analyze
from analyzer.report import drawing
from bridge.errors import UserError
from bridge.messages import DISCLAIMER, Seat
from tests.support import cli
from tests.support.browser import IN_BROWSER, PHONE
from tests.support.games import names
from tests.support.recordings import AWKWARD, TWO_GAMES, random_recording


def report(folder, seats, seconds=20, **settings):
    path = folder / "report.html"
    analyze(random_recording(folder / "a.jsonl", seats, seconds, **settings)).write_report(path)
    return path


@IN_BROWSER
async def test_names_stay_text_and_the_page_loads_nothing(page, tmp_path):
    path = random_recording(tmp_path / "a.jsonl", AWKWARD, marks=TWO_GAMES, simulated=True)
    cli("report", path, "--out", tmp_path / "report.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    await page.goto((tmp_path / "report.html").as_uri())
    shown = set(await page.locator(".name").all_inner_texts())
    assert shown == {seat.name or seat.id for seat in AWKWARD}
    assert await page.locator("script, .name *, text *").count() == 0
    assert len(requests) == 1
    first, second = await page.locator("article").all_inner_texts()
    assert DISCLAIMER in first
    assert re.search(r"=1\+1\s+was number [1-4]", first)
    assert "How the scores did" not in second
    assert "Simulated" in await page.locator("header").text_content()


@IN_BROWSER
async def test_sixteen_long_names_fit_a_phone(page, tmp_path):
    seats = [Seat(id=id_, name=f"{id_} {'long' * 20}") for id_ in names(16)]
    await page.set_viewport_size(PHONE)
    await page.goto(report(tmp_path, seats).as_uri())
    assert await page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert await page.locator(".matrix.look_at td[style]").count() == 16 * 15


@pytest.mark.parametrize(
    ("n", "without", "has", "lacks"),
    [
        (4, ["looks_at"], ["not in one room", "Talk time", "Nobody was scored"], ["Look-At <"]),
        (4, ["speaking"], ["Speech was not measured", "Who avoided"], ["Talk time", "Speak-To"]),
        (3, ["looks_at", "speaking"], ["Data quality"], ["Timeline"]),
        (1, [], ["1 person", "Talk time"], ["Who avoided", "was not measured"]),
    ],
)
def test_what_was_not_measured_is_said_and_not_drawn(tmp_path, n, without, has, lacks):
    layout = "call" if "looks_at" in without else "table"
    text = report(tmp_path, names(n), without=without, layout=layout).read_text(encoding="utf-8")
    assert [words for words in has if words not in text] == []
    assert [words for words in lacks if words in text] == []
    assert not re.search(r"\bnan\b|\bNone\b", text)


def test_three_hours_draw_as_few_columns_as_four_minutes():
    values = np.repeat([0.0, np.nan, 1.0], 3600)
    np.testing.assert_array_equal(drawing.binned(values), np.repeat([0, np.nan, 1], 80))
    assert [time for _, time in drawing.ticks(0, len(values))][-1] == "2:30:00"


def test_a_report_replaces_only_a_report(tmp_path):
    report(tmp_path, names(2), 2)
    report(tmp_path, names(2), 2).write_text("<!doctype html> mine")
    with pytest.raises(UserError, match="already holds something else"):
        report(tmp_path, names(2), 2)
