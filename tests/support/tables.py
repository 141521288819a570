"""One composed table for all tests. It is made once a run, however many workers ask for it."""

import json
import os
import subprocess
import sys

import pytest
from filelock import FileLock

from tests.support import DATA, cli

SECONDS = 90
TOOLS = DATA.parent / "tools"


def tool(name, *args):
    """Run one of the scripts that come with the data, and return what it prints."""
    return subprocess.check_output([sys.executable, "-B", TOOLS / name, *map(str, args)])


def checked(truth, scores, *options):
    """Return the checker's figures for a file of frames, against a composed table's truth."""
    return json.loads(tool("check_table.py", truth, scores, *options))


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
    composer = TOOLS / "compose_table.py"
    if not composer.is_file():
        pytest.skip(f"{composer} is missing")
    script = [data / "ami" / "IS1008b.csv.gz", "--turns", data / "ami" / "IS1008b.rttm"]
    options = ["--start", 1050, "--seconds", SECONDS, "--seed", 1]
    options += ["--faces", data / "head_pose", "--voices", data / "speech"]

    def compose(folder):
        tool(composer.name, *script, folder, *options)

    return made_once(tmp_path_factory, "composed-table", compose)


@pytest.fixture(scope="session")
def composed_scores(composed_table, tmp_path_factory):
    """The file of frames that `analyze` writes for the composed table with default settings."""

    def analyze(scores):
        cli("analyze", composed_table / "meeting.toml", "--scores", scores)

    return made_once(tmp_path_factory, "composed-scores.jsonl", analyze)
