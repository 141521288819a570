"""Chromium as a phone, with files as its camera and microphone, and a table for it to join."""

import asyncio
import json
import re
import subprocess
from contextlib import asynccontextmanager
from uuid import uuid4

import pytest
import pytest_asyncio

from analyzer.evidence.load import load_model
from analyzer.live.host import host, open_broker
from analyzer.live.phone_views import terms
from analyzer.live.phones import PhoneTable
from analyzer.setup.meeting import Meeting, Participant
from analyzer.sources.opening import meeting_source
from bridge.client import Client
from bridge.loop import running
from tests.support import program
from tests.support.browser import FLAGS, PATIENCE_MS, PHONE


def device_files(clip, folder, fps=10, seconds=60, start_s=0):
    """Return the flags with which Chromium plays a clip, in a loop, as its devices."""
    pictures, sound = folder / f"{clip.stem}.y4m", folder / f"{clip.stem}.wav"
    outputs = ["-r", str(fps), "-pix_fmt", "yuv420p", pictures, "-ar", "48000", sound]
    inputs = ["-ss", str(start_s), "-t", str(seconds), "-i", clip]
    subprocess.run([program("ffmpeg"), "-v", "error", "-y", *inputs, *outputs], check=True)
    return [
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={pictures}",
        f"--use-file-for-fake-audio-capture={sound}",
    ]


@asynccontextmanager
async def phone_browser(chromium, devices, executable=None):
    """`chromium` is Playwright's type of browser."""
    browser = await chromium.launch(
        executable_path=executable or program("chromium"),
        args=[*FLAGS, *devices],
    )
    try:
        yield browser
    finally:
        await browser.close()


@asynccontextmanager
async def phone(browser, link, permissions=("camera", "microphone"), script=""):
    """Give a phone's page, past the certificate's warning. No script in it may fail."""
    context = await browser.new_context(
        viewport=PHONE, ignore_https_errors=True, permissions=list(permissions)
    )
    context.set_default_timeout(PATIENCE_MS)
    faults = []
    context.on("weberror", lambda fault: faults.append(fault.error.stack))
    context.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    try:
        await context.add_init_script(script)
        page = await context.new_page()
        await page.goto(link)
        yield page
    finally:
        await context.close()
    assert not faults


async def join(page, name):
    await page.get_by_role("textbox").fill(name)
    await page.get_by_role("checkbox").check()
    await page.get_by_role("button", name="Join").click()


def printed_link(command):
    return re.search(r"https://\S+/join\S+", command.says("/join").output)[0]


@pytest.fixture
def own_data_folder(tmp_path, monkeypatch):
    """Certificates go here, and not among the user's."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest_asyncio.fixture(loop_scope="session")
async def phone_table(own_data_folder, tmp_path):
    """A meeting that takes phones, run in this process. Its file lists Mo, who has no camera."""
    moderator = Participant(id="M", name="Mo", player=False)
    source = meeting_source(Meeting(id="m", participants=[moderator], phones=True), "the test")
    made = PhoneTable(source, terms(kept=True, channels=()), host="127.0.0.1", port=0)
    async with open_broker(None) as broker, made.serving(broker), Client(broker, ["#"]) as client:
        hosting = host(source, load_model(None), broker, record=tmp_path)
        made.wire = Wire(client)
        async with running(made.wire.listen(), hosting):
            await made.wire.until(lambda: made.wire.last("roster"))
            yield made


class Wire:
    """The host's side of the meeting "m": its latest messages, and what its page would publish."""

    def __init__(self, client):
        self.client, self.heard = client, {}

    async def listen(self):
        async for name, payload, _ in self.client:
            message = json.loads(payload or "null")
            if message and message.get("session") != "":  # else it is only a proposal
                self.heard[name.removeprefix("meetings/m/")] = message

    def last(self, kind):
        return self.heard.get(kind)

    @property
    def ids(self):
        return [seat["id"] for seat in self.last("roster")["participants"]]

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE_MS / 1000):
            while not (found := condition()):
                await asyncio.sleep(0.02)
        return found

    def publish(self, kind, message):
        self.client.publish(f"meetings/m/{kind}", json.dumps(message).encode())

    async def reseat(self, ids):
        roster = self.last("roster")
        seats = {seat["id"]: seat for seat in roster["participants"]}
        self.publish("roster", roster | {"session": "", "participants": [seats[i] for i in ids]})
        await self.until(lambda: self.ids == ids)

    async def mark(self, kind, **fields):
        self.publish("marks", {"type": "mark", "kind": kind, "id": (id_ := uuid4().hex), **fields})
        await self.until(lambda: (self.last("receipts") or {}).get("id") == id_)
        assert self.last("receipts")["outcome"] == "applied", self.last("receipts")
