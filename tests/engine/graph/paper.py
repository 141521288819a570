"""DeceptionRank from scratch, as the paper describes it, sharing no code with the product."""

import itertools
import math

import numpy as np


def networks(looks, speaking):
    """Return the Look-At, Speak-To and Listen-To FFDINs of each second: [3, second, n, n]."""
    look_at = looks[:, :, : looks.shape[1]]
    return np.array([look_at, look_at * speaking[:, :, None], look_at * speaking[:, None, :]])


def gaze_entropy(rows):
    targets = [tuple(np.flatnonzero(row > row.max() - 1e-5)) for row in rows]
    shares = [len(list(period)) / len(rows) for _, period in itertools.groupby(targets)]
    return -sum(share * math.log(share) for share in shares)


def features(looks, speaking):
    look_at, _, listen_to = networks(looks, speaking)
    rows = []
    for u in range(looks.shape[1]):
        spoke = speaking[:, u].sum()
        rows.append(
            [
                spoke / len(looks),
                gaze_entropy(looks[:, u]),
                look_at[:, :, u].sum() / len(looks),
                listen_to[:, :, u].sum() / spoke if spoke else math.nan,
            ]
        )
    return np.array(rows)


def prior(table):
    scores = [[] for _ in table]
    for column in table.T:
        known = column[~np.isnan(column)]
        for u in np.flatnonzero(~np.isnan(column)):
            spread = known.max() - known.min()
            scores[u].append(1 - (column[u] - known.min()) / spread if spread > 1e-7 else 0.5)
    return np.array([np.mean(own) for own in scores])


def deception_rank(ffdins, start, beta=0.85, settled=1e-13):
    """Score each second's NDIN, average, normalise, and repeat until the scores settle."""
    ndins = [(1 - ffdin) * (1 - np.eye(len(start))) for ffdin in ffdins]
    scores = start / start.sum()
    for _ in range(10_000):
        mean = np.mean([(1 - beta) * scores + beta * ndin @ scores for ndin in ndins], axis=0)
        previous, scores = scores, mean / mean.sum()
        if np.abs(scores - previous).max() < settled:
            break
    return scores


def live_rank(ffdins, start, beta=0.85):
    """The live form, as docs/methods/networks.md gives it."""
    n = len(start)
    ndin = (1 - ffdins.mean(axis=0)) * (1 - np.eye(n))
    avoidance = (ndin * ndin.T) ** (2 * (n - 1))
    avoidance /= max(avoidance.sum(axis=1).max(), 1e-7)
    scores = start
    for _ in range(200):
        scores = (1 - beta) * (start + 0.25) + beta * avoidance @ scores
    return scores / scores.sum()
