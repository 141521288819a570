"""How well one sound is split into voices, and how well lips name the speaker.

python -m benchmarks.accuracy.speech [excerpts] [hour] [gallery]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from analyzer.sources.formats.transcripts import read_turns
from tests.support import DATA, cli
from tests.support.calls import SILENT, TALKING, sound_of, speaker_hits
from tests.support.media import RATE, write
from tests.support.voices import activity, diarization_errors_s, reference

# No meeting is on both sides.
EXCERPTS = {"tuned on": (0, 1, 2, 3, 6, 9), "held out": (4, 5, 7, 8), "all": range(10)}
# Five witnesses of different cases, none of whom was used to choose the splitter's constants.
WITNESSES = ("lie_002", "lie_035", "lie_055", "truth_022", "truth_054")
HOUR_S = 3600


def errors_s(sound: Path, truth: list[tuple[str, float, float]], seconds: int) -> np.ndarray:
    """Compare the product's own RTTM with the truth. Return the number of its voices last."""
    with tempfile.TemporaryDirectory() as scratch:
        done = cli("export", sound, "--format", "rttm", "--out", scratch, status=None)
        assert not done.returncode or "nobody speaks" in done.stderr, done.stderr
        turns = [] if done.returncode else read_turns(Path(scratch, "turns.rttm"))
    said = activity(turns, seconds)
    return np.append(diarization_errors_s(activity(truth, seconds), said), len(said))


def show(label: str, found: np.ndarray) -> None:
    missed, added, confused = shares = found[1:4] / found[0]
    print(f"{label}: {shares.sum():.3f} ({missed=:.3f}, {added=:.3f}, {confused=:.3f})")


def excerpts() -> None:
    clips = [f"trn0{n}" for n in range(10)]
    found = [errors_s(DATA / f"speech/{clip}.flac", reference(DATA, clip), 30) for clip in clips]
    for label, chosen in EXCERPTS.items():
        show(f"Diarization error, {label}", sum(found[n] for n in chosen))


def hour() -> None:
    """Compose an hour in which five recorded voices take turns, and sometimes overlap."""
    rng = np.random.default_rng(0)
    voices = [sound_of(f"trial/video/trial_{name}.mp4") for name in WITNESSES]
    sound, truth, start_s, speaker = np.zeros(HOUR_S * RATE, np.float32), [], 0.0, 0
    while (end_s := start_s + rng.uniform(2, 15)) < HOUR_S:
        speaker = (speaker + rng.integers(1, len(voices))) % len(voices)
        at, own = np.arange(int(start_s * RATE), int(end_s * RATE)), voices[speaker]
        sound[at] += 0.03 / own.std() * own.take(at + rng.integers(len(own)), mode="wrap")
        truth.append((str(speaker), start_s, end_s))
        start_s = end_s + rng.uniform(-1, 1.5)
    with tempfile.TemporaryDirectory() as scratch:
        path = write(Path(scratch, "hour.wav"), codec=None, sound=sound, sound_codec="pcm_s16le")
        found = errors_s(path, truth, HOUR_S)
    show(f"An hour of {len(voices)} voices, of which {found[-1]:.0f} were found", found)


def gallery() -> None:
    for label, rivals in (("three who are silent", SILENT), ("others who talk unheard", TALKING)):
        with tempfile.TemporaryDirectory() as scratch:
            hits = [
                hit
                for seed, speaker in enumerate(TALKING)
                for hit in speaker_hits(
                    Path(scratch), speaker, [r for r in rivals if r != speaker], seed
                )
            ]
        print(f"Beside {label}: {sum(hits)} of {len(hits)} seconds")


PARTS = {part.__name__: part for part in (excerpts, hour, gallery)}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
