"""The engine's CPU for a second with a mark of play, and for one without, at a table of ten.

The game is the longest that the rules allow: five missions of five proposals each.
"""

import time

import numpy as np

from analyzer.engine import rules
from bridge.messages import Mark
from tests.support.games import engine_of, events_of, names, play, random_game, roster_of

ROUNDS = 5
EVERY_S = 5  # between marks
IDS = names(10)


def longest_game() -> list[Mark]:
    rng, marks = np.random.default_rng(0), []
    for turn in range(rules.MISSIONS * rules.ATTEMPTS):
        mission, attempt = divmod(turn, rules.ATTEMPTS)
        team = rng.choice(IDS, rules.team_size(len(IDS), mission + 1), replace=False).tolist()
        goes = attempt == rules.ATTEMPTS - 1
        marks.append(Mark(kind="team", participant=IDS[turn % len(IDS)], team=team))
        marks.append(Mark(kind="vote", approve=IDS if goes else team))
        marks += [Mark(kind="mission", fails=mission % 2)] * goes
    for index, mark in enumerate(marks):
        mark.second = 1 + EVERY_S * index  # clear of the seconds in which the engine saves itself
    return marks


def cpu_ms(game: str | None, marks: list[Mark], seconds: int) -> list[float]:
    engine, spent = engine_of(roster_of(IDS, game=game), marks), []
    for batch in events_of(IDS, *random_game(0, len(IDS), seconds)):
        start = time.process_time()
        play(engine, [batch])
        spent.append(1000 * (time.process_time() - start))
    return spent


def main() -> None:
    marks = longest_game()
    seconds = EVERY_S * len(marks)
    runs = [(cpu_ms(None, [], seconds), cpu_ms("avalon", marks, seconds)) for _ in range(ROUNDS)]
    plain, played = np.min(runs, axis=0)
    cases = {
        "No game named": np.median(plain),
        "A game, in a second without a mark": np.median(np.delete(played, np.s_[1::EVERY_S])),
        "A game, in a second with a mark": np.median(played[1::EVERY_S]),
        "The slowest mark": played[1::EVERY_S].max(),
    }
    print("| Engine, one second | CPU ms | Ratio to the first |\n|---|---|---|")
    for name, spent in cases.items():
        print(f"| {name} | {spent:.2f} | {spent / np.median(plain):.2f} |")


if __name__ == "__main__":
    main()
