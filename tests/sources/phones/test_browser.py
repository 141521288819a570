"""Real Chromium as the phone, with files as its camera and microphone."""

import asyncio
import json
import subprocess
import time
from statistics import median
from types import SimpleNamespace

import cv2
import pytest
from playwright.async_api import expect

from tests.support import program
from tests.support.brokers import eventually, free_port
from tests.support.browser import IN_BROWSER
from tests.support.media import alone, observed, photo, recording, write, yaws
from tests.support.phones import device_files, join, phone, phone_browser, printed_link
from tests.support.wire import gone

pytestmark = [IN_BROWSER, pytest.mark.usefixtures("own_data_folder")]

NAME = "Zoë<hr>"
DOWN_S = 20
SPY = """
    window.calls = [];
    window.RTCPeerConnection = class extends RTCPeerConnection {
      constructor(settings) { super(settings); calls.push(this); }
    };
    if (isSecureContext) navigator.wakeLock.request = async () => {
      return (window.lock = { released: false, release() { this.released = true; } });
    };
    window.setLocked = (value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    };
    window.track = (kind) => preview.srcObject.getTracks().find((each) => each.kind === kind);
"""
SENT = """async () => [...(await calls.at(-1).getStats()).values()]
    .filter((each) => each.frameWidth).map((each) => [each.frameWidth, each.frameHeight])[0]"""


@pytest.fixture
def clip(data, tmp_path):
    """Two seconds of someone who talks, with their head turned to one side."""
    head = cv2.resize(photo(30), (960, 720))

    def draw(time_s):
        return cv2.warpAffine(head, cv2.getRotationMatrix2D((480, 360), 3 * time_s, 1), (960, 720))

    return write(tmp_path / "clip.mp4", 2, draw=draw, rate=20, sound=recording()[32_000:64_000])


def output(machine, command):
    name, *words = command.split()
    return subprocess.check_output([*machine.prefix, program(name), *words], text=True)


def score(frame, id_=NAME):
    return frame["participants"].get(id_, {"present": None})


async def test_one_phone(browser, clip, background, tap, tmp_path):
    broker = SimpleNamespace(port=free_port())
    run = background("run", "--phones", "--host", "127.0.0.1", "--broker-port", broker.port)
    link = printed_link(run)
    assert "█" in run.output
    stock = tap(broker)

    async def next_frame(condition):
        return await asyncio.to_thread(stock.next_frame, lambda frame: condition(score(frame)))

    async def next_turn_deg():
        await next_frame(lambda own: own.get("looks_at"))
        return median(stock.messages(f"events/{NAME}")[-1]["face"]["yaw_deg"])

    async with (
        phone_browser(browser.browser_type, device_files(clip, tmp_path, 20)) as chromium,
        phone(chromium, link, script=SPY) as page,
    ):
        await expect(page.get_by_text("never saved")).to_be_visible()
        await join(page, NAME)
        await next_frame(lambda own: own.get("looks_at") and (own["speaking"] or 0) >= 0.5)
        await expect(page.get_by_text("Face seen", exact=True)).to_be_visible()
        await expect(page.get_by_text("Voice heard")).to_be_visible()
        await expect(page.get_by_role("heading")).to_have_text(NAME)
        sound = await page.evaluate("track('audio').getSettings()")
        assert not any(map(sound.get, ["echoCancellation", "noiseSuppression", "autoGainControl"]))
        assert await page.evaluate("calls[0].getConfiguration().iceServers") == []
        assert await page.evaluate(SENT) == [640, 480]
        assert await page.evaluate("track('video').getSettings().frameRate") == 10
        assert not await page.evaluate("lock.released")

        # The head turns as in the file, so nothing is mirrored. That holds in portrait too.
        direct_deg = yaws(observed(alone(clip))["P1"])[0]
        assert abs(direct_deg) > 15
        assert await next_turn_deg() == pytest.approx(direct_deg, abs=6)
        await page.evaluate("track('video').applyConstraints({width: 480, height: 640})")
        while await page.evaluate(SENT) != [480, 640]:
            await next_frame(lambda own: True)
        await next_frame(lambda own: True)
        assert await next_turn_deg() == pytest.approx(direct_deg, abs=6)

        await page.evaluate("setLocked(true)")
        assert await page.evaluate("[preview.srcObject, lock.released]") == [None, True]
        away = score(await next_frame(lambda own: own["present"] is False))
        assert away["looks_at"] is away["speaking"] is None
        await page.evaluate("setLocked(false)")
        await next_turn_deg()
        assert not await page.evaluate("lock.released")

        [worker] = run.children()
        worker.kill()
        await page.reload()
        await next_frame(lambda own: own["present"] is False)
        await next_turn_deg()
        assert list(stock.frames()[-1]["participants"]) == [NAME]

        [worker] = run.children()
        await page.get_by_role("button", name="Leave").click()
        assert await page.evaluate("preview.srcObject") is None
        await next_frame(lambda own: own["present"] is None)
        await expect(page.get_by_role("checkbox")).not_to_be_checked()
        assert gone(worker)
        run.terminate()
        await expect(page.get_by_text("This meeting has ended")).to_be_visible()
    run.ends()
    assert stock.seconds() == list(range(stock.seconds()[0], stock.seconds()[-1] + 1))


async def test_with_no_camera_a_player_still_takes_part(browser, phone_table):
    wire = phone_table.wire
    async with phone(browser, phone_table.link, permissions=()) as page:
        await join(page, NAME)
        await expect(page.get_by_text("You keep your seat")).to_be_visible()
        await wire.until(lambda: wire.ids == ["M", NAME])
        await wire.mark("look", participant="M")
        await expect(page.get_by_text("Look at Mo")).to_be_visible()
        await expect(page.get_by_text("Your recap")).to_be_hidden()
        phone_table.revealed = True
        await expect(page.locator("#talked")).to_have_text("Not measured")
        await wire.reseat(["M"])
        await expect(page.get_by_text("The host has taken you off")).to_be_visible()


async def test_a_phone_on_the_lan_loses_its_link(browser, clip, lan, background, tmp_path):
    """The host has a second network, with the default route. Nothing may go out by it."""
    for words in [
        "link add name wan0 type veth peer name wan1",
        "link set wan0 addrgenmode none arp off up",
        "link set wan1 addrgenmode none up",
        "address add 10.9.9.9/24 dev wan0",
        "route add default dev wan0",
    ]:
        lan.host.ip(words)
    write(tmp_path / "webcam.mp4", 240, rate=1)
    (tmp_path / "m.toml").write_text(
        'fps = 3\nparticipants = [{id = "W", video = "webcam.mp4", audio = false}]'
    )
    scores = tmp_path / "scores.jsonl"
    run = background("run", "m.toml", "--phones", "--scores", scores, prefix=lan.host.prefix)
    link = printed_link(run)
    assert link.startswith(f"https://{lan.host.address}:")

    def frames():
        return [json.loads(line) for line in scores.read_text().splitlines(True) if "\n" in line]

    async def next_frame(condition):
        seen = len(frames())
        found = lambda: next((f for f in frames()[seen:] if condition(score(f))), None)  # noqa: E731
        return (await asyncio.to_thread(eventually, found))["second"]

    devices, executable = (
        device_files(clip, tmp_path, 3),
        lan.guest.wrap(program("chromium"), tmp_path),
    )
    async with (
        phone_browser(browser.browser_type, devices, executable) as chromium,
        phone(chromium, link) as page,
    ):
        await join(page, NAME)
        first = await next_frame(lambda own: own.get("looks_at"))
        lan.guest.link(up=False)
        back_at_s = time.monotonic() + DOWN_S
        lost = await next_frame(lambda own: not own["present"])
        await expect(page.get_by_text("The host does not answer")).to_be_visible()
        await asyncio.sleep(back_at_s - time.monotonic())
        lan.guest.link(up=True)
        back = await next_frame(lambda own: own.get("looks_at"))
        await expect(page.get_by_text("Face seen", exact=True)).to_be_visible()
        sockets = [line.split() for line in output(lan.host, "ss -tuanH").splitlines()]
    run.terminate()
    run.ends()

    seen = frames()[first : back + 1]
    assert [frame["second"] for frame in seen] == list(range(first, back + 1))
    assert all(list(frame["participants"]) == ["W", NAME] for frame in seen)
    assert all(score(frame, "W")["present"] for frame in seen)
    assert not any(score(frame)["present"] for frame in frames()[lost : first + DOWN_S])
    assert {row[4].rpartition(":")[0] for row in sockets if row[0] == "udp"} == {lan.host.address}
    assert {row[4].rpartition(":")[0] for row in sockets} == {lan.host.address, "127.0.0.1"}
    [wan] = json.loads(output(lan.host, "ip -json -stats link show wan0"))
    assert wan["stats64"]["tx"]["packets"] == 0
