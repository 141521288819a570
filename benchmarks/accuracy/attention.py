"""Look-at and speaker accuracy on composed tables, from their videos, and on a call's gallery.

python -m benchmarks.accuracy.attention [tables] [gallery]
"""

import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from analyzer.paths import cache_dir
from tests.support import DATA, cli
from tests.support.calls import SILENT, TALKING, speaker_hits
from tests.support.tables import checked, tool

# The constants were last tuned on people 1 to 5, and on none of these scripts.
PEOPLE = (6, 7, 8, 9)
AMI = ("IS1001a", "IS1001c", "IS1003d", "IS1006d", "IS1008d")
GAMES = {"Six": (45, 52, 45, 52), "Eight": (21, 27, 30, 34, 42)}


class Table(NamedTuple):
    label: str
    script: Path
    seed: int
    bleed_db: int = -10

    def composed(self) -> Path:
        folder = cache_dir() / "benchmarks" / f"table-{self.seed}"
        if not (folder / "meeting.toml").exists():
            turns = self.script.with_name(self.script.name.replace(".csv.gz", ".rttm"))
            options = ["--seed", self.seed, "--start", 120 + 100 * (self.seed % 5)]
            options += ["--bleed-db", self.bleed_db, "--faces", faces()]
            options += ["--turns", turns] * turns.exists()
            tool("compose_table.py", self.script, folder, *options)
        return folder


def tables() -> list[Table]:
    scripts = [("Four", DATA / f"ami/{name}.csv.gz", -10) for name in AMI]
    for label, games in GAMES.items():
        scripts += [(label, DATA / f"resistance/network/network{n}.csv.gz", -10) for n in games]
    scripts += [("Four, -4 dB", DATA / f"ami/{name}.csv.gz", -4) for name in AMI[:3]]
    return [Table(*row[:2], 1000 + seed, row[2]) for seed, row in enumerate(scripts)]


def faces() -> Path:
    folder = cache_dir() / "benchmarks" / "faces"
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("labels.csv", *(f"Person{person:02}" for person in PEOPLE)):
        if not (folder / name).is_symlink():
            (folder / name).symlink_to(DATA / "head_pose" / name)
    return folder


def table_accuracy() -> None:
    faces()
    folders = Parallel(-1, prefer="threads")(delayed(table.composed)() for table in tables())
    rows = []
    for table, folder in zip(tables(), folders, strict=True):
        with tempfile.TemporaryDirectory() as scratch:
            cli("analyze", folder / "meeting.toml", "--scores", scores := Path(scratch, "s.jsonl"))
            rows.append({"table": table.label, **checked(folder / "truth.json", scores)})
    found = pd.DataFrame(rows).groupby("table", sort=False).agg(["mean", "min", "max"])
    print(found.round(3).T.to_string())


def gallery_accuracy() -> None:
    for label, rivals in (("three who are silent", SILENT), ("others who talk unheard", TALKING)):
        with tempfile.TemporaryDirectory() as scratch:
            hits = [
                speaker_hits(Path(scratch), speaker, [r for r in rivals if r != speaker], seed)
                for seed, speaker in enumerate(TALKING)
            ]
        shares = ", ".join(f"{sum(each)}/{len(each)}" for each in hits)
        print(f"Beside {label}: {np.mean(np.concatenate(hits)):.3f} ({shares})")


PARTS = {"tables": table_accuracy, "gallery": gallery_accuracy}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
