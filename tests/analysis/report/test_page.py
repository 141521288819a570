import html
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analyzer import analyze
from analyzer.analysis.report import drawing
from analyzer.analysis.report.labels import shown_names
from analyzer.analysis.report.pairs import avoiding
from bridge.errors import UserError
from bridge.messages import DISCLAIMER, Event, Face, Mark, Seat
from tests.support import cli
from tests.support.browser import IN_BROWSER
from tests.support.games import names, roster_of
from tests.support.recordings import (
    AWKWARD,
    TWO_GAMES,
    marks_only,
    random_recording,
    write_recording,
)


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
    assert await page.locator("script, .name *, tspan *, text > :not(tspan)").count() == 0
    assert len(requests) == 1
    first, second = await page.locator("article").all_inner_texts()
    assert DISCLAIMER in first
    scores = analyze(path).people.query("game == '=first'").set_index("participant")["suspicion"]
    place = 1 + (scores > scores["=1+1"]).sum()
    assert re.search(r"=1\+1\s+was number (\d)", first)[1] == str(place)
    assert "How the scores did" not in second
    assert "Simulated" in await page.locator("header").text_content()


def words(path):
    """Return a page's text, without its styles."""
    text = path.read_text(encoding="utf-8").partition("<body>")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", text)).split()).replace(" ,", ",")


def test_a_game_of_marks_alone_tells_its_story(tmp_path):
    (analysis := analyze(marks_only(tmp_path))).write_report(path := tmp_path / "report.html")
    text = words(path)
    assert "Mission 1 Failed Christopher Lee and Participant 02 1 fail card" in text
    assert "Mission 4 Not played" in text
    assert "Participant 01 nobody Rejected" in text
    last = analysis.people["suspicion"][3]
    assert re.search(rf"0:36 Mission 3 failed.* Participant 02 0\.\d\d → {last:.2f}", text)
    assert re.findall("<h3>(.*)</h3>", path.read_text(encoding="utf-8")) == [
        "Missions",
        "What moved the scores, and when",
        "Suspicion",
    ]


def test_tied_scores_are_called_a_tie(tmp_path):
    ids = names(4)
    batches = [
        [Event(participant=id_, second=s, looks_at={"screen": 1}) for id_ in ids] for s in range(70)
    ]
    marks = [Mark(kind="roles", second=69, deceivers=["P1"])]
    path = write_recording(tmp_path / "a.jsonl", roster_of(ids, deceivers=1), batches, marks)
    analyze(path).write_report(tmp_path / "report.html")
    assert "P1 was in a tie of 4 for places 1 to 4" in words(tmp_path / "report.html")


def test_a_dash_has_its_reason_and_what_was_assumed_is_said(tmp_path):
    seen = {"looks_at": {"B": 1}, "speaking": 1, "frames": 1, "face": Face(t_s=[0.5])}
    events = {"A": seen, "B": {"frames": 9}, "voice": {"speaking": 0}}
    batches = [[Event(participant=p, second=s, **e) for p, e in events.items()] for s in range(3)]
    analysis = analyze(write_recording(tmp_path / "a.jsonl", roster_of([*events, "late"]), batches))
    analysis.timeline.notices = ("The seats were listed anticlockwise.",)
    analysis.write_report(tmp_path / "report.html")
    text = words(tmp_path / "report.html")
    assert "assumed or corrected The seats were listed anticlockwise." in text
    assert "B : their speech could not be measured" in text
    assert "B : their face was never found" in text
    assert "voice : they were not seen" in text
    assert "late : no camera or microphone delivered anything" in text


@pytest.mark.parametrize(
    ("neighbours", "opposite", "cold", "listed"),
    [(20, 20, [], []), (6, 50, [], []), (20, 20, [(0, 1)], [(0, 1)]), (20, 20, [(1, 3)], [(1, 3)])],
)
def test_only_pairs_well_below_their_seats_avoided_each_other(neighbours, opposite, cold, listed):
    look_at_s = np.array([np.roll([np.nan, neighbours, opposite, neighbours], i) for i in range(4)])
    for a, b in cold:
        look_at_s[a, b] = look_at_s[b, a] = 2
    assert [pair[:2] for pair in avoiding(look_at_s)] == listed
    assert avoiding(look_at_s / 20) == []  # too few seconds to tell


@given(st.lists(st.text("aW 李.1", max_size=30), min_size=2, max_size=12))
def test_no_two_people_get_one_label(texts):
    shown = shown_names([Seat(id=f"P{n}", name=text) for n, text in enumerate(texts)])
    assert len({" ".join(name.lines) for name in shown}) == len(texts)


def test_the_looks_chart_stacks_each_target_over_its_own_time():
    layers = drawing.stack(np.array([[1, 1, 0, 0], [0, 0, 0, 0], [0, 0, 0.5, 0.5]]))
    assert layers == [(2, "M0 100V0h2V50h2V100z"), (0, "M0 100V0h2V100h2V100z")]


@pytest.mark.parametrize(
    ("n", "without", "has", "lacks"),
    [
        (
            4,
            ["looks_at"],
            ["there is no picture", "Talk time"],
            ["Look-At <", "Suspicion", "PageRank", "Gaze known"],
        ),
        (4, ["speaking"], ["Speech was not measured", "Who avoided"], ["Talk time", "Speak-To"]),
        (3, ["looks_at", "speaking"], ["no picture or sound"], ["Timeline", "<section"]),
        (1, [], ["1 person", "Talk time"], ["Who avoided", "was not measured"]),
    ],
)
def test_what_was_not_measured_is_said_and_not_drawn(tmp_path, n, without, has, lacks):
    layout = "call" if "looks_at" in without else "table"
    text = report(tmp_path, names(n), without=without, layout=layout).read_text(encoding="utf-8")
    assert [part for part in has if part not in text] == []
    assert [part for part in lacks if part in text] == []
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
