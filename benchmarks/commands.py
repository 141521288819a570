"""The commands that read a meeting or games, and the Python API, on small and large real input."""

import itertools
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.clips import clip
from tests.support import COMMAND, DATA
from tests.support.media import RATE, recording, write

GAMES = DATA / "resistance"
GAME = [GAMES / "network" / "network58.csv.gz", "--seconds"]
WEIGHTED = [GAMES / "network" / "network54_weighted.csv.gz", "--seconds"]
ROUNDS = 1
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
    return found | sized_cases(folder, videos[0])


def sized_cases(folder: Path, video: Path) -> dict[str, tuple[list[object], int]]:
    """Return the other commands, each on an input and on one ten times its size."""
    found: dict[str, tuple[list[object], int]] = {}
    for size in (1, 10):
        (here := folder / f"times-{size}").mkdir()
        stored, coding = here / "export" / "recording.jsonl", here / "coding.csv"
        export = [*COMMAND, "export", *GAME, 240 * size, "--format", "recording"]
        timed([*export, "--out", stored.parent], folder)
        rows = (f"P1,{start},{start + 2},P2\n" for start in range(0, 240 * size, 2))
        coding.write_text("participant,start,end,looks_at\n" + "".join(rows))
        night = night_of(here, 3 * size)
        found |= {
            f"`analyze`, marks of {3 * size} games": ([*COMMAND, "analyze", night], 1),
            f"`report`, marks of {3 * size} games": ([*COMMAND, "report", night], 1),
            f"`report`, {20 * size} s of sound": ([*COMMAND, "report", sound_of(here, size)], 1),
            f"`init`, {20 * size} s of video": ([*COMMAND, "init", clip("720p", 20 * size)], 1),
            f"`agreement`, {4 * size} min": (
                [*COMMAND, "agreement", stored, "--coding", coding],
                1,
            ),
            f"`forget`, {4 * size} min": ([*COMMAND, "forget", "P1", stored, "--yes"], 1),
        }
    (meeting := folder / "one.toml").write_text(
        f"participants = [{{id = 'P1', video = '{video}'}}]"
    )
    found["`check`, one video"] = [*COMMAND, "check", meeting], 1
    found["`export --format video`, 20 s"] = [*COMMAND, "export", video, "--format", "video"], 1
    return found


def night_of(folder: Path, games: int) -> Path:
    """Write a meeting of marks alone, whose games of five missions last five minutes each."""
    rows = ["time,mark,team,fails"]
    for game, mission in itertools.product(range(games), range(5)):
        at_s = 300 * game + 55 * mission
        rows += [f"{at_s},start,,"] * (mission == 0)
        rows += [f"{at_s + 20},team,P{mission + 1};P{(mission + 1) % 5 + 1},"]
        rows += [f"{at_s + 50},mission,,{int(mission in (0, 1, 4))}"]
    (folder / "marks.csv").write_text("\n".join(rows))
    seats = ", ".join(f"{{id = 'P{seat}'}}" for seat in range(1, 6))
    settings = f"game = 'avalon'\nmarks = 'marks.csv'\nparticipants = [{seats}]"
    (folder / "night.toml").write_text(settings)
    return folder / "night.toml"


def sound_of(folder: Path, size: int) -> Path:
    sound = np.resize(recording("trn03"), 20 * size * RATE)
    return write(folder / "talk.flac", codec=None, sound=sound, sound_codec="flac")


def main() -> None:
    print("| Command | Wall, s | CPU, s |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        for label, (args, rounds) in cases(Path(name)).items():
            times = [timed(args, Path(name, "cache")) for _ in range(rounds)]
            wall_s, cpu_s = map(statistics.median, zip(*times, strict=True))
            print(f"| {label} | {wall_s:.2f} | {cpu_s:.2f} |", flush=True)


if __name__ == "__main__":
    main()
