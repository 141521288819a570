"""Look-at accuracy on composed tables, from their videos.

python -m benchmarks.accuracy.attention

Each table is composed and decoded once, and kept in the cache folder. Delete `benchmarks` there
after a change to the tracker.
"""

import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from msgspec.structs import replace

from analyzer.common.paths import cache_dir
from analyzer.sources.formats.recording import read_inputs, write_recording
from bridge.messages import Roster
from tests.support import DATA, cli
from tests.support.tables import checked, tool

# The constants were tuned on people 1 to 5, and on none of these scripts.
PEOPLE = (6, 7, 8, 9)
AMI = [DATA / f"ami/{name}.csv.gz" for name in ("IS1001a", "IS1001c", "IS1003d", "IS1006d")]
SCRIPTS = {4: AMI} | {
    seats: [DATA / f"resistance/network/network{game}.csv.gz" for game in games]
    for seats, games in {6: (45, 52), 8: (21, 27, 30, 34, 42)}.items()
}
SECONDS = 180
FOLDER = cache_dir() / "benchmarks"


class Table(NamedTuple):
    seats: int
    number: int

    def decoded(self) -> Path:
        """Return a folder with truth.json and recording.jsonl."""
        script, folder = SCRIPTS[self.seats][self.number], FOLDER / f"{self.seats}-{self.number}"
        if not (folder / "meeting.toml").exists():
            options = ["--seed", 1000 + 10 * self.seats + self.number, "--start", 300]
            options += ["--seconds", SECONDS, "--faces", faces()]
            options += ["--turns", turns(script)] * turns(script).exists()
            tool("compose_table.py", script, folder, *options)
        if not (folder / "recording.jsonl").exists():
            cli("export", folder / "meeting.toml", "--format", "recording", "--out", folder)
        return folder


TABLES = [Table(seats, number) for seats in SCRIPTS for number in range(4 if seats == 4 else 2)]


def turns(script: Path) -> Path:
    return script.with_name(script.name.replace(".csv.gz", ".rttm"))


def faces() -> Path:
    folder = FOLDER / "faces"
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("labels.csv", *(f"Person{person:02}" for person in PEOPLE)):
        if not (folder / name).is_symlink():
            (folder / name).symlink_to(DATA / "head_pose" / name)
    return folder


def analysed(folder: Path, *, anticlockwise: bool) -> Any:
    """Return the checker's figures for `analyze`. A bare list of files states no order."""
    with tempfile.TemporaryDirectory() as scratch:
        recording, scores = Path(scratch, "recording.jsonl"), Path(scratch, "scores.jsonl")
        with recording.open("wb") as file:
            inputs = (
                replace(item, participants=item.participants[::-1], order_stated=False)
                if anticlockwise and isinstance(item, Roster)
                else item
                for item in read_inputs(folder / "recording.jsonl")
            )
            write_recording(file, inputs)
        cli("analyze", recording, "--scores", scores)
        return checked(folder / "truth.json", scores)


if __name__ == "__main__":
    rows = []
    for table in TABLES:
        plain, turned = (analysed(table.decoded(), anticlockwise=a) for a in (False, True))
        rows.append(table._asdict() | plain | {"anticlockwise": turned["look_accuracy_people"]})
    print(pd.DataFrame(rows).sort_values(["seats", "number"]).to_string(index=False))
