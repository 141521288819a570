"""Runs a feed in a process of its own."""

import threading
from collections.abc import Iterator
from functools import partial

from analyzer.common.children import Child
from analyzer.sources.feed import Feed, Link
from bridge.messages import Channel, Event


def events_from_child(feed: Feed, channels: frozenset[Channel]) -> Child[list[Event]]:
    return Child(partial(_events, feed, channels), ", ".join(feed.participants))


def _events(
    feed: Feed, channels: frozenset[Channel], stop: threading.Event
) -> Iterator[list[Event]]:
    return feed.events(Link(channels=channels, stop=stop))
