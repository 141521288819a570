"""Child processes that run one of our modules and talk to their parent through two pipes.

Unlike multiprocessing, this never runs the caller's script again, so that needs no guard.
"""

import os
import subprocess
import sys

from analyzer.progress import log_plainly


def start(module: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
        # Ctrl-C goes to the parent alone, which stops its children in good order.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def take_pipes() -> tuple[int, int]:
    """In the child, return the descriptors from and to the parent.

    They move off the standard streams: native libraries may print, and on Windows loading one
    hangs while a thread reads standard input.
    """
    pipes = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    log_plainly()
    return pipes
