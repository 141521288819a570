"""The DeceptionRank paper's predictors: the rank on each network, and the five-input classifier."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from analyzer.common.arrays import Floats, Ints
from analyzer.engine.graph import deceptionrank
from analyzer.engine.graph.measures import FEATURES, NETWORKS, network_measures
from analyzer.engine.scoring import logit, sigmoid
from analyzer.engine.timeline import Timeline
from analyzer.evidence import linear
from analyzer.evidence.gaze.cues import strongest
from analyzer.evidence.method import WHOLE, Sample, starting_rates, window_lengths

RECENCY_HALF_LIFE = 0.25  # as a share of the span; the paper names no weighting
RIDGE = 0.01  # of each input's own spread; the rank is nearly a function of the features
RANKS = (
    *(f"deceptionrank {network}{form}" for form in ("", " recent") for network in NETWORKS),
    "deceptionrank live",
)
CLASSIFIER = "five-input classifier"
PUBLISHED = {CLASSIFIER: "0.753 (0.721 to 0.789)"}  # AUROC from one minute, on the paper's games


def with_speech[T: Timeline](game: T) -> T:
    """Where no speech is known, guess that whoever most of the others watch is speaking."""
    if game.has_speech:
        return game
    gaze = strongest(game.looks)
    known = gaze.any(axis=2)
    watchers = known.sum(axis=1, keepdims=True) - known
    guess = gaze[..., :-1].sum(axis=1).round(6) > watchers / 2
    return replace(game, speaking=np.where(watchers > 0, guess, np.nan))


def measure(game: Timeline, spans: Ints) -> Floats:
    """Return [w, n, 4 + 7]: the four features, then each of RANKS over an even share."""
    game = with_speech(game)
    values = np.full((len(spans), len(game.names), len(FEATURES) + len(RANKS)), np.nan)
    for row, (start, end) in zip(values, spans.tolist(), strict=True):
        at, age = slice(start, end), np.arange(end - start)[::-1] / (end - start)
        plain = network_measures(game.tally(at), game.suspects[at].any(axis=0))
        if not (ranked := np.isfinite(plain.rank)).any():
            continue
        recent = game.tally(at, 0.5 ** (age / RECENCY_HALF_LIFE)).means()[:3]
        negatives = [deceptionrank.ndin(w[ranked][:, ranked]) for w in (*plain.networks, *recent)]
        ranks = [deceptionrank.literal_rank(each, plain.prior[ranked]) for each in negatives]
        shares = np.transpose([*ranks, plain.rank[ranked]]) * ranked.sum()
        row[ranked] = np.hstack((plain.features[ranked], shares))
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
    def fit(cls, name: str, samples: Sequence[Sample[Floats]]) -> Discriminant:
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
