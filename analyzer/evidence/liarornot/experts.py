"""One channel's path from a game's running statistics to a score."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from analyzer.common.arrays import Floats
from analyzer.engine.liarrank.ranks import liar_rank
from analyzer.engine.liarrank.signals import SIGNALS, mean_or_nan
from analyzer.evidence.liarornot.classifiers import Classifier
from analyzer.evidence.liarornot.clips import FINE_BINS, LEVELS, Level, Rows
from analyzer.evidence.liarornot.fisher import Mixture, fisher_vectors, statistics
from analyzer.evidence.liarornot.minutes import INPUTS
from bridge.messages import Channel

Need = Literal["face", "appearance", "mfcc", "gaze", "speech"]
Edge = Annotated[int, Meta(ge=0, le=FINE_BINS)]
SOME = Meta(min_length=1)


class Bin(Struct, array_like=True):
    signal: str
    level: Level
    start: Edge  # in fine bins
    stop: Edge


class HistogramFeatures(Struct, tag="histograms"):
    bins: Annotated[list[Bin], SOME]

    @property
    def need(self) -> Need:
        return "face"

    def read(self, counts: np.ndarray) -> Floats:
        """Return each bin's share [person, bin] from `fine_counts`."""
        levels = [LEVELS.index(bin_.level) for bin_ in self.bins]
        signals = [SIGNALS.index(bin_.signal) for bin_ in self.bins]
        start, stop = np.array([(bin_.start, bin_.stop) for bin_ in self.bins]).T[:, :, None]
        fine, chosen = np.arange(FINE_BINS), counts[:, levels, signals]
        inside = chosen * ((start <= fine) & (fine < stop))
        return mean_or_nan(inside.sum(axis=2), chosen.sum(axis=2))


class FisherFeatures(Struct, tag="fisher"):
    need: Channel
    level: Level
    mixture: Mixture
    columns: Annotated[list[int], SOME]

    @property
    def width(self) -> int:
        return len(self.mixture.centre)

    def statistic(self, rows: Rows, n: int) -> Floats:
        _, seats, values = rows.at(self.level)
        return statistics(self.mixture, seats, values, n)

    def read(self, sums: Floats) -> Floats:
        return fisher_vectors(self.mixture, sums)[:, self.columns]


class NetworkFeatures(Struct, tag="networks"):
    inputs: Annotated[list[str], SOME]

    @property
    def need(self) -> Need:
        return "speech" if self.inputs == ["speaking"] else "gaze"

    def read(self, sums: Floats) -> Floats:
        """Return the inputs' means [person, input] from `minute_sums`."""
        return mean_or_nan(sums[0], sums[1])[:, [INPUTS.index(name) for name in self.inputs]]


Features = HistogramFeatures | FisherFeatures | NetworkFeatures


def ranked(values: Floats, bank: Floats) -> Floats:
    """Return each person's LiarRank vector: every feature's positions, end to end."""
    return liar_rank(values, bank).reshape(len(values), bank.shape[2] * len(bank))


class Expert(Struct, kw_only=True):
    channel: str  # in plain words
    features: Features
    bank: Floats  # [reference game, player, feature]
    liar_rank: bool  # whether the classifier takes ranks in place of the features
    classifier: Classifier

    def score(self, values: Floats) -> Floats:
        """Return [person] from the features' values; NaN where one of them is unknown."""
        scores, known = np.full(len(values), np.nan), np.isfinite(values).all(axis=1)
        if known.any():
            x = ranked(values[known], self.bank) if self.liar_rank else values[known]
            scores[known] = self.classifier.score(x)
        return scores
