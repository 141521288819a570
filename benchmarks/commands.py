"""The commands that read a meeting or games, and the Python API, on small and large real input."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.clips import clip
from tests.support import COMMAND, DATA

GAMES = DATA / "resistance"
GAME = [GAMES / "network" / "network58.csv.gz", "--seconds"]
WEIGHTED = [GAMES / "network" / "network54_weighted.csv.gz", "--seconds"]
ROUNDS = 3
API = "import sys, analyzer; analyzer.analyze(sys.argv[1], seconds=int(sys.argv[3])).people"


def timed(args: list[object], cache: Path) -> tuple[float, float]:
    """Return a command's wall time and CPU time, run in an empty folder."""
    env = os.environ | {"MEETING_ANALYZER_CACHE": str(cache)}
    with tempfile.TemporaryDirectory() as folder:
        before, began_s = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
        subprocess.run(list(map(str, args)), cwd=folder, env=env, capture_output=True, check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.monotonic() - began_s, sum(after[:2]) - sum(before[:2])


def cases(folder: Path) -> dict[str, tuple[list[object], int]]:
    videos = [folder / f"P{seat}.mp4" for seat in range(1, 5)]
    for video in videos:
        video.symlink_to(clip())
    found: dict[str, tuple[list[object], int]] = {"`--help`": ([*COMMAND, "--help"], ROUNDS)}
    ways = {
        "`analyze`": [*COMMAND, "analyze", "--scores", "scores.jsonl"],
        "`replay --speed max`": [*COMMAND, "replay", "--speed", "max"],
        "`report`": [*COMMAND, "report"],
        "`export`": [*COMMAND, "export"],
        "`analyze()` in Python": [sys.executable, "-c", API],
    }
    for name, command in ways.items():
        for minutes in (1, 40):
            found[f"{name}, {minutes} min of a game"] = [*command, *GAME, 60 * minutes], ROUNDS
    found["`analyze`, 40 min, weighted"] = [*ways["`analyze`"], *WEIGHTED, 2400], ROUNDS
    found["`analyze`, four 720p videos of 20 s"] = [*COMMAND, "analyze", *videos], ROUNDS
    found["`evaluate`, 34 games, nothing cached"] = [*COMMAND, "evaluate", GAMES], 1
    for name in ("evaluate", "train", "findings"):
        found[f"`{name}`, 34 games, cached"] = [*COMMAND, name, GAMES], 1
    found["`study`, 50 games"] = [*COMMAND, "study", GAMES], 1
    return found


def main() -> None:
    print("| Command | Wall, s | CPU, s |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        for label, (args, rounds) in cases(Path(name)).items():
            times = [timed(args, Path(name, "cache")) for _ in range(rounds)]
            wall_s, cpu_s = map(statistics.median, zip(*times, strict=True))
            print(f"| {label} | {wall_s:.2f} | {cpu_s:.2f} |", flush=True)


if __name__ == "__main__":
    main()
