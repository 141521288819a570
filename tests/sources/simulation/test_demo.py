import asyncio
import json
import os
import re
import sys

import jsonschema
import numpy as np
from playwright.async_api import expect

from analyzer.sources.simulation.demo import demo_game
from bridge.client import Client
from bridge.loop import running
from bridge.schemas import PAYLOADS, schema
from bridge.topics import parse
from tests.support import COMMAND
from tests.support.browser import IN_BROWSER
from tests.support.games import read_frames

pytestmark = IN_BROWSER
SECONDS = 16


async def test_the_demo_goes_from_drawn_video_to_the_page(mosquitto, page, tmp_path):
    scores, opened, temporary = tmp_path / "scores.jsonl", tmp_path / "opened", tmp_path / "tmp"
    temporary.mkdir()
    opener = tmp_path / "browser"
    opener.write_text(
        f"#!{sys.executable}\nimport sys\nopen({str(opened)!r}, 'w').write(sys.argv[1])"
    )
    opener.chmod(0o700)
    env = os.environ | {"DISPLAY": "none", "BROWSER": str(opener), "TMPDIR": str(temporary)}
    options = ["--seconds", SECONDS, "--speed", 2, "--scores", scores, "--id", "trial"]
    options += ["--broker", mosquitto.url, "--port", 0]
    heard = []

    async def listen():
        async for delivery in client:
            heard.append(delivery)

    async with Client(mosquitto.url, ["meetings/#"]) as client, running(listen()):
        demo = await asyncio.create_subprocess_exec(
            *COMMAND, "demo", *map(str, options), stdout=asyncio.subprocess.PIPE, env=env
        )
        try:
            url = (await demo.stdout.readline()).decode().removeprefix("Dashboard: ").strip()
            await page.goto(url)
            await expect(page.locator(".arrow[data-target]").first).to_be_visible()
            await expect(page.locator("#simulated")).to_be_visible()
            output = (await demo.communicate())[0].decode()
        finally:
            if demo.returncode is None:
                demo.terminate()

    game = demo_game(SECONDS)
    planted = np.array(game.participants)[game.deceiver].tolist()
    assert demo.returncode == 0
    assert opened.read_text() == url
    assert re.findall(r"P\d", output.partition("planted deceivers")[2]) == planted
    await expect(page.locator("#phase")).to_have_text("Ended")
    await expect(page.locator(".seat.deceiver .name")).to_have_text(planted)
    assert not list(temporary.glob("meeting-analyzer*"))
    check_that_the_script_was_recovered(read_frames(scores), game)
    check_that_a_whole_game_parts_the_scores(read_frames(scores))
    check_every_topic_against_its_schema(heard)


def check_that_the_script_was_recovered(frames, game):
    assert [frame["second"] for frame in frames] == list(range(SECONDS))
    assert all(frame["simulated"] and frame["meeting"] == "trial" for frame in frames)
    people = [list(frame["participants"].values()) for frame in frames]
    looks = [[score["looks_at"] or {"unknown": 1} for score in row] for row in people]
    targets = np.array([[max(look, key=look.get) for look in row] for row in looks])
    speaking = np.array([[score["speaking"] >= 0.5 for score in row] for row in people])
    assert (targets == np.array([*game.participants, "screen", "away"])[game.targets]).mean() > 0.75
    assert speaking[game.speaking].mean() > 0.8
    assert speaking[~game.speaking].mean() < 0.05


def check_that_a_whole_game_parts_the_scores(frames):
    last = [score["suspicion"] for score in frames[-1]["participants"].values()]
    assert frames[-1]["board"]["winner"] and max(last) - min(last) >= 0.4


def check_every_topic_against_its_schema(heard):
    validators = {kind: jsonschema.Draft202012Validator(schema(kind)) for kind in PAYLOADS}
    latest = {topic: json.loads(payload) for topic, payload, _ in heard if payload}
    unused = {"claim", "recall", "history", "receipts"}  # only `serve` and a host's taps need them
    assert {parse(topic).kind for topic in latest} | unused == set(PAYLOADS)
    for topic, message in latest.items():
        validators[parse(topic).kind].validate(message)
        if parse(topic).kind == "events":  # measured from pictures and sound, not handed over
            assert message["face"] and message["voice"] and message["looks_at"] is None
