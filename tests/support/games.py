"""Small ready-made games for tests of the engine."""

import json

import numpy as np

from analyzer.engine.core import Close, Engine
from analyzer.engine.game_state import games
from analyzer.evidence.load import load_model
from bridge.messages import Event, Roster, Seat


def roster_of(ids, **settings):
    seats = [id_ if isinstance(id_, Seat) else Seat(id=id_) for id_ in ids]
    return Roster(meeting="test", participants=seats, **settings)


def names(n):
    return [f"P{seat + 1}" for seat in range(n)]


def random_game(seed, n, seconds):
    """Return looks [second, n, n + 2] in thirds, held for a while, and speaking [second, n]."""
    rng = np.random.default_rng(seed)
    weights = 1 - np.eye(n, n + 2)
    looks = rng.multinomial(3, weights / weights.sum(axis=1, keepdims=True), (seconds, n)) / 3
    for second in range(1, seconds):
        held = rng.random(n) < 0.5
        looks[second, held] = looks[second - 1, held]
    return looks, (rng.random((seconds, n)) < 0.3).astype(float)


def events_of(ids, looks, speaking, first=0):
    """Return the events of each second."""
    targets = [*ids, "screen", "away"]
    return [
        [
            Event(
                participant=id_,
                second=first + second,
                looks_at=dict(zip(targets, looks[second, seat].tolist(), strict=True)),
                speaking=float(speaking[second, seat]),
            )
            for seat, id_ in enumerate(ids)
        ]
        for second in range(len(looks))
    ]


def engine_of(roster, marks=()):
    engine = Engine(roster, load_model())
    for mark in marks:
        engine.feed(mark)
    return engine


def play(engine, batches):
    """Feed each second's events, close it, and return the frames."""
    frames = []
    for batch in batches:
        for event in batch:
            engine.feed(event)
        frames.append(engine.feed(Close(engine.assembler.next_second)))
    return frames


def roles_by_game(marks):
    return {game.name: game.roles for game in games(marks) if game.roles}


def read_frames(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
