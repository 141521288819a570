"""How games are cut, grouped and shuffled, so that no test can flatter."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import networkx
import numpy as np

from analyzer.analysis.dataset.games import LabelledGame
from analyzer.common.arrays import Floats, Ints

MIN_GROUPS = 3  # fewer leave nothing to choose from inside a fold


def spans(seconds: int, windows_s: Sequence[int]) -> Ints:
    """Return [w, 2]: each window tiled over a game without overlap, then the whole game."""
    tiles = [(end - s, end) for s in windows_s for end in range(s, seconds + 1, s)]
    return np.array([*tiles, (0, seconds)])


def reseated(game: LabelledGame, order: Ints) -> LabelledGame:
    """Return the same game with its people listed in another order."""
    seats = [game.roster.participants[seat] for seat in order]
    return replace(
        game,
        roster=msgspec.structs.replace(game.roster, participants=seats),
        looks=game.looks[:, order][:, :, [*order, -2, -1]],
        speaking=game.speaking[:, order],
        present=game.present[:, order],
        calibration=game.calibration[:, order],
        suspects=game.suspects[:, order],
        deceiver=game.deceiver[order],
    )


def players(game: LabelledGame) -> set[str]:
    """Return the persons who have a label; a moderator does not tie games together."""
    return {p for p, label in zip(game.persons, game.deceiver, strict=True) if label == label}


def groups(games: Sequence[LabelledGame]) -> Ints:
    """Number the games so that those with a person in common have the same number.

    Where that leaves too few groups, as in a club, each game is its own.
    """
    graph = networkx.Graph((i, person) for i, game in enumerate(games) for person in players(game))
    numbers = np.zeros(len(games), int)
    for number, linked in enumerate(networkx.connected_components(graph)):
        numbers[[node for node in linked if isinstance(node, int)]] = number
    return numbers if numbers.max() + 1 >= MIN_GROUPS else np.arange(len(games))


def folds(games: Sequence[LabelledGame], numbers: Ints, count: int) -> Ints:
    """Deal whole groups into folds, keeping each role's count as even as it can be."""
    roles = np.zeros((numbers.max() + 1, 2))
    np.add.at(roles, numbers, [[(g.deceiver == role).sum() for role in (0, 1)] for g in games])
    held, dealt = np.zeros((min(count, len(roles)), 2)), np.zeros(len(roles), int)
    for group in np.argsort(-roles.sum(axis=1), kind="stable"):
        dealt[group] = np.lexsort((held.sum(axis=1), held @ roles[group]))[0]
        held[dealt[group]] += roles[group]
    return dealt[numbers]


def labellings(
    games: Sequence[LabelledGame], numbers: Ints, count: int, rng: np.random.Generator
) -> list[Floats]:
    """Return each game's roles [1 + count, n]: the true ones, then permuted within the game.

    Where most games hold one role, as clips of one speaker do, whole groups trade their roles.
    """
    results = [np.tile(game.deceiver, (1 + count, 1)) for game in games]
    known = [~np.isnan(game.deceiver) for game in games]
    roles = [game.deceiver[seats] for game, seats in zip(games, known, strict=True)]
    if np.mean([np.ptp(own) for own in roles]) >= 0.5:
        for result, seats in zip(results, known, strict=True):
            result[1:, seats] = rng.permuted(result[1:, seats], axis=1)
        return results
    every, owner = np.concatenate(roles), np.repeat(numbers, [len(own) for own in roles])
    turn = rng.random((count, numbers.max() + 1))[:, owner]
    traded = np.empty((count, len(every)))
    traded[:, np.argsort(owner, kind="stable")] = every[np.argsort(turn, axis=1, kind="stable")]
    parts = np.split(traded, np.cumsum([len(own) for own in roles])[:-1], axis=1)
    for result, seats, part in zip(results, known, parts, strict=True):
        result[1:, seats] = part
    return results
