"""The paper's five classifiers as plain arrays. Each gives 0.5 to what favours neither role."""

import numpy as np
from msgspec import Struct

from analyzer.common.arrays import Floats
from analyzer.engine.scoring import sigmoid

TREE_DEPTH = 5  # a few hundred players cannot fill deeper leaves


class Linear(Struct, tag="linear"):
    """Logistic regression, or a linear SVM."""

    weights: Floats  # [feature]
    bias: float

    def score(self, x: Floats) -> Floats:
        return sigmoid(x @ self.weights + self.bias)


class Bayes(Struct, tag="bayes"):
    """Gaussian naive Bayes. It counts related features many times, which `temperature` undoes."""

    means: Floats  # [role, feature]
    variances: Floats  # [role, feature]
    temperature: float

    def log_odds(self, x: Floats) -> Floats:
        cost = ((x[:, None] - self.means) ** 2 / self.variances + np.log(self.variances)).sum(2)
        return np.asarray((cost[:, 0] - cost[:, 1]) / 2)

    def score(self, x: Floats) -> Floats:
        return sigmoid(self.log_odds(x) / self.temperature)


class Neighbours(Struct, tag="neighbours"):
    """k nearest neighbours, with all who tie for the last place."""

    points: Floats  # [player, feature]
    scale: Floats  # [feature]
    deceiver: Floats  # [player]
    k: int

    def score(self, x: Floats) -> Floats:
        asked, points = x / self.scale, self.points / self.scale
        squares = (asked**2).sum(axis=1)[:, None] + (points**2).sum(axis=1) - 2 * asked @ points.T
        near = squares <= np.sort(squares, axis=1)[:, self.k - 1, None] + 1e-6
        rate = self.deceiver.mean()
        votes = near * np.where(self.deceiver > 0, 1 - rate, rate)
        return np.asarray(votes @ self.deceiver / votes.sum(axis=1))


class Forest(Struct, tag="forest"):
    """A random forest. A leaf is its own child on both sides."""

    roots: list[int]
    nodes: Floats  # [node, 5] feature, threshold, child if at most that, child if above, score

    def score(self, x: Floats) -> Floats:
        at = np.tile(self.roots, (len(x), 1))
        for _ in range(TREE_DEPTH):
            feature, threshold, low, high, _ = np.moveaxis(self.nodes[at], 2, 0)
            values = np.take_along_axis(x.astype(np.float32), feature.astype(int), axis=1)
            at = np.where(values <= threshold, low, high).astype(int)
        return np.asarray(self.nodes[at, 4].mean(axis=1))


Classifier = Linear | Bayes | Neighbours | Forest
