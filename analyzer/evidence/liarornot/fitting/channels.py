"""Each channel's candidate features, made from the training games without their roles."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from msgspec.structs import replace
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from analyzer.common.arrays import Bools, Floats, Ints
from analyzer.engine.liarrank.signals import EXPRESSIONS, MOVEMENT, SIGNALS, UNITS, mean_or_nan
from analyzer.evidence.liarornot.clips import FINE_BINS, LEVELS, Level
from analyzer.evidence.liarornot.experts import (
    Bin,
    Features,
    FisherFeatures,
    HistogramFeatures,
    NetworkFeatures,
)
from analyzer.evidence.liarornot.fisher import Mixture
from analyzer.evidence.liarornot.fitting.measure import WHOLE, Measured
from analyzer.evidence.liarornot.fitting.selection import Choice, best_columns, best_subset
from analyzer.evidence.liarornot.minutes import INPUTS
from bridge.messages import Channel

HISTOGRAM_CHANNELS = {
    "action units": UNITS,
    "expressions": EXPRESSIONS,
    "eyes and head": tuple(MOVEMENT),
}
# The paper's levels: both for MFCCs, and clips for appearance.
FISHER_CHANNELS: dict[Channel, tuple[str, tuple[Level, ...]]] = {
    "mfcc": ("MFCCs", LEVELS),
    "appearance": ("appearance", ("clips",)),
}
BIN_COUNTS = (2, 3, 4, 6)
COMMON = 0.9  # a feature must be known for this share of the players who have its channel
COMPONENTS = 16  # principal components kept of a descriptor
MAX_GAUSSIANS = 8
VECTORS_A_GAUSSIAN = 50
MAX_VECTORS = 4_000  # ample for the largest mixture


@dataclass
class ChannelView:
    """One way to describe a channel: a level and a bin count, or a mixture."""

    features: Features
    x: Floats  # [player, feature]

    def best(self, players: Bools, deceiver: Floats, groups: Ints) -> Choice:
        """Choose features from some of the players."""
        players = players & np.isfinite(self.x).any(axis=1)
        x, deceiver, groups = self.x[players], deceiver[players], groups[players]
        if not len(x):
            return Choice(-np.inf, np.arange(1))
        if not isinstance(self.features, HistogramFeatures):
            return best_columns(x, deceiver, groups)
        owners = np.array([SIGNALS.index(bin_.signal) for bin_ in self.features.bins])
        return best_subset(x, owners, deceiver, groups)

    def narrowed(self, columns: Ints) -> ChannelView:
        features: Features
        match self.features:
            case HistogramFeatures(bins=bins):
                features = HistogramFeatures([bins[i] for i in columns])
            case NetworkFeatures(inputs=inputs):
                features = NetworkFeatures([inputs[i] for i in columns])
            case fisher:
                features = replace(fisher, columns=[fisher.columns[i] for i in columns])
        return ChannelView(features, self.x[:, columns])


def channel_views(games: Sequence[Measured], labelled: Bools) -> dict[str, list[ChannelView]]:
    """Return each channel's views of the labelled among all the games' seats."""
    views: dict[str, list[ChannelView]] = {}
    candidates: list[tuple[str, Features]] = [*_histograms(games), *_fishers(games)]
    candidates.append(("DeceptionRank", NetworkFeatures([*INPUTS])))
    for name, features in candidates:
        x = np.concatenate([game.values(features, WHOLE) for game in games])[labelled]
        known = np.isfinite(x).sum(axis=0)
        varies = np.fmax.reduce(x) > np.fmin.reduce(x)
        if len(usable := np.flatnonzero(varies & (known >= COMMON * known.max()))):
            view = ChannelView(features, x).narrowed(usable)
            speech_alone = view.features.need == "speech"
            views.setdefault("speaking time" if speech_alone else name, []).append(view)
    return views


def _histograms(games: Sequence[Measured]) -> Iterator[tuple[str, HistogramFeatures]]:
    counts = np.concatenate([game.counts[WHOLE] for game in games])
    shares = np.nansum(mean_or_nan(counts, counts.sum(axis=3, keepdims=True)), axis=0)
    for name, signals in HISTOGRAM_CHANNELS.items():
        for count in BIN_COUNTS:
            frames, clips = (
                [
                    Bin(signal, level, start, stop)
                    for signal in signals
                    for start, stop in pairwise(bin_edges(fine[SIGNALS.index(signal)], count))
                ]
                for level, fine in zip(LEVELS, shares, strict=True)
            )
            for bins in filter(None, (frames, clips, frames + clips)):
                yield name, HistogramFeatures(bins)


def bin_edges(fine: Floats, count: int) -> list[int]:
    """Cut a fine histogram into at most `count` bins that hold about the same. None is empty."""
    if not fine.any():
        return []
    below = np.cumsum(fine) / fine.sum()
    cuts = np.flatnonzero(fine)[:-1]
    nearest = [cuts[np.abs(below[cuts] - k / count).argmin()] for k in range(1, count) if len(cuts)]
    return sorted({0, *(int(cut) + 1 for cut in nearest), FINE_BINS})


def _fishers(games: Sequence[Measured]) -> Iterator[tuple[str, FisherFeatures]]:
    for channel, (name, levels) in FISHER_CHANNELS.items():
        widths = Counter(filter(None, (game.width(channel) for game in games)))
        for width, _ in widths.most_common(1):
            rows = [game.rows(channel, WHOLE) for game in games if game.width(channel) == width]
            for level in levels:
                vectors = np.concatenate([part.at(level).values for part in rows])
                if len(vectors) > COMPONENTS and np.ptp(vectors, axis=0).any():
                    mixture = fit_mixture(vectors[:: len(vectors) // MAX_VECTORS + 1])
                    columns = list(range(len(mixture.weights) + 2 * mixture.means.size))
                    yield name, FisherFeatures(channel, level, mixture, columns)


def fit_mixture(vectors: Floats) -> Mixture:
    pca = PCA(min(COMPONENTS, vectors.shape[1]), random_state=0).fit(vectors)
    axes = pca.components_.T / np.sqrt(pca.explained_variance_.mean())
    gaussians = int(np.clip(len(vectors) // VECTORS_A_GAUSSIAN, 1, MAX_GAUSSIANS))
    model = GaussianMixture(gaussians, covariance_type="diag", reg_covar=1e-3, random_state=0)
    # A mixture that has not quite settled still serves as a vocabulary.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit((vectors - pca.mean_) @ axes)
    return Mixture(pca.mean_, axes, model.weights_, model.means_, np.sqrt(model.covariances_))
