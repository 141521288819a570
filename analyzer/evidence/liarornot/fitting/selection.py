"""Feature selection, bin counts and subset search, screened in closed form.

The screen is a diagonal linear discriminant that leaves out one group at a time. Its score is a
sum over features, so thousands of subsets cost a few matrix products and no fit.
"""

from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from analyzer.common.arrays import Floats, Ints

MAX_SUBSET = 3  # signals; the paper's final subsets have three each
KEPT_COLUMNS = (2, 4, 8, 16, 32)


class Screen(NamedTuple):
    parts: Floats  # [player, feature] each feature's part in the score of a player left out
    gaps: Floats  # [player, feature] between the roles, without that player's group
    gap: Floats  # [feature] between the roles, in standard deviations


class Choice(NamedTuple):
    merit: float  # the correlation of the left-out scores with the roles
    columns: Ints


def screen(x: Floats, deceiver: Floats, groups: Ints) -> Screen:
    """Take features [player, feature]. An unknown value favours neither role."""
    known = np.isfinite(x)
    count = np.fmax(known.sum(axis=0), 1)
    centred = np.nan_to_num(x - np.nansum(x, axis=0) / count)
    z = centred / np.fmax(np.sqrt((centred**2).sum(axis=0) / count), 1e-9)
    others = np.vstack((groups[:, None] != groups, np.ones(len(groups))))
    honest, deceiving = (
        (others * role) @ z / np.fmax((others * role) @ known, 1)
        for role in (1 - deceiver, deceiver)
    )
    gaps, middle = deceiving - honest, (deceiving + honest)[:-1] / 2
    return Screen((z - middle) * known * gaps[:-1], gaps[:-1], gaps[-1])


def best_subset(x: Floats, owners: Ints, deceiver: Floats, groups: Ints) -> Choice:
    """Try every subset of up to MAX_SUBSET signals. `owners` [feature] is each bin's signal."""
    members = owners[:, None] == np.unique(owners)
    subsets = _subsets(members.shape[1])
    merits = correlations(screen(x, deceiver, groups).parts @ members @ subsets.T, deceiver)
    return Choice(float(merits.max()), np.flatnonzero(members @ subsets[merits.argmax()]))


def best_columns(x: Floats, deceiver: Floats, groups: Ints) -> Choice:
    """Keep the columns that part the roles most. Each group left out has them chosen afresh."""
    parts, gaps, gap = screen(x, deceiver, groups)
    sums = np.take_along_axis(parts, np.argsort(-np.abs(gaps)), axis=1).cumsum(axis=1)
    sizes = np.minimum(KEPT_COLUMNS, len(gap))
    merits = correlations(sums[:, sizes - 1], deceiver)
    return Choice(float(merits.max()), np.sort(np.argsort(-np.abs(gap))[: sizes[merits.argmax()]]))


@cache
def _subsets(n: int) -> Floats:
    """Return [subset, n] of 0 and 1, the smallest first so that they win ties."""
    sizes = range(1, MAX_SUBSET + 1)
    return np.array([np.isin(range(n), s) for k in sizes for s in combinations(range(n), k)], float)


def correlations(scores: Floats, deceiver: Floats) -> Floats:
    """Return each column's correlation with the roles. For normal scores it rises with AUROC."""
    scores, roles = scores - scores.mean(axis=0), deceiver - deceiver.mean()
    lengths = np.linalg.norm(scores, axis=0) * np.linalg.norm(roles)
    return np.asarray(roles @ scores / np.fmax(lengths, 1e-12))
