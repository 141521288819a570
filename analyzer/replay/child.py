"""Runs a feed in a process of its own, and streams its events back through a pipe."""

import os
import pickle
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from analyzer import children
from analyzer.feed import Feed, Link
from bridge.errors import UserError
from bridge.messages import Channel, Event


@contextmanager
def events_from_child(feed: Feed, channels: frozenset[Channel]) -> Iterator[Iterator[list[Event]]]:
    with children.start(__name__) as child:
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
    from_parent, to_parent = children.take_pipes()
    with os.fdopen(from_parent, "rb") as order:
        feed, channels = pickle.load(order)
    with suppress(BrokenPipeError), os.fdopen(to_parent, "wb") as pipe:
        try:
            for events in feed.events(Link(channels=channels)):
                pickle.dump(events, pipe)
            pickle.dump(None, pipe)
        except UserError as error:
            pickle.dump(error, pipe)


if __name__ == "__main__":
    _send_events()
