"""A game's statistics over each span, from the same functions that the live scorer sums."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from analyzer.common.arrays import Floats, Ints
from analyzer.engine.liarrank.histograms import clip_at
from analyzer.engine.timeline import Timeline
from analyzer.evidence.liarornot.clips import (
    Rows,
    descriptor_rows,
    descriptors,
    fine_counts,
    joined,
    signal_rows,
)
from analyzer.evidence.liarornot.experts import Features, FisherFeatures, NetworkFeatures
from analyzer.evidence.liarornot.minutes import MINUTE_S, minute_sums
from bridge.messages import Channel
from bridge.messages.roster import Sampling

WHOLE = -1  # the span that is the whole game


@dataclass
class Measured:
    spans: Ints  # [w, 2]
    sampling: Sampling
    present_s: Floats  # [w, n]
    minutes: Floats  # [w, 2, n, INPUTS]
    counts: list[np.ndarray]  # `fine_counts` of each span
    # Mixtures are fitted inside the folds, so these stay raw. Their `clips` hold scored seconds.
    vectors: dict[Channel, Rows]

    def rows(self, channel: Channel, span: int) -> Rows:
        return _within(self.vectors[channel], self.spans[span], self.sampling)

    def values(self, features: Features, span: int) -> Floats:
        """Return [n, feature] as a live scorer has them at the end of a span."""
        if isinstance(features, NetworkFeatures):
            return features.read(self.minutes[span])
        if not isinstance(features, FisherFeatures):
            return features.read(self.counts[span])
        rows = descriptor_rows([], features.width, 0)
        if self.width(features.need) == features.width:
            rows = self.rows(features.need, span)
        return features.read(features.statistic(rows, self.present_s.shape[1]))

    def width(self, channel: Channel) -> int | None:
        return self.vectors[channel].values.shape[1] if channel in self.vectors else None


def measure(
    game: Timeline, spans: Ints, channels: frozenset[Channel], sampling: Sampling
) -> Measured:
    n = len(game.roster.participants)
    signals = []
    vectors: dict[Channel, list[Rows]] = {}
    for t, second in enumerate(game.seconds()):
        signals.append(signal_rows(second, t))
        for channel in channels:
            if found := descriptors(second, game.roster, channel):
                parts = vectors.setdefault(channel, [])
                width = parts[0].values.shape[1] if parts else len(found[0][1])
                parts.append(descriptor_rows(found, width, t))
    frames = joined(signals)
    if len(frames.seats):
        counts = [_small(fine_counts(_within(frames, span, sampling), n)) for span in spans]
    else:
        counts = [_small(fine_counts(frames, n))] * len(spans)
    return Measured(
        spans=spans,
        sampling=sampling,
        present_s=np.array([game.present[start:stop].sum(axis=0) for start, stop in spans], float),
        minutes=_minutes(game, spans),
        counts=counts,
        vectors={channel: joined(parts) for channel, parts in vectors.items()},
    )


def _within(rows: Rows, span: Ints, sampling: Sampling) -> Rows:
    """Cut a span's rows into clips that count from its start."""
    start, stop = span
    part = slice(*np.searchsorted(rows.clips, span))
    of_second = np.array([clip_at(t, sampling) for t in range(stop - start)], float)
    clips = of_second[rows.clips[part] - start]
    kept = np.isfinite(clips)
    return Rows(clips[kept].astype(np.intp), rows.seats[part][kept], rows.values[part][kept])


def _small(counts: np.ndarray) -> np.ndarray:
    return counts.astype(np.min_scalar_type(counts.max()))


def _minutes(game: Timeline, spans: Ints) -> Floats:
    @cache
    def minute(start: int, stop: int) -> Floats:
        return minute_sums(game.tally(slice(start, stop)), game.suspects[stop - 1])

    return np.array(
        [
            sum(minute(t, min(t + MINUTE_S, stop)) for t in range(start, stop, MINUTE_S))
            for start, stop in spans.tolist()
        ]
    )
