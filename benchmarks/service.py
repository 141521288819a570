"""The service: many meetings through Mosquitto, and memory over ten hours.

The load is simulated: every seat repeats what a worker measured on one clip of a real face.
"""

import asyncio
import itertools
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import psutil
from msgspec.structs import replace

from analyzer.evidence.load import load_model
from analyzer.live.host import host, open_broker
from analyzer.sources.feed import Link
from analyzer.sources.opening import open_source
from benchmarks import clips
from benchmarks.live import MB, cpu_s
from bridge import loop
from bridge.client import Client
from bridge.messages import Event, Frame
from bridge.topics import parse, topic
from tests.support import ROOT, media
from tests.support.brokers import mosquitto_process
from tests.support.games import names, roster_of
from tests.support.wire import Command

IDS = names(8)
SECONDS, SETTLE_S = 90, 10
HOUR_S = 3600


@dataclass
class Repeating:
    """A feed that gives each seat the same measurements, a few seconds apart."""

    participants: list[str]
    measured: list[Event]
    seconds: int | None = None
    decodes: bool = False

    def second(self, second: int) -> list[Event]:
        return [
            replace(
                self.measured[(second + 3 * seat) % len(self.measured)],
                participant=id_,
                second=second,
            )
            for seat, id_ in enumerate(self.participants)
        ]

    def events(self, link: Link) -> Iterator[list[Event]]:
        return map(self.second, itertools.count())


class Presence(msgspec.Struct):
    present: bool


class Arrival(msgspec.Struct):
    second: int
    participants: dict[str, Presence]


def measured() -> list[Event]:
    (feed,) = open_source([clips.clip()], layout="table").feeds
    return [event for (event,) in feed.events(Link())]


async def load(url: str, count: int, seconds: int, feed: Repeating) -> list[float]:
    """Play meetings whose seconds end at evenly spread times. Return each whole frame's delay."""
    start = time.time() + 1
    starts = {f"table-{number}": start + number / count for number in range(count)}
    delays_s = []

    async def listen() -> None:
        async for name, payload, _ in subscriber:
            frame, where = msgspec.json.decode(payload, type=Arrival), parse(name)
            if frame.second >= SETTLE_S and all(p.present for p in frame.participants.values()):
                delays_s.append(time.time() - starts[where.meeting] - frame.second - 1)

    async with (
        Client(url) as workers,
        Client(url, [topic(None, "dashboard")]) as subscriber,
        loop.running(listen()),
    ):
        for id_, start_time in starts.items():
            roster = replace(roster_of(IDS), meeting=id_, live=True, start_time=start_time)
            workers.publish(topic(id_, "roster"), roster, retain=True)
        for second, (id_, start_time) in itertools.product(range(seconds), starts.items()):
            await asyncio.sleep(start_time + second + 1 - time.time())
            for event in feed.second(second):
                workers.publish(topic(id_, "events", event.participant), event)
        await asyncio.sleep(2)
    return delays_s


def many_meetings(folder: Path, count: int, services: int, seconds: int) -> str:
    ours = (ROOT / "bridge" / "mosquitto" / "mosquitto.conf").read_text().splitlines()
    tuning = "\n".join(line for line in ours if line.startswith(("max_", "set_")))
    feed = Repeating(IDS, measured())
    with ExitStack() as stack:
        broker = stack.enter_context(mosquitto_process(folder, f"allow_anonymous true\n{tuning}"))
        processes = []
        for number in range(1, services + 1):
            args = ["serve", "--broker", broker.url, "--share", f"{number}/{services}"]
            serve = stack.enter_context(Command(args, folder / f"serve-{number}.log"))
            stack.callback(serve.terminate)
            processes.append(psutil.Process(serve.says("Serving").pid))
        before_s = cpu_s(processes)
        delays_s = asyncio.run(load(broker.url, count, seconds, feed))
        cores = (cpu_s(processes) - before_s) / seconds
        broker_cores = cpu_s([psutil.Process(broker.process.pid)]) / seconds
        mb = max(process.memory_full_info().pss for process in processes) / MB
    missed = count * (seconds - SETTLE_S) - len(delays_s)
    p99_ms = 1000 * np.percentile(delays_s or [np.nan], 99)
    cells = [count, services, missed, f"{p99_ms:.0f}", f"{cores:.2f}", f"{broker_cores:.2f}"]
    return f"| {' | '.join(map(str, cells))} | {mb:.0f} |"


async def long_meeting(folder: Path, step_s: int, steps: int = 10) -> None:
    """One real worker reads a small, slow video with sound. The other seats are simulated."""
    short, video = folder / "short.mp4", folder / "P1.mp4"
    media.write(short, clips.SECONDS, rate=2, sound=media.turns(clips.SECONDS))
    clips.repeat(short, video, step_s * steps + clips.SECONDS)
    source = open_source([video], layout="table", find_people=False)
    source.roster = replace(source.roster, participants=roster_of(IDS).participants)
    source.feeds.append(Repeating(IDS[1:], measured()))
    here = psutil.Process()

    def note(frame: Frame) -> None:
        if (frame.second + 1) % step_s == 0:
            sizes = (p.memory_info().rss / MB for p in (here, here.children()[-1]))
            print("| {:.2f} | {:.1f} | {:.1f} |".format((frame.second + 1) / HOUR_S, *sizes))
        if frame.second + 1 == step_s * steps:
            done.set()

    async def until_done() -> None:
        await done.wait()

    print("| Meeting hours | Service and broker, MB (RSS) | Worker, MB (RSS) |\n|---|---|---|")
    done = asyncio.Event()
    async with open_broker(None) as broker:
        meeting = host(source, load_model(), broker, speed=None, record=folder, on_frame=note)
        await loop.race(meeting, until_done())


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        print(
            "| Meetings of eight | Services | Frames missed or not whole | p99 delay, ms "
            "| Services' cores | Mosquitto's cores | Largest service, MB (PSS) |\n"
            "|---|---|---|---|---|---|---|"
        )
        for count, services in ((60, 1), (120, 2)):
            print(many_meetings(Path(name), count, services, SECONDS))
        print()
        asyncio.run(long_meeting(Path(name), HOUR_S))


if __name__ == "__main__":
    main()
