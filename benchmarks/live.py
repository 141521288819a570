"""Real time on one machine: sixteen cameras, the delay of a frame, and the wait for the first one.

Every participant is the same 720p30 camera-like clip of a real face, with sound,
sent over RTSP. Play is on, with a mark every few seconds. A stock `mosquitto_sub` on
the embedded broker notes when each frame arrives, and the dashboard is served as by default.
"""

import itertools
import json
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import psutil

from benchmarks.clips import clip
from tests.support.brokers import eventually, free_port
from tests.support.rtsp import rtsp_server
from tests.support.wire import Command, Tap

SECONDS = 60
SETTLE_S = 15  # left out of the figures: the workers load their models
STARTS = 3
MARK_EVERY_S = 6
MB = 1e6


def meeting_file(folder: Path, videos: list[str]) -> Path:
    seats = ", ".join(f"{{id = 'P{n}', video = '{video}'}}" for n, video in enumerate(videos, 1))
    path = folder / "meeting.toml"
    path.write_text(f'layout = "table"\ngame = "resistance"\nparticipants = [{seats}]')
    return path


def cpu_s(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def delays_ms(tap: Tap) -> dict[int, float]:
    """Return, by second, the time from its end to its frame's arrival."""
    start = tap.messages("roster")[-1]["start_time"]
    frames = ((at, json.loads(p)["second"]) for at, t, p in tap.heard if t.endswith("/dashboard"))
    return {second: 1000 * (at - start - second - 1) for at, second in frames}


def follow(name: str, meeting: Path, seconds: int) -> str:
    port = free_port()
    args = ["run", meeting, "--seconds", seconds, "--broker-port", port]
    with Command(args, meeting.with_suffix(".log")) as run, ExitStack() as stack:
        run.says("Frames")
        tap = stack.enter_context(closing(Tap(port)))
        time.sleep(SETTLE_S)
        processes = [psutil.Process(run.pid), *run.children()]
        began_s, used_s = time.monotonic(), cpu_s(processes)
        for turn in itertools.count():
            if time.monotonic() - began_s > seconds - SETTLE_S - 3 * MARK_EVERY_S:
                break
            team = [f"P{(turn + seat) % (len(processes) - 1) + 1}" for seat in range(4)]
            play = (
                {"kind": "mission", "fails": turn // 2 % 2}
                if turn % 2
                else {"kind": "team", "team": team}
            )
            tap.publish("meetings/meeting/marks", play)
            time.sleep(MARK_EVERY_S)
        share = (cpu_s(processes) - used_s) / (time.monotonic() - began_s) / psutil.cpu_count()
        worker_mb = max(process.memory_full_info().pss for process in processes[1:]) / MB
        run.ends()
        tap.wait_for_end()
    delays = [ms for second, ms in delays_ms(tap).items() if second >= SETTLE_S]
    scores = [
        s for f in tap.frames() if f["second"] >= SETTLE_S for s in f["participants"].values()
    ]
    people = len(processes) - 1
    lost = people * (seconds - SETTLE_S) - sum(score["present"] for score in scores)
    shed = sum(tap.messages(f"status/P{n + 1}")[-1]["drops"] for n in range(people))
    p50, p99 = np.percentile(delays, [50, 99])
    return f"| {name} | {lost} | {shed} | {share:.0%} | {p50:.0f} | {p99:.0f} | {worker_mb:.0f} |"


def first_frame_s(meeting: Path) -> float:
    scores = meeting.with_name("scores.jsonl")
    scores.write_bytes(b"")
    began_s = time.monotonic()
    with Command(["run", meeting, "--scores", scores], meeting.with_suffix(".log")) as run:
        eventually(lambda: scores.stat().st_size)
        waited_s = time.monotonic() - began_s
        run.terminate()
    return waited_s


def main(seconds: int = SECONDS, sizes: tuple[int, ...] = (8, 16)) -> None:
    print(
        "| In real time | Seconds lost | Frames shed | Share of the machine | Median delay, ms "
        "| p99 delay, ms | Largest worker, MB (PSS) |\n|---|---|---|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with rtsp_server(folder) as server:
            url = server.camera("camera", clip("camera")).url
            for people in sizes:
                print(
                    follow(f"{people} RTSP streams", meeting_file(folder, [url] * people), seconds)
                )
            print("\n| From `run` to its first frame | Median, s |\n|---|---|")
            for people in (4,):
                meeting = meeting_file(folder, [url] * people)
                median_s = np.median([first_frame_s(meeting) for _ in range(STARTS)])
                print(f"| {people} RTSP streams | {median_s:.1f} |")


if __name__ == "__main__":
    main()
