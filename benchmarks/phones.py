"""Phones at a composed table: accuracy, the wait after Join, the host's CPU and a frame's delay.

python -m benchmarks.phones [FOLDER OF A COMPOSED TABLE]

Four phones are Chromiums on this machine, each with a seat's video as its camera and microphone.
Eight browsers would leave the host no CPU, so the eight send packets that were encoded beforehand.
The senders' own CPU is not counted, but they compete with the host for the cores.
"""

import asyncio
import json
import math
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, closing, contextmanager
from pathlib import Path

import numpy as np
import psutil
from playwright.async_api import Page, async_playwright

from analyzer.common.paths import cache_dir
from benchmarks.live import cpu_s, delays_ms
from benchmarks.phones_sender import encoded, sending
from tests.support import DATA, cli
from tests.support.brokers import free_port
from tests.support.phones import device_files, join, phone, phone_browser, printed_link
from tests.support.tables import checked, tool
from tests.support.wire import Command, Tap

SECONDS = 120  # the checker leaves out the first 60
SETTLE_S = 15  # for workers to start and calls to reach their bit rate
EIGHT_S = 20
HEADING = (
    "| Phones | CPU for each, ms a second | The service's CPU, ms a second | Seconds lost "
    "| Median delay, ms | p99 delay, ms | Frames analysed a second |\n" + "|---" * 7 + "|"
)
# Phones in one room hear a sound at once, but a browser starts its files when its devices open.
# So each opens them at a set moment, after a rehearsal and by itself, since that takes up to a
# second in a cold or busy browser. Its files begin at that moment of the table.
APART_S = 4
HELD_CAMERA = """if (navigator.mediaDevices) {
    const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    const due = new Promise((resolve) => {
      window.openAt = (time) => setTimeout(resolve, 1000 * time - Date.now());
    });
    navigator.mediaDevices.getUserMedia = async (wanted) => {
      for (const track of (await open(wanted)).getTracks()) track.stop();
      await due;
      return open(wanted);
    };
}"""


def composed() -> Path:
    folder = cache_dir() / "benchmarks" / "phones"
    if not (folder / "meeting.toml").exists():
        script = [DATA / "ami/IS1008b.csv.gz", folder, "--turns", DATA / "ami/IS1008b.rttm"]
        options = ["--start", 1050, "--seconds", SECONDS, "--seed", 1]
        options += ["--faces", DATA / "head_pose", "--voices", DATA / "speech"]
        tool("compose_table.py", *script, *options)
    return folder


async def load(run: Command, tap: Tap, phones: int, seconds: float) -> str:
    """Watch the host for a while, and return a row of the table."""
    service, workers = [psutil.Process(run.pid)], run.children()
    first, began_s, used_s = len(tap.frames()), time.monotonic(), (cpu_s(service), cpu_s(workers))
    await asyncio.sleep(seconds)
    per_s = 1000 / (time.monotonic() - began_s)
    service_ms, workers_ms = (np.array([cpu_s(service), cpu_s(workers)]) - used_s) * per_s
    frames, delays = tap.frames()[first:], delays_ms(tap)
    lost = sum(not s["present"] for frame in frames for s in frame["participants"].values())
    p50, p99 = np.percentile([delays[frame["second"]] for frame in frames], [50, 99])
    events = [json.loads(payload) for _, topic, payload in tap.heard if "/events/" in topic]
    fps = np.mean([e["frames"] for e in events if e["second"] >= frames[0]["second"]])
    cells = [phones, workers_ms / phones, service_ms, lost, p50, p99]
    return "".join(f"| {cell:.0f} " for cell in cells) + f"| {fps:.1f} |"


async def wait_after_join_s(page: Page, tap: Tap) -> float:
    """Return the time from Join to a frame with the player's looks and speech. Then they leave."""
    await join(page, "First")
    joined_s = time.monotonic()

    def measured(frame: dict) -> bool:
        own = frame["participants"].get("First", {})
        return bool(own.get("looks_at")) and own["speaking"] is not None

    await asyncio.to_thread(tap.next_frame, measured)
    waited_s = time.monotonic() - joined_s
    await page.get_by_role("button", name="Leave").click()
    await page.get_by_role("textbox").wait_for()
    return waited_s


@contextmanager
def hosting(scratch: Path) -> Iterator[tuple[Command, str, Tap]]:
    """Give a running `run --phones`, its link, and a subscriber to its broker."""
    port = free_port()
    args = ["run", "--phones", "--host", "127.0.0.1", "--broker-port", port]
    with Command(args, scratch / "run.log") as run:
        try:
            link = printed_link(run)
            with closing(Tap(port)) as tap:
                yield run, link, tap
        finally:
            run.terminate()


async def four_browsers(table: Path, ids: list[str], scratch: Path) -> list[dict]:
    """Print the timings, and return the frames with their seconds counted as in the files."""
    devices = [
        device_files(table / f"{id_}.mp4", scratch, seconds=SECONDS, start_s=APART_S * seat)
        for seat, id_ in enumerate(ids)
    ]
    async with AsyncExitStack() as stack:
        run, link, tap = stack.enter_context(hosting(scratch))
        chromium = (await stack.enter_async_context(async_playwright())).chromium
        browsers = [await stack.enter_async_context(phone_browser(chromium, d)) for d in devices]
        async with phone(browsers[0], link) as page:
            print(f"From Join to looks and speech: {await wait_after_join_s(page, tap):.1f} s\n")

        pages = []
        for id_, browser in zip(ids, browsers, strict=True):
            page = await stack.enter_async_context(phone(browser, link, script=HELD_CAMERA))
            await join(page, id_)
            await page.get_by_role("button", name="Leave").wait_for()
            await page.evaluate("preview.hidden = true")  # with no GPU, it is costly to draw
            pages.append(page)
        start_time = tap.messages("roster")[-1]["start_time"]
        first = math.ceil(time.time() - start_time) + 2
        for seat, page in enumerate(pages):
            await page.evaluate("openAt", start_time + first + APART_S * seat)
        await asyncio.sleep(APART_S * len(pages) + SETTLE_S)
        print(HEADING)
        print(await load(run, tap, len(ids), start_time + first + SECONDS + 1 - time.time()))
        return [frame | {"second": frame["second"] - first} for frame in tap.frames()]


async def eight_senders(video: Path, scratch: Path) -> None:
    clip = encoded(video, scratch, SETTLE_S + EIGHT_S + 10)
    async with AsyncExitStack() as stack:
        run, link, tap = stack.enter_context(hosting(scratch))
        senders = (sending(link, f"P{seat}", clip) for seat in range(8))
        await asyncio.gather(*map(stack.enter_async_context, senders))
        await asyncio.sleep(SETTLE_S / 2)
        print(await load(run, tap, 8, EIGHT_S))


def main(table: Path) -> None:
    truth = json.loads((table / "truth.json").read_text())
    for seat in truth.values():
        del seat["looks_at"][SECONDS:]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["XDG_DATA_HOME"] = name  # for the certificate
        (scratch / "truth.json").write_text(json.dumps(truth))
        frames = asyncio.run(four_browsers(table, list(truth), scratch))
        asyncio.run(eight_senders(table / "P1.mp4", scratch))
        (scratch / "phones").write_text("\n".join(map(json.dumps, frames)))
        cli("analyze", table / "meeting.toml", "--seconds", SECONDS, "--scores", scratch / "files")
        print("\n| From | Speaker F1 | Look accuracy |\n|---|---|---|")
        for route in ("phones", "files"):
            found = checked(scratch / "truth.json", scratch / route)
            print(f"| {route} | {found['speaker_f1']:.3f} | {found['look_accuracy']:.3f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else composed())
