"""Improved Fisher vectors (Perronnin et al., 2010) from running sufficient statistics."""

from typing import NamedTuple

import numpy as np

from analyzer.common.arrays import Floats, Ints
from analyzer.engine.liarrank.signals import mean_or_nan


class Mixture(NamedTuple):
    """k diagonal Gaussians over d principal components of a descriptor with D values."""

    centre: Floats  # [D]
    axes: Floats  # [D, d]
    weights: Floats  # [k]
    means: Floats  # [k, d]
    deviations: Floats  # [k, d]


def statistics(mixture: Mixture, seats: Ints, vectors: Floats, n: int) -> Floats:
    """Return [n, k, 1 + 2d] from vectors [row, D] of seats [row]. Those of two batches add up.

    For each Gaussian: the rows' posterior weight, and their weighted first and second moments.
    """
    points = (vectors - mixture.centre) @ mixture.axes
    z = (points[:, None] - mixture.means) / mixture.deviations
    log = np.log(mixture.weights) - (np.log(mixture.deviations) + z**2 / 2).sum(axis=2)
    posterior = np.exp(log - log.max(axis=1, keepdims=True))[:, :, None]
    posterior /= posterior.sum(axis=1, keepdims=True)
    moments = np.concatenate((posterior, posterior * z, posterior * (1 - z**2)), axis=2)
    return np.asarray(np.tensordot(np.arange(n)[:, None] == seats, moments, axes=1), np.float64)


def fisher_vectors(mixture: Mixture, sums: Floats) -> Floats:
    """Return [n, k + 2kd] from `statistics`: gradients by weight, mean and deviation.

    Each is power-normalised and of length 1, or NaN for a seat with no vectors.
    """
    n, d = len(sums), mixture.means.shape[1]
    count = sums[:, :, 0].sum(axis=1)
    means = mean_or_nan(sums, count[:, None, None])
    means[:, :, 0] -= mixture.weights
    means /= np.sqrt(mixture.weights)[:, None]
    parts = (means[:, :, 0], means[:, :, 1 : 1 + d], means[:, :, 1 + d :] / np.sqrt(2))
    gradients = np.concatenate([part.reshape(n, -1) for part in parts], axis=1)
    powered = np.sign(gradients) * np.sqrt(np.abs(gradients))
    return mean_or_nan(powered, np.linalg.norm(powered, axis=1, keepdims=True))
