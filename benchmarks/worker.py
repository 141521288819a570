"""A whole worker against its peers, in CPU milliseconds for each second of video.

    python -m benchmarks.worker [--formats 720p mjpeg] [--rounds 5]
    python -m benchmarks.worker --table FOLDER   # a composed table, tuned and untuned

The worker is the real process of `replay --speed max`: it decodes pictures and sound, analyses 10
frames a second and publishes to a broker. The peers read pictures only, through OpenCV. Nobody's
first second counts, so neither does loading. Each figure is the least of interleaved rounds,
since other work on the machine only ever adds time.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from analyzer.capture.containers import open_file, video_stream
from analyzer.capture.pictures import PictureDecoder
from analyzer.capture.timeline import Timeline
from analyzer.feed import Link, Wrapped
from analyzer.outputs import scores_file
from analyzer.replay import offline
from analyzer.replay.sources import open_source
from analyzer.scoring.load import load_model
from analyzer.service.host import host, open_broker
from benchmarks.clips import FORMATS, SECONDS, clip
from benchmarks.worker_probe import Timed, Unfiltered, Untuned
from bridge import loop
from tests.support import DATA, ROOT
from tests.support.tables import checked

PEER_PYTHON = ROOT / ".venv-mediapipe" / "bin" / "python"
PEERS = ("opencv", "facemesh", "landmarker")


def worker(path: Path, *, tuned: bool = True, channels: tuple[str, ...] = ()) -> dict:
    source = open_source([path], layout="call", channels=list(channels))
    (feed,) = source.feeds
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        source.feeds = [Timed(feed if tuned else Untuned(feed), report)]

        async def replay() -> None:
            async with open_broker(None) as broker:
                await host(source, load_model(None), broker, speed=None)

        loop.run(replay())
        return json.loads(report.read_text())


def decoding_ms(path: Path) -> float:
    with open_file(str(path)) as container:
        stream = video_stream(container)
        decoder = PictureDecoder(stream, 10, Link(), small_faces=False)
        start_s = None
        for time_s, packet in Timeline(container, stream).packets():
            if start_s is None and time_s >= 1:
                start_s = time.process_time()
            decoder.decode(time_s, packet)
    return 1000 * (time.process_time() - start_s) / (SECONDS - 1)


def peer_ms(peer: str, path: Path) -> float:
    script, model = ROOT / "benchmarks" / "worker_peers.py", DATA / "peer" / "face_landmarker.task"
    done = subprocess.run([PEER_PYTHON, "-P", script, peer, path, model], capture_output=True)
    if done.returncode:
        sys.exit(done.stderr.decode())
    return float(done.stdout)


def one_round(path: Path) -> dict[str, float]:
    tuned, untuned = worker(path), worker(path, tuned=False)
    full = worker(path, channels=("mfcc", "appearance"))
    return {
        "worker": tuned["ms"],
        "decoding": decoding_ms(path),
        "untuned": untuned["ms"],
        "channels": full["ms"],
        "mb": tuned["mb"],
        "yaw": np.abs(np.subtract(tuned["yaws_deg"], untuned["yaws_deg"])).mean(),
        **{peer: peer_ms(peer, path) for peer in PEERS},
    }


def rows(found: dict[str, float]) -> dict[str, str]:
    ours = found["worker"]
    above, peer_above = ours - found["decoding"], found["facemesh"] - found["opencv"]
    return {
        "Worker, ms": f"{ours:.0f}",
        "Its decoding alone, ms": f"{found['decoding']:.0f}",
        "Decoding's share": f"{found['decoding'] / ours:.0%}",
        "Worker untuned, ms": f"{found['untuned']:.0f}",
        "OpenCV decoding alone, ms": f"{found['opencv']:.0f}",
        "FaceMesh with irises, ms": f"{found['facemesh']:.0f}",
        "Face Landmarker, ms": f"{found['landmarker']:.0f}",
        "Worker / FaceMesh": f"{ours / found['facemesh']:.2f}",
        "Worker / Face Landmarker": f"{ours / found['landmarker']:.2f}",
        "Worker / FaceMesh, above decoding": f"{above / peer_above:.2f}",
        "Extra with MFCCs and appearance": f"{found['channels'] / ours - 1:+.0%}",
        "Worker's memory (PSS), MB": f"{found['mb']:.0f}",
        "A second's yaw against untuned, degrees": f"{found['yaw']:.2f}",
    }


def compare(formats: list[str], rounds: int) -> None:
    if not PEER_PYTHON.exists():
        sys.exit(f"{PEER_PYTHON} is missing: the peers need mediapipe==0.10.21 there")
    columns = []
    for name in formats:
        print(f"measuring {name}", file=sys.stderr)
        found = [one_round(clip(name)) for _ in range(rounds)]
        columns.append(rows({key: min(f[key] for f in found) for key in found[0]}))
    print(f"| | {' | '.join(formats)} |\n|---|{'---|' * len(formats)}")
    for label in columns[0]:
        print(f"| {label} | {' | '.join(column[label] for column in columns)} |")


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
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--table", type=Path, metavar="FOLDER", help="made by compose_table.py")
    arguments = parser.parse_args()
    os.environ["PYTHONPATH"] = str(ROOT)  # the workers unpickle benchmarks.worker_probe
    if arguments.table:
        table_accuracy(arguments.table)
    else:
        compare(arguments.formats, arguments.rounds)


if __name__ == "__main__":
    main()
