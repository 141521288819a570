"""Runs a task in a child process, which streams its results back and never outlives its parent.

Unlike multiprocessing, this never runs the caller's script again, so that needs no guard. The task
goes to the child on its standard input, so no password is in its arguments. The end of that input
tells the child to stop, and comes too when the parent is killed.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Self

from analyzer.common.progress import log_plainly
from bridge.errors import UserError

GRACE_S = 3.0  # for a child that was told to stop

type Task[T] = Callable[[threading.Event], Iterable[T]]  # the event is set when it should stop


class ChildCrashError(UserError):
    """A child process died without saying why."""


class Child[T]:
    """`with Child(task, name) as child: for result in child: ...` The task must be picklable."""

    def __init__(self, task: Task[T], name: str) -> None:
        self._name = name
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
            # Ctrl-C goes to the parent alone, which stops its children in good order. They stay
            # in its session, since Linux weighs priorities only within one.
            process_group=0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self._process.stdin and self._process.stdout
        self._orders, self._results = self._process.stdin, self._process.stdout
        with suppress(OSError):  # it has died already
            pickle.dump(task, self._orders)
            self._orders.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        with self._process:
            self._process.kill()

    def __iter__(self) -> Iterator[T]:
        """Yield the task's results, and raise its UserError if it ends in one."""
        try:
            while (item := pickle.load(self._results)) is not None:
                if isinstance(item, UserError):
                    raise item
                yield item
        except EOFError, pickle.UnpicklingError:
            status = self._process.wait()
            raise ChildCrashError(
                f"the worker for {self._name} crashed (status {status})"
            ) from None

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        with suppress(OSError):  # closing tries a failed write again
            self._orders.close()


def _watch_parent(orders: int, stop: threading.Event) -> None:
    os.read(orders, 1)
    stop.set()
    time.sleep(GRACE_S)
    os._exit(1)


def _main() -> None:
    # The pipes move off the standard streams: native libraries may print, and on Windows loading
    # one hangs while a thread reads standard input.
    orders, results = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    log_plainly()
    with suppress(EOFError, BrokenPipeError), os.fdopen(results, "wb") as pipe:
        with open(orders, "rb", closefd=False) as given:
            task = pickle.load(given)
        stop = threading.Event()
        threading.Thread(target=_watch_parent, args=(orders, stop), daemon=True).start()
        try:
            for item in task(stop):
                pickle.dump(item, pipe)
                pipe.flush()
            pickle.dump(None, pipe)
        except UserError as error:
            pickle.dump(error, pipe)
    os._exit(0)  # a thread may be stuck in a dead camera's connection


if __name__ == "__main__":
    _main()
