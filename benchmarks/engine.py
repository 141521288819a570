"""The engine's CPU for one second: by window, by table size, and against recomputing the window.

The looks and speech are simulated.
"""

import time
from collections.abc import Callable

import numpy as np

from analyzer.engine.graph.measures import network_measures
from analyzer.engine.graph.tally import Tally
from tests.engine.graph import paper
from tests.support.games import engine_of, events_of, names, play, random_game, roster_of

TIMED_S = 300
ROUNDS = 5


def filled(n: int, window_s: int) -> Callable[[], float]:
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


def graph_alone() -> float:
    """Time the part of the engine that `from_scratch` does too."""
    ids, window = names(8), Tally(8, 60)
    engine, seconds = engine_of(roster_of(ids)), []
    for index, batch in enumerate(events_of(ids, *random_game(0, 8, 60 + TIMED_S))):
        for event in batch:
            engine.feed(event)
        seconds.append(engine.close(index)[0])
    for second in seconds[:60]:
        window.add(second)
    start = time.process_time()
    for second in seconds[60:]:
        window.add(second)
        network_measures(window, second.suspects)
    return (time.process_time() - start) / TIMED_S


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
        "8 people, only the networks, features and DeceptionRank": graph_alone,
        "8 people, those from scratch as the paper describes": from_scratch,
    }
    times = np.median([[run() for run in cases.values()] for _ in range(ROUNDS)], axis=0)
    print("| Engine, one second | CPU ms | Ratio to the first |\n|---|---|---|")
    for name, cpu_s in zip(cases, times, strict=True):
        print(f"| {name} | {1000 * cpu_s:.2f} | {cpu_s / times[0]:.2f} |")


if __name__ == "__main__":
    main()
