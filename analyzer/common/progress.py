"""What a command tells while it works: plain messages, and progress with the time left."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator

PLAIN_EVERY_S = 10.0


def log_plainly() -> None:
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    for package in ("analyzer", "bridge"):
        logging.getLogger(package).setLevel(logging.INFO)


def track[T](items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Yield the items, and show their count: a bar on a terminal, plain lines when piped."""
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
