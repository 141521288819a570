"""One composed table for all tests. It is made once a run, however many workers ask for it."""

import os
import subprocess
import sys

import pytest
from filelock import FileLock

from tests.support import cli

SECONDS = 90


def made_once(tmp_path_factory, name, make):
    """Return a path that `make` has filled. Every xdist worker gets the same one."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root
    path, done = root / name, root / f"{name}.done"
    with FileLock(root / f"{name}.lock"):
        if not done.exists():
            make(path)
            done.touch()
    return path


@pytest.fixture(scope="session")
def composed_table(data, tmp_path_factory):
    """A folder to read, never to write: P1.mp4 to P4.mp4, meeting.toml and truth.json."""
    tool = data.parent / "tools" / "compose_table.py"
    if not tool.is_file():
        pytest.skip(f"{tool} is missing")
    script = [data / "ami" / "IS1008b.csv.gz", "--turns", data / "ami" / "IS1008b.rttm"]
    options = ["--start", 1050, "--seconds", SECONDS, "--seed", 1]
    options += ["--faces", data / "head_pose", "--voices", data / "speech"]

    def compose(folder):
        subprocess.run([sys.executable, *map(str, [tool, *script, folder, *options])], check=True)

    return made_once(tmp_path_factory, "composed-table", compose)


@pytest.fixture(scope="session")
def composed_scores(composed_table, tmp_path_factory):
    """The file of frames that `analyze` writes for the composed table with default settings."""

    def analyze(scores):
        cli("analyze", composed_table / "meeting.toml", "--scores", scores)

    return made_once(tmp_path_factory, "composed-scores.jsonl", analyze)
