"""Progress with time left: a bar on a terminal, plain lines when piped."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

PLAIN_EVERY_S = 10.0

T = TypeVar("T")


def track(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Yield the items, and show on standard error how many have gone by."""
    if sys.stderr.isatty():
        from rich import markup, progress
        from rich.console import Console

        console = Console(stderr=True)
        yield from progress.track(items, markup.escape(label), total=total, console=console)
        return
    start = shown = time.monotonic()
    for done, item in enumerate(items, start=1):
        yield item
        if (now := time.monotonic()) - shown >= PLAIN_EVERY_S:
            shown = now
            rest = ""
            if total and done < total:
                rest = f" of {total}, about {(now - start) * (total - done) / done:.0f} s left"
            print(f"{label}: {done}{rest}", file=sys.stderr, flush=True)
