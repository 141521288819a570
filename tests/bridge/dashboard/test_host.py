"""What a host does on the page, with the real service behind it."""

import re

from playwright.async_api import expect

from bridge.messages import State
from bridge.messages.calibration import Verdict
from bridge.messages.mark import PROMPT_S
from tests.bridge.dashboard.hosted import (
    PLAYERS,
    button,
    hosted,
    recorded_marks,
    settled,
    tap,
    unfold,
    until,
)
from tests.support.browser import IN_BROWSER, PHONE
from tests.support.stage import NAMES, Stage

pytestmark = IN_BROWSER
TEAM, VOTE = re.compile("Enter team"), re.compile("Enter vote")


async def test_a_whole_game_is_entered_by_tapping_on_a_phone(site, page, tmp_path):
    await page.set_viewport_size(PHONE)
    play, marks = page.locator("#play"), page.locator("#marks")
    async with hosted(site, tmp_path) as frames:
        await page.goto(site.links.host)
        await tap(page, "Start game")
        await tap(play, "Ann", "Ann", "Bob", TEAM, "Everyone", VOTE, "No fails")
        await expect(play).to_contain_text("Bob picks a team of 3")
        await tap(play, "Bob", "Cy", "Eve", TEAM, "Bob", "Eve", VOTE)
        await expect(play).to_contain_text("Cy picks a team of 3")
        await tap(play, "Ann", "Cy", "Dee", TEAM, "Mission", "2 fails")
        await tap(marks, "Correct: Cy proposes Ann, Cy, Dee")
        await tap(play, "Ann", "Eve", TEAM)
        await tap(marks, "Correct: Cy proposes Cy, Dee, Eve")
        await tap(play, "Cy", "Dee", TEAM)
        await expect(page.locator("#sent")).to_contain_text("refused: a team of 1 cannot play 2")
        await tap(play, "Ann", "Dee", TEAM, "Mission", "No fails")
        await tap(marks.locator("li").first, re.compile("Undo"))
        await tap(play, "Mission", "1 fail")
        await expect(button(play, "Other leader")).to_be_in_viewport()
        await tap(play, "Other leader", "Bob", "Ann", "Bob", "Eve", TEAM, "Mission", "1 fail")
        await expect(play).to_contain_text("The track is decided")
        await expect(page.locator("#track b")).to_have_text(
            [*"✓✕✕✕5", "The deceivers have won on the track."]
        )
        await tap(page, "End game", "Show scores")
        await until(lambda: frames[-1].board.winner)
        best = ", ".join(PLAYERS[int(id_[1]) - 1] for id_ in frames[-1].likeliest[0].deceivers)
        assert best == "Dee, Eve"  # no other pair fits the fails
        await expect(page.locator("#sets li").first).to_contain_text(best)
        await expect(page.locator("#standings .reasons").last).to_contain_text("+")
        await expect(page.locator("#charts article").last).to_contain_text("failed missions")
        await expect(page.locator("#worth b")).to_contain_text(frames[-1].stage)
        await expect(page.locator("#health")).to_be_hidden()  # there are no feeds to be in trouble
        await page.goto(site.links.host.replace("?", "overlay?scores=on&"))
        await expect(page.locator("#track .failed")).to_have_count(3)
        await expect(page.locator("#sets li").first).to_contain_text(best)
    entered = [
        (each.leader, each.team, each.approve, each.fails) for each in frames[-1].board.proposals
    ]
    assert entered == [
        ("P1", ["P1", "P2"], ["P1", "P2", "P3", "P4", "P5"], 0),
        ("P2", ["P2", "P3", "P5"], ["P2", "P5"], None),
        ("P3", ["P3", "P4", "P5"], None, 2),
        ("P4", ["P1", "P4"], None, 1),
        ("P2", ["P1", "P2", "P5"], None, 1),
    ]


async def test_only_marks_that_make_sense_are_offered_and_any_can_be_undone(site, page, tmp_path):
    offered, phase = page.locator("#steps button:enabled"), page.locator("#phase")
    async with hosted(site, tmp_path):
        await page.goto(site.links.host)
        await tap(page, "Start game")
        await expect(page.locator("#sent")).to_have_text("Start game: recorded.")
        await button(page, "Next round").dblclick()
        await tap(page, "Pause")
        await expect(phase).to_have_text("Paused")
        await expect(page.locator("#game")).to_have_text("Game 1, round 2")
        await expect(button(page, "Pause")).to_be_disabled()

        await tap(page, "Resume", "Start game")
        await expect(page.locator("#question")).to_contain_text("Game 1 has not ended")
        await tap(page, "No, cancel", "End game")
        await expect(phase).to_have_text("Game over")
        await expect(offered).to_have_text(["Start game"])
        await tap(page, "Undo: End game")
        await expect(offered).to_have_text(["Start game", "Next round", "Pause", "End game"])

        await unfold(page, "A player is out")
        await tap(page.locator("#out"), "Cy", "Take out as loyal")
        await expect(page.locator(".seat.absent")).to_have_text("Cyout")
        await tap(page, "Undo: Cy is out, loyal")
        await expect(page.locator(".seat.absent")).to_have_count(0)
        await settled(page)
    assert [mark.kind for mark in recorded_marks(tmp_path)] == ["start", "round", "pause", "resume"]
    await expect(offered).to_have_count(0)
    await expect(page.locator("#sent")).to_be_empty()


async def test_roles_name_their_game_and_can_be_corrected_and_cleared(site, page, tmp_path):
    roles, games = page.locator("#roles"), page.locator("#roles li")
    async with hosted(site, tmp_path):
        await page.goto(site.links.host)
        await tap(page, "Start game", "End game")
        await unfold(page, "Roles")
        await tap(roles, *PLAYERS)
        await tap(page, "Start game")
        await expect(games).to_have_count(2)
        await tap(roles, "Save roles")
        await expect(page.locator("#question")).to_contain_text("you named 5")
        await tap(page, "Yes, do it")
        await expect(games).to_have_text([f"Game 1{', '.join(PLAYERS)}", "Game 2no roles saved"])

        await tap(roles, "Game 2", "Ann", "Cy", "Save roles")
        await tap(roles, "Game 1", "Ann", "Bob", "Cy", "They lost", "Save roles")
        await expect(games).to_have_text(["Game 1Dee, Eve", "Game 2Ann, Cy"])
        await tap(roles, "Game 2", "Clear roles")
        await expect(games).to_have_text(["Game 1Dee, Eve", "Game 2no roles saved"])
    saved = {m.game: (m.deceivers, m.deceivers_won) for m in recorded_marks(tmp_path) if m.game}
    assert saved == {"1": (["P4", "P5"], False), "2": ([], None)}


async def test_guided_calibration_prompts_each_target_and_gives_verdicts(site, page):
    stage = Stage(site.client, live=True).begin()
    await page.clock.install()
    await page.goto(site.links.host)
    await stage.play()
    await tap(page, "Host controls")
    await unfold(page, "Calibration")
    await tap(page, "Calibrate gaze")
    shown = [*NAMES, "the table in front of you"]
    for target, text in zip(["P1", "P2", "P3", "screen"], shown, strict=True):
        assert (await stage.apply_mark()).participant == target
        await expect(page.locator("#target")).to_have_text(text)
        await page.clock.fast_forward(1000 * PROMPT_S)
    await expect(page.locator("#prompt")).to_contain_text("Checking")
    verdicts = [
        Verdict(participant="P1", outcome="good", words="calibrated"),
        Verdict(participant="P2", outcome="unseen", words="no face was seen; aim the camera"),
    ]
    stage.send("state", State(state="running", session="one", verdicts=verdicts))
    await expect(page.locator("#prompt li")).to_have_text(
        [f"{NAMES[0]}Calibrated.", f"{NAMES[1]}No face was seen; aim the camera."]
    )
    await expect(page.locator("#prompt .trouble")).to_have_text(NAMES[1])
    await tap(page, "Close")
    await expect(page.locator("#prompt")).to_be_hidden()
    stage.end()
