"""Chooses classifiers and late-fusion weights, and calibrates, all on left-out scores."""

from functools import cache
from itertools import combinations_with_replacement

import numpy as np
from scipy.stats import t as student
from sklearn.linear_model import LogisticRegression

from analyzer.common.arrays import Floats, Ints
from analyzer.evidence.liarornot.fitting.selection import correlations
from analyzer.evidence.liarornot.fusion import ScoreCalibration, fuse
from analyzer.evidence.method import UNREFITTED_SPREAD

WEIGHT_STEPS = 10  # weights are tenths
FULL_QUANTILE = 0.25  # of the training players' footage: enough for a score to count in full


def separation(scores: Floats, deceiver: Floats) -> Floats:
    """Judge scores [player, ...]. A missing score counts as a neutral one.

    AUROC itself moves in steps, so it would let a useless channel take weight at no cost.
    """
    columns = np.nan_to_num(scores, nan=0.5).reshape(len(scores), -1)
    return correlations(columns, deceiver).round(9).reshape(scores.shape[1:])


def best_candidates(scores: Floats, deceiver: Floats) -> Ints:
    """Return the best candidate of each channel from scores [player, channel, candidate]."""
    return np.asarray(separation(scores, deceiver).argmax(axis=1))


def picked(scores: Floats, candidates: Ints) -> Floats:
    return scores[:, np.arange(len(candidates)), candidates]


def best_weights(scores: Floats, deceiver: Floats) -> Floats:
    """Search the grid for the weights [channel] whose fusion parts the roles best."""
    grid = _grid(scores.shape[1])
    return np.asarray(grid[separation(fuse(scores, grid.T), deceiver).argmax()])


@cache
def _grid(channels: int) -> Floats:
    """Return [point, channel], the most even first so that they win ties."""
    picks = combinations_with_replacement(range(channels), WEIGHT_STEPS)
    grid = np.array([np.bincount(pick, minlength=channels) for pick in picks])
    return np.asarray(grid[np.argsort((grid**2).sum(axis=1), kind="stable")] / WEIGHT_STEPS)


def left_out_fusion(scores: Floats, deceiver: Floats, folds: Ints) -> Floats:
    """Fuse each fold by choices made on the others, lest the best of many tries look certain."""
    fused = np.empty(len(folds))
    for fold in np.unique(folds):
        held = folds == fold
        chosen = picked(scores, best_candidates(scores[~held], deceiver[~held]))
        fused[held] = fuse(chosen[held], best_weights(chosen[~held], deceiver[~held]))
    return fused


def calibrate(fused: Floats, deceiver: Floats, groups: Ints, present_s: Floats) -> ScoreCalibration:
    """Fit a logistic slope, and keep only the share of it that luck cannot explain.

    The errors come from leaving out one group at a time, since a game's players are not
    independent and one large group can make a slope by itself.
    """
    known = np.isfinite(fused)
    usual, spread = (fused[known].mean(), fused[known].std()) if known.any() else (0.5, 0.0)
    spread = max(spread, 0.01)
    z = np.nan_to_num((fused - usual) / spread)[:, None]
    model = LogisticRegression().fit(z, deceiver)
    fitted, design = model.predict_proba(z)[:, 1], np.column_stack((np.ones(len(z)), z))
    members = np.unique(groups)[:, None] == groups
    own = np.einsum("gp,pi,pj->gij", members * fitted * (1 - fitted), design, design)
    curvature = own.sum(axis=0) + np.diag((0, model.alpha))
    pulls = (members * (deceiver - fitted)) @ design
    # How far the fit would move without each group, by one Newton step.
    moves = np.linalg.solve(curvature - own, pulls[..., None])[..., 0]
    base_variance, jackknife = (moves**2).sum(axis=0) * (len(moves) - 1) / len(moves)
    # With few groups that error is itself unsure, so it may only widen the plain one.
    slope_variance = max(jackknife, np.linalg.inv(curvature)[1, 1]) * UNREFITTED_SPREAD**2
    worth = len(groups) ** 2 / (members.sum(axis=1) ** 2).sum()  # as many groups of one size
    luck = student.ppf(0.975, max(worth - 1, 1)) * np.sqrt(slope_variance)
    slope = model.coef_[0, 0]
    shrunk = slope - luck**2 / slope if slope > luck else 0.0
    return ScoreCalibration(
        base_rate=float(deceiver.mean()),
        base_error=float(np.sqrt(base_variance)),
        usual=float(usual),
        slope=float(shrunk / spread),
        slope_error=float(np.sqrt(slope_variance) / spread),
        full_s=max(float(np.quantile(present_s, FULL_QUANTILE)), 1.0),
    )
