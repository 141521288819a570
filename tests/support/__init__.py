"""What tests in several folders share."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("MEETING_ANALYZER_DATA", ROOT.parent / "shared" / "data")).resolve()
COMMAND = [sys.executable, "-m", "analyzer"]


def program(name):
    """Return a program's path, or skip the test."""
    folders = [str(ROOT / ".tools" / "bin"), os.environ["PATH"], "/usr/sbin"]
    return shutil.which(name, path=os.pathsep.join(folders)) or pytest.skip(f"{name} is missing")


def cli(*args, status=0, **options):
    """Run the command line as a user would. A status of None accepts any."""
    done = subprocess.run([*COMMAND, *map(str, args)], capture_output=True, text=True, **options)
    assert status is None or done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done
