"""Works on a live stream's packets a few at a time, on a thread that never delays the reading.

Waking for every packet costs more than the work on it, since other workers have emptied the
processor's caches meanwhile. Nothing is needed before its second ends, so packets can wait.
"""

import contextlib
import math
import queue
import threading
import time
from collections.abc import Callable, Iterator

from analyzer.sources.media.containers import Packet

type Batch = list[tuple[float, Packet]]  # each with its meeting time

# Into each second. The batches shrink, so that little is left to do at its end.
RELEASES_S = 0.25, 0.55, 0.75, 0.88
LAST_S = 0.05  # until then, a packet may still belong to the second before
MAX_WAITING = 128


def release_s(arrival_s: float) -> float:
    """Return the meeting time at which to work on a packet that has just arrived."""
    second = math.floor(arrival_s)
    if arrival_s - second < LAST_S:
        return arrival_s
    return next((second + at for at in RELEASES_S if second + at > arrival_s), arrival_s)


@contextlib.contextmanager
def in_batches(
    work: Callable[[Batch, float], None], now: Callable[[], float]
) -> Iterator[Callable[[float, Packet], bool]]:
    """Give a function that queues a packet, or returns False if too many wait.

    `work` gets each batch with the time by which it should be done.
    """
    waiting = queue.SimpleQueue[tuple[float, tuple[float, Packet]] | None]()

    def run() -> None:
        while first := waiting.get():
            due_s = first[0]
            time.sleep(min(max(due_s - now(), 0), 1))  # the clock may be corrected
            items = [first, *(waiting.get() for _ in range(waiting.qsize()))]
            work([item[1] for item in items if item], release_s(due_s))
            if items[-1] is None:
                return

    def offer(time_s: float, packet: Packet) -> bool:
        if not thread.is_alive():
            raise RuntimeError("the analysis of a stream crashed")
        if room := waiting.qsize() < MAX_WAITING:
            waiting.put((release_s(now()), (time_s, packet)))
        return room

    thread = threading.Thread(target=run, name="analysis", daemon=True)
    thread.start()
    try:
        yield offer
    finally:
        waiting.put(None)
        thread.join()
