"""Linear fits from sufficient statistics, for many labellings of the same people at once.

Refitting for each permutation of the roles then costs little more than one fit.
"""

from typing import NamedTuple

import numpy as np

from analyzer.common.arrays import Floats

SWEEPS = 12  # of coordinate descent; the ridge makes each gain a factor of 2 or more
MAX_EXPLAINED = 0.9  # caps the log odds where a few games separate the roles perfectly
TINY = 1e-12


class Moments(NamedTuple):
    """Sums over labelled rows, for p labellings and k inputs. Games add up."""

    rows: Floats  # []
    x: Floats  # [k]
    xx: Floats  # [k, k]
    y: Floats  # [p]
    xy: Floats  # [p, k]

    @property
    def rate(self) -> Floats:
        """Return [p]: the share of deceivers, kept off 0 and 1."""
        return np.divide(np.clip(self.y, 0.5, self.rows - 0.5), self.rows)

    @property
    def variance(self) -> Floats:
        return np.multiply(self.rate, 1 - self.rate)

    @property
    def covariance(self) -> Floats:
        """Return [p, k]: the sum of each input times the centred label."""
        return np.subtract(self.xy, np.outer(self.y, self.x) / self.rows)


def moments(x: Floats, y: Floats) -> Moments:
    """Sum inputs [w, n, k] against labels [p, n]. A row with NaN in either is left out."""
    used = ~np.isnan(y[0]) & ~np.isnan(x).any(axis=2)
    x, y = np.where(used[..., None], x, 0.0), np.nan_to_num(y)
    flat = x.reshape(-1, x.shape[2])
    return Moments(
        np.array(used.sum(), float),
        flat.sum(axis=0),
        flat.T @ flat,
        y @ used.sum(axis=0),
        y @ x.sum(axis=0),
    )


def total(parts: list[Moments]) -> Moments:
    return Moments(*(np.sum(field, axis=0) for field in zip(*parts, strict=True)))


def elastic_net(sums: Moments) -> Floats:
    """Return weights [p, k] of the label on inputs that are centred within each table.

    An input needs one standard error of evidence to get any weight. The ridge, as large as the
    input's own sum of squares, shares weight among inputs that say the same.
    """
    size = np.diag(sums.xx)
    threshold = np.sqrt(np.outer(size, sums.variance))
    pull, others = sums.covariance.T, sums.xx - np.diag(size)
    weights = np.zeros_like(pull)
    measured = np.flatnonzero(size > TINY)
    for _ in range(SWEEPS):
        for k in measured:
            rest = pull[k] - others[k] @ weights
            weights[k] = (rest - np.minimum(np.maximum(rest, -threshold[k]), threshold[k])) / (
                2 * size[k]
            )
    return weights.T


def as_log_odds(weights: Floats, scatter: Floats, sums: Moments) -> Floats:
    """Turn weights [p, k] on probability into weights on log odds, as a discriminant does.

    `scatter` [k, k] is the inputs' sum of squares about their mean.
    """
    explained = ((weights @ scatter) * weights).sum(axis=1) / (sums.rows * sums.variance)
    unexplained = sums.variance * (1 - np.minimum(explained, MAX_EXPLAINED))
    log_odds: Floats = weights / unexplained[:, None]
    return log_odds
