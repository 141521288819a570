"""`analyze` on one stream against FaceMesh, in CPU milliseconds for each second of video.

    python -m benchmarks.worker [--formats camera 720p] [--rounds 5]
    python -m benchmarks.worker --table FOLDER   # a composed table, with and without shortcuts

Ours is the whole command with its children: pictures, sound, 10 analysed frames a second and the
engine. A short clip's time is taken from a long one's, so start-up does not count. The peer reads
pictures only, through OpenCV, and its first second does not count. Rounds are interleaved, and each
figure is the median of the rounds.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from analyzer.analysis import offline
from analyzer.common.outputs import scores_file
from analyzer.evidence.load import load_model
from analyzer.sources.feed import Link, Wrapped
from analyzer.sources.media.containers import open_file, video_stream
from analyzer.sources.media.packets import PacketReader
from analyzer.sources.media.pictures import PictureDecoder
from analyzer.sources.opening import open_source
from benchmarks.clips import FORMATS, SECONDS, clip
from benchmarks.commands import timed
from benchmarks.worker_probe import Unfiltered, Untuned
from tests.support import COMMAND, ROOT
from tests.support.games import read_frames
from tests.support.tables import checked

PEER_PYTHON = ROOT / ".venv-facemesh" / "bin" / "python"
LONG_S = 5 * SECONDS


def analyze_s(path: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        scores = Path(folder, "scores.jsonl")
        _, cpu_s = timed([*COMMAND, "analyze", path, "--scores", scores], Path(folder))
        people = [list(frame["participants"].values()) for frame in read_frames(scores)]
    if not all(len(seen) == 1 and seen[0]["present"] for seen in people[: SECONDS - 1]):
        sys.exit(f"{path}: one person was not found throughout, so the time would not compare")
    return cpu_s


def decoding_ms(path: Path) -> float:
    with open_file(str(path)) as container:
        stream = video_stream(container)
        decoder = PictureDecoder(stream, 10, Link(), small_faces=False)
        start_s = time.process_time()
        for time_s, packet in PacketReader(container, stream).packets():
            decoder.decode(time_s, packet)
    return 1000 * (time.process_time() - start_s) / SECONDS


def facemesh_ms(path: Path) -> float:
    script = ROOT / "benchmarks" / "worker_peers.py"
    done = subprocess.run([PEER_PYTHON, "-P", script, path], capture_output=True)
    if done.returncode:
        sys.exit(done.stderr.decode())
    return float(done.stdout)


def one_round(name: str) -> tuple[float, ...]:
    short, long = clip(name), clip(name, LONG_S)
    ours = 1000 * (analyze_s(long) - analyze_s(short)) / (LONG_S - SECONDS)
    peer, decoding = facemesh_ms(short), decoding_ms(short)
    return ours, decoding, peer, peer / ours, peer / decoding


def compare(formats: list[str], rounds: int) -> None:
    if not PEER_PYTHON.exists():
        sys.exit(f"{PEER_PYTHON} is missing: the peer needs mediapipe==0.10.21 there")
    print("| Clip | Ours, ms | Decoding alone | FaceMesh | FaceMesh / ours | Ceiling |")
    print("|---|---|---|---|---|---|")
    for name in formats:
        found = list(zip(*(one_round(name) for _ in range(rounds)), strict=True))
        ours, decoding, peer, ratio, ceiling = map(statistics.median, found)
        ratios = f"{ratio:.2f} ({min(found[3]):.2f} to {max(found[3]):.2f}) | {ceiling:.1f}"
        print(f"| {name} | {ours:.0f} | {decoding:.0f} | {peer:.0f} | {ratios} |", flush=True)


def table_accuracy(folder: Path) -> None:
    ways = {"tuned": Wrapped, "tuned as at 720p": Unfiltered, "untuned": Untuned}
    for label, wrap in ways.items():
        source = open_source([folder / "meeting.toml"])
        source.feeds = [wrap(feed) for feed in source.feeds]
        with tempfile.TemporaryDirectory() as scratch:
            scores = Path(scratch, "scores.jsonl")
            with scores_file(scores) as file:
                for _, frame in offline.frames(source, load_model(None)):
                    file.write(frame)
            print(label, json.dumps(checked(folder / "truth.json", scores)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=list(FORMATS))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--table", type=Path, metavar="FOLDER", help="made by compose_table.py")
    arguments = parser.parse_args()
    os.environ["PYTHONPATH"] = str(ROOT)  # the workers unpickle benchmarks.worker_probe
    if arguments.table:
        table_accuracy(arguments.table)
    else:
        compare(arguments.formats, arguments.rounds)


if __name__ == "__main__":
    main()
