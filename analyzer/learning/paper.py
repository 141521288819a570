"""The DeceptionRank paper's predictors: the rank on each network, and the five-input classifier."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analyzer.graph import deceptionrank
from analyzer.graph.standing import FEATURES, GAZE_ENTROPY, NETWORKS
from analyzer.learning import linear, networks
from analyzer.learning.games import Game, Ints
from analyzer.learning.method import WHOLE, Sample, starting_rates, window_lengths
from analyzer.scoring.base import logit, sigmoid
from analyzer.second import Floats

RECENCY_HALF_LIFE = 0.25  # as a share of the span; the paper names no weighting
RIDGE = 0.01  # of each input's own spread; the rank is nearly a function of the features
RANKS = (
    *(f"deceptionrank {network}{form}" for form in ("", " recent") for network in NETWORKS),
    "deceptionrank live",
)
CLASSIFIER = "five-input classifier"
PUBLISHED = {CLASSIFIER: "0.753 (0.721 to 0.789)"}  # AUROC from one minute, on the paper's games


def measure(game: Game, spans: Ints) -> Floats:
    """Return [w, n, 4 + 7]: the four features, then each of RANKS over an even share."""
    game = networks.with_speech(game)
    values = np.full((len(spans), len(game.deceiver), len(FEATURES) + len(RANKS)), np.nan)
    for row, (start, end) in zip(values, spans.tolist(), strict=True):
        looks, speaking = game.looks[start:end], game.speaking[start:end]
        age = np.arange(end - start)[::-1] / (end - start)
        plain = networks.ffdins(looks, speaking, np.ones(end - start))
        recent = networks.ffdins(looks, speaking, 0.5 ** (age / RECENCY_HALF_LIFE))
        features = networks.features(looks, speaking, plain)
        ranked = game.suspects[start:end].any(axis=0) & ~np.isnan(features[:, GAZE_ENTROPY])
        if ranked.sum() < 2:
            continue
        prior = deceptionrank.prior(features[ranked])
        negatives = [deceptionrank.ndin(w[ranked][:, ranked]) for w in (*plain[:3], *recent[:3])]
        ranks = [deceptionrank.literal_rank(negative, prior) for negative in negatives]
        ranks.append(deceptionrank.live_rank(negatives[0], prior))
        row[ranked] = np.hstack((features[ranked], np.transpose(ranks) * ranked.sum()))
    return values


def ranks(values: Floats) -> dict[str, Floats]:
    """Return each rank [w, n] from what `measure` gave."""
    return {name: values[..., len(FEATURES) + column] for column, name in enumerate(RANKS)}


def classifier_inputs(values: Floats) -> Floats:
    """Return [w, n, 5]. A feature that someone lacks takes the mean of their table."""
    x = values[..., : len(FEATURES) + 1]
    filled = np.where(np.isnan(x), np.nan_to_num(deceptionrank.known_mean(x, axis=1))[:, None], x)
    return np.where(np.isnan(x[..., -1:]), np.nan, filled)


@dataclass(frozen=True)
class Discriminant:
    """A linear discriminant on inputs [w, n, k], fitted anew for each length of window.

    Roles have a leading axis of labellings, and so have predictions.
    """

    name: str
    sums: dict[int, linear.Moments]

    @classmethod
    def fit(cls, name: str, samples: Sequence[Sample[Floats]]) -> "Discriminant":
        parts: dict[int, list[linear.Moments]] = {}
        for sample in samples:
            for window_s in np.unique(lengths := window_lengths(sample.spans)).tolist():
                part = linear.moments(sample.measured[lengths == window_s], sample.deceiver)
                parts.setdefault(window_s, []).append(part)
        totals = {window_s: linear.total(part) for window_s, part in parts.items()}
        return cls(name, {window_s: sums for window_s, sums in totals.items() if sums.rows})

    def predict(self, samples: Sequence[Sample[Floats]]) -> dict[str, list[Floats]]:
        results = [np.full((len(s.deceiver), *s.measured.shape[:2]), np.nan) for s in samples]
        for window_s, sums in self.sums.items():
            mean = sums.x / sums.rows
            scatter = sums.xx - sums.rows * np.outer(mean, mean)
            ridged = scatter + np.diag(RIDGE * np.diag(scatter) + linear.TINY * sums.rows)
            weights = linear.as_log_odds(sums.covariance @ np.linalg.inv(ridged), scatter, sums)
            for sample, result in zip(samples, results, strict=True):
                rows = window_lengths(sample.spans) == window_s
                start = logit(starting_rates(sample.game, self.sums[WHOLE].rate))
                log_odds = start + (sample.measured[rows] - mean) @ weights.T
                result[:, rows] = np.moveaxis(sigmoid(log_odds), 2, 0)
        return {self.name: results}
