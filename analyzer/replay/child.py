"""Runs a feed in a process of its own, and streams its events back through a pipe."""

import logging
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from analyzer.feed import Feed, Link
from bridge.errors import UserError
from bridge.messages import Channel, Event


@contextmanager
def events_from_child(feed: Feed, channels: frozenset[Channel]) -> Iterator[Iterator[list[Event]]]:
    """Unlike multiprocessing, this never runs the caller's script again, so it needs no guard."""
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
        start_new_session=True,  # Ctrl-C goes to the parent, which ends the child
    ) as child:
        try:
            assert child.stdin and child.stdout
            with child.stdin:
                pickle.dump((feed, channels), child.stdin)
            yield _receive(child.stdout, feed)
        finally:
            child.kill()


def _receive(pipe: IO[bytes], feed: Feed) -> Iterator[list[Event]]:
    try:
        while (item := pickle.load(pipe)) is not None:
            if isinstance(item, UserError):
                raise item
            yield item
    except (EOFError, pickle.UnpicklingError):
        raise UserError(f"the worker for {', '.join(feed.participants)} crashed") from None


def _send_events() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    feed, channels = pickle.load(sys.stdin.buffer)
    # Native libraries may print, so the pipe moves off standard output.
    with suppress(BrokenPipeError), os.fdopen(os.dup(1), "wb") as pipe:
        os.dup2(2, 1)
        try:
            for events in feed.events(Link(channels=channels)):
                pickle.dump(events, pipe)
            pickle.dump(None, pipe)
        except UserError as error:
            pickle.dump(error, pipe)


if __name__ == "__main__":
    _send_events()
