"""The engine's CPU for one second: by window, by table size, and against recomputing the window.

The looks and speech are simulated.
"""

import time

import numpy as np

from tests.graph import paper
from tests.support.games import engine_of, events_of, names, play, random_game, roster_of

TIMED_S = 300
ROUNDS = 5


def filled(n: int, window_s: int):
    """Return a function that times the next seconds of an engine whose window is full."""
    ids = names(n)
    engine = engine_of(roster_of(ids, window_s=window_s))
    game = random_game(0, n, TIMED_S)

    def run() -> float:
        batches = events_of(ids, *game, first=engine.assembler.next_second)
        start = time.process_time()
        for batch in batches:
            play(engine, [batch])
        return (time.process_time() - start) / TIMED_S

    while engine.assembler.next_second < window_s:
        run()
    return run


def from_scratch() -> float:
    looks, speaking = random_game(0, 8, 90)
    start = time.process_time()
    for end in range(60, 90):
        window = looks[end - 60 : end], speaking[end - 60 : end]
        prior = paper.prior(paper.features(*window))
        for ffdins in paper.networks(*window):
            paper.deception_rank(ffdins, prior, settled=1e-9)
    return (time.process_time() - start) / 30


def main() -> None:
    cases = {
        "8 people, 1-minute window": filled(8, 60),
        "8 people, 60-minute window": filled(8, 3600),
        "80 people, 1-minute window": filled(80, 60),
        "8 people, three networks ranked from scratch": from_scratch,
    }
    times = np.median([[run() for run in cases.values()] for _ in range(ROUNDS)], axis=0)
    print("| Engine, one second | CPU ms | Ratio to the first |\n|---|---|---|")
    for name, cpu_s in zip(cases, times, strict=True):
        print(f"| {name} | {1000 * cpu_s:.2f} | {cpu_s / times[0]:.2f} |")


if __name__ == "__main__":
    main()
