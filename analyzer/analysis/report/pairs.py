"""The pairs of people that the report singles out."""

import itertools
from typing import NamedTuple

import numpy as np

from analyzer.common.arrays import Floats

LISTED = 5
AVOIDING = 0.5  # of the looks that their seats would give, in both directions
LEAST_EXPECTED_S = 5  # a few glances more or less say nothing


class Avoidance(NamedTuple):
    first: int
    second: int
    share: float  # of the looks between them that their seats would give


def top_pairs(values: Floats) -> list[tuple[int, int]]:
    pairs = [pair for pair in itertools.combinations(range(len(values)), 2) if values[pair] > 0]
    return sorted(pairs, key=lambda pair: -values[pair])[:LISTED]


def avoiding(look_at_s: Floats) -> list[Avoidance]:
    """Return the pairs of a network [n, n] who look at each other far less than expected.

    Each person is expected to divide their looks at people evenly. A neighbour is harder to turn
    to, so neighbours are expected to get no more than the table's other neighbours do.
    """
    n, known = len(look_at_s), np.isfinite(look_at_s)
    even = np.nansum(look_at_s, axis=1) / np.maximum(known.sum(axis=1), 1)
    ratio = look_at_s / np.where(even > 0, even, np.nan)[:, None]
    apart = np.abs(np.arange(n) - np.arange(n)[:, None])
    neighbours = np.isin(apart, (1, n - 1)) & np.isfinite(ratio)
    found = []
    for a, b in itertools.combinations(range(n), 2):
        others = neighbours.copy()
        others[a, b] = others[b, a] = False
        usual = min(ratio[others].mean(), 1) if neighbours[a, b] and others.any() else 1
        expected_s, seen_s = usual * even[[a, b]], look_at_s[[a, b], [b, a]]
        if (expected_s >= LEAST_EXPECTED_S).all() and (seen_s < AVOIDING * expected_s).all():
            found.append(Avoidance(a, b, seen_s.sum() / expected_s.sum()))
    return sorted(found, key=lambda pair: pair.share)[:LISTED]
