"""DeceptionRank (Kumar, Bai, Subrahmanian and Leskovec, ICWSM 2021): its prior and two forms."""

import numpy as np

from analyzer.common.arrays import Floats

BETA = 0.85  # weight of the neighbours against one's own score, as in PageRank
EQUAL = 1e-7  # a feature with less spread than this tells nobody apart
SETTLED = 1e-13
MAX_ITERATIONS = 10_000
GLANCES_A_PARTNER = 2  # see mutual_avoidance
PRIOR_FLOOR = 0.25  # scaling to 0..1 gives someone a prior of 0 on the slightest difference


def known_mean(values: Floats, axis: int) -> Floats:
    """Return the mean of the values that are not NaN, or NaN if there are none."""
    known = values == values
    count = known.sum(axis=axis)
    mean: Floats = np.where(known, values, 0.0).sum(axis=axis) / np.where(count, count, np.nan)
    return mean


def known_sum(values: Floats, axis: int) -> Floats:
    """Return the sum of the values that are not NaN, or NaN if there are none."""
    return np.where(np.isnan(values).all(axis=axis), np.nan, np.nansum(values, axis=axis))


def prior(features: Floats) -> Floats:
    """Return S(u) [n] from features [n, F]: the mean of 1 - f, with each f scaled to 0..1.

    A feature that is unknown for someone is left out of their mean.
    """
    low, high = np.fmin.reduce(features, axis=0), np.fmax.reduce(features, axis=0)
    flat = ~(high - low > EQUAL)
    scaled = (features - low) / np.where(flat, np.inf, high - low) + flat * 0.5
    return known_mean(1 - scaled, axis=1)


def ndin(ffdin: Floats) -> Floats:
    """Return the negative network 1 - w [n, n], with no loops.

    An edge that was never measured takes the mean of the others: unknown is not avoidance.
    """
    known = ffdin == ffdin
    known.flat[:: len(ffdin) + 1] = False
    measured = ffdin[known]
    negative = 1 - np.where(known, ffdin, measured.sum() / max(len(measured), 1))
    negative.flat[:: len(ffdin) + 1] = 0
    return negative


def literal_rank(negative: Floats, start: Floats, beta: float = BETA) -> Floats:
    """Return the paper's scores [n] from the mean NDIN [n, n] and the prior [n].

    The update is linear in the networks, so iterating on their mean equals averaging over them.
    """
    step = (1 - beta) * np.eye(len(start)) + beta * negative
    scores: Floats = start / start.sum()
    for _ in range(MAX_ITERATIONS):
        previous, scores = scores, step @ scores
        scores /= scores.sum()
        if np.abs(scores - previous).max() < SETTLED:
            break
    return scores


def mutual_avoidance(negative: Floats) -> Floats:
    """Return [n, n]: the chance that neither of a pair looks at the other in 2(n - 1) glances.

    One glance, the NDIN times its transpose, is near 1 for every pair at a large table.
    """
    return (negative * negative.T) ** (GLANCES_A_PARTNER * (len(negative) - 1))


def live_rank(negative: Floats, start: Floats, beta: float = BETA) -> Floats:
    """Return scores [n] that sum to 1 and solve s = (1 - beta) prior + beta A s.

    A is mutual avoidance over its largest row sum, so scores gather on those who avoid each other.
    """
    avoidance = mutual_avoidance(negative)
    spread = beta * avoidance / max(avoidance.sum(axis=1).max(), EQUAL)
    scores: Floats = np.linalg.solve(np.eye(len(start)) - spread, start + PRIOR_FLOOR).astype(float)
    scores /= scores.sum()
    return scores
