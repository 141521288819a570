"""Measures of accuracy over rows of (game, span, player), vectorised over resamples."""

import numpy as np
from msgspec import Struct
from scipy.stats import rankdata

from analyzer.common.arrays import Floats, Ints

RESAMPLES = 2000
CALIBRATION_BINS = 5


class CalibrationBin(Struct):
    predicted: float
    observed: float
    rows: int


def aurocs(scores: Floats, roles: Floats) -> Floats:
    """Return [p] from scores [p or 1, rows] and roles [p, rows]. A tie counts half."""
    deceivers = roles.sum(axis=1, dtype=float)
    rank_sum = (rankdata(scores, axis=1) * roles).sum(axis=1)
    pairs = deceivers * (roles.shape[1] - deceivers)
    wins = rank_sum - deceivers * (deceivers + 1) / 2
    return np.asarray(np.where(pairs > 0, wins / np.maximum(pairs, 1), 0.5))


def wins(scores: Floats, roles: Floats, games: Ints, count: int) -> Floats:
    """Return [count, count]: how often the row's deceivers outscore the column's others."""
    table = np.zeros((count, count))
    deceivers, theirs = scores[roles == 1], games[roles == 1]
    for game in np.unique(games):
        others = np.sort(scores[(games == game) & (roles == 0)])
        below = np.searchsorted(others, deceivers) + np.searchsorted(others, deceivers, "right")
        table[:, game] = np.bincount(theirs, below / 2, count)
    return table


def resamples(groups: Ints, rng: np.random.Generator) -> Floats:
    """Return [RESAMPLES, games]: how often each game is drawn when groups are drawn."""
    kinds, index = np.unique(groups, return_inverse=True)
    draws = rng.multinomial(len(kinds), np.full(len(kinds), 1 / len(kinds)), RESAMPLES)
    return draws[:, index].astype(float)


def interval(over: Floats, under: Floats) -> tuple[float, float]:
    """Return the 95% interval of a ratio, from its two parts in each resample."""
    low, high = np.percentile(over[under > 0] / under[under > 0], (2.5, 97.5))
    return float(low), float(high)


def p_values(observed: Floats, null: Floats) -> tuple[Floats, Floats]:
    """Return each test's p-value alone, and counting all tests by the largest statistic.

    `observed` [tests] and `null` [tests, p] are in standard deviations of each test's null.
    """
    reached = observed[:, None] - 1e-9
    alone, together = (null >= reached).sum(axis=1), (null.max(axis=0) >= reached).sum(axis=1)
    return (1 + alone) / (1 + null.shape[1]), (1 + together) / (1 + null.shape[1])


def top_suspect(scores: Floats, roles: Floats, tables: Ints) -> tuple[float, float] | None:
    """Return how often a table's top suspect is a deceiver, and how often a random pick is."""
    _, index, sizes = np.unique(tables, return_inverse=True, return_counts=True)
    if not (several := sizes > 1).any():
        return None
    best = np.full(len(sizes), -np.inf)
    np.maximum.at(best, index, scores)
    top = scores == best[index]
    hits = np.bincount(index, roles * top) / np.bincount(index, top)
    return float(hits[several].mean()), float((np.bincount(index, roles) / sizes)[several].mean())


def calibration(probability: Floats, roles: Floats) -> list[CalibrationBin]:
    """Return the observed share of deceivers in bins of equal size. Ties share a bin."""
    bins = (rankdata(probability) - 0.5) * CALIBRATION_BINS // len(probability)
    members = (bins == number for number in np.unique(bins))
    return [
        CalibrationBin(float(probability[rows].mean()), float(roles[rows].mean()), int(rows.sum()))
        for rows in members
    ]


def decisions(flagged: Floats, roles: Floats) -> dict[str, float | None]:
    """Return precision, recall, F1 and the error rates of calling the flagged rows deceivers."""
    hits, called, actual = float(flagged @ roles), float(flagged.sum()), float(roles.sum())
    return {
        "f1": 2 * hits / (called + actual),
        "precision": hits / called if called else None,
        "recall": hits / actual,
        "fnr": 1 - hits / actual,
        "fpr": (called - hits) / (len(roles) - actual),
    }
