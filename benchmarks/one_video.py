"""`report` on a bare video of four people against FaceMesh, and on one ten times as long.

    python -m benchmarks.one_video [--rounds 3] [--times 10]

Ours is the whole command, start to finish, with its sound. The peer is a whole process too. It
reads pictures only, and runs one FaceMesh on each tile at the same 10 frames a second. Rounds are
interleaved, and each figure is the median of the rounds. Memory is the peak of all our processes.
"""

import argparse
import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from analyzer.common.paths import cache_dir
from benchmarks.clips import FPS, SECONDS, repeat
from benchmarks.worker import PEER_PYTHON
from tests.support import COMMAND, DATA
from tests.support.calls import TILE, sound_of
from tests.support.faces import frames, gallery, looped, tile
from tests.support.media import RATE, write

LENGTH_S = 120
TILES = (
    "talking/webcam_720p.mp4",
    "talking/restaurant_720p.mp4",
    "silent/head_turns.avi",
    "silent/expressions.mp4",
)
PEER = """if True:
    import itertools, sys, cv2, mediapipe
    video = cv2.VideoCapture(sys.argv[1])
    meshes = [mediapipe.solutions.face_mesh.FaceMesh(refine_landmarks=True) for _ in range(4)]
    for index in itertools.takewhile(lambda _: video.grab(), itertools.count()):
        if index % 3 == 0:
            rgb = cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2RGB)
            for mesh, (top, left) in zip(meshes, itertools.product((0, 360), (0, 640))):
                mesh.process(rgb[top : top + 360, left : left + 640].copy())"""


def call(seconds: int) -> Path:
    """Return a 720p30 gallery of four in which one talks. It repeats every SECONDS."""
    path = cache_dir() / "benchmarks" / f"gallery-{seconds}s.mp4"
    if path.exists():
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_stem("partial-gallery")
    if seconds > SECONDS:
        repeat(call(SECONDS), partial, seconds)
        return partial.replace(path)
    clips = [
        [tile(frame.to_ndarray(format="bgr24"), TILE) for frame in itertools.islice(own, 500)]
        for own in (frames(DATA / name, fps=1000) for name in TILES)
    ]

    def draw(time_s: float) -> np.ndarray:
        return gallery([looped(own, round(25 * time_s)) for own in clips], size=(1280, 720))

    sound = sound_of(TILES[0])[: SECONDS * RATE]
    options = {"preset": "veryfast"}
    write(partial, SECONDS, draw=draw, sway=0, rate=FPS, options=options, sound=sound)
    return partial.replace(path)


def measured(command: list) -> tuple[float, float, float, str]:
    """Return a command's wall seconds, CPU seconds and peak megabytes, and what it said."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as said:
        start_s, peak, cpu_s = time.monotonic(), 0, {}
        process = psutil.Popen(command, cwd=folder, stdout=said, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children()]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                cpu_s |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
            time.sleep(0.05)
        wall_s = time.monotonic() - start_s
        said.seek(0)
        if process.returncode:
            sys.exit(said.read())
        return wall_s, sum(cpu_s.values()), peak / 1e6, said.read()


def ours(seconds: int) -> tuple[float, float, float]:
    *figures, said = measured([*COMMAND, "report", call(seconds)])
    if "Found 4 people" not in said:
        sys.exit(f"four people were not found, so the time would not compare:\n{said}")
    return tuple(figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--times", type=int, nargs="*", default=[10], help="lengths of longer videos"
    )
    arguments = parser.parse_args()
    if not PEER_PYTHON.exists():
        sys.exit(f"{PEER_PYTHON} is missing: the peer needs mediapipe==0.10.21 there")
    peer = [PEER_PYTHON, "-P", "-c", PEER, call(LENGTH_S)]
    rounds = [(ours(LENGTH_S), measured(peer)[:3]) for _ in range(arguments.rounds)]
    usual, peers = np.median(rounds, axis=0)
    rows = {"Ours, 120 s": usual, "FaceMesh, 120 s": peers}
    rows |= {f"Ours, {times * LENGTH_S} s": ours(times * LENGTH_S) for times in arguments.times}
    print("| Run | Wall, s | CPU, s | Peak memory, MB |\n|---|---|---|---|")
    for name, (wall_s, cpu_s, peak_mb) in rows.items():
        print(f"| {name} | {wall_s:.1f} | {cpu_s:.1f} | {peak_mb:.0f} |")
    ratio = statistics.median(mine[0] / theirs[0] for mine, theirs in rounds)
    print(f"\nOur wall time over FaceMesh's: {ratio:.2f}")


if __name__ == "__main__":
    main()
