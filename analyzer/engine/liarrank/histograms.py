"""Running histograms, and the clock that cuts a game into the paper's clips."""

import bisect
from collections import deque

import numpy as np

from analyzer.common.arrays import Floats, Ints
from analyzer.engine.liarrank.signals import mean_or_nan
from bridge.messages.roster import Sampling

CLIP_S = 10
PAPER_PERIOD_S = 30  # the paper takes one clip in each
REMEMBERED_PAUSES = 1_000  # more than can pass before an event is too late to count
EDGE_SLACK = 1e-9  # a value on an edge goes in the upper bin, whatever order it was summed in


def clip_at(scored_s: int, sampling: Sampling) -> int | None:
    """Return the clip that holds a game's scored second, or None between two clips."""
    clip, within_s = divmod(scored_s, PAPER_PERIOD_S if sampling == "paper" else CLIP_S)
    return clip if within_s < CLIP_S else None


class ClipClock:
    """Counts the scored seconds of a game."""

    def __init__(self, sampling: Sampling) -> None:
        self.seconds = 0
        self._sampling = sampling
        # Each unbroken run's first second, and how many before it were not scored.
        self._runs: deque[tuple[int, int]] = deque(maxlen=REMEMBERED_PAUSES)

    def tick(self, index: int) -> int | None:
        """Count a scored second, and return its clip, or None if it lies between clips."""
        if not self._runs or self._runs[-1][1] != index - self.seconds:
            self._runs.append((index, index - self.seconds))
        self.seconds += 1
        return clip_at(self.seconds - 1, self._sampling)

    def clip_of(self, index: int) -> int | None:
        """Return the clip of a second that was counted before."""
        run = bisect.bisect_right(self._runs, index, key=lambda run: run[0]) - 1
        return None if run < 0 else clip_at(index - self._runs[run][1], self._sampling)


class Histograms:
    """Counts in equal bins, and means, for each seat and signal. The end bins are open."""

    def __init__(self, seats: int, low: Floats, high: Floats, bins: int) -> None:
        self.counts = np.zeros((seats, len(low), bins), np.intp)
        self.sums = np.zeros((seats, len(low)))
        self._low, self._scale = low, bins / (high - low)
        self._signals = np.arange(len(low))

    def add(self, seats: Ints, values: Floats, sign: int = 1) -> None:
        """Count values [row, signal] of seats [row], but not NaN. A sign of -1 takes them back."""
        _, signals, bins = self.counts.shape
        known = values == values
        cells = (seats[:, None] * signals + self._signals)[known]
        place = ((values - self._low) * self._scale + EDGE_SLACK)[known]
        bin_ = np.minimum(np.maximum(place, 0), bins - 1).astype(np.intp)
        np.add.at(self.counts.reshape(-1), cells * bins + bin_, sign)
        np.add.at(self.sums.reshape(-1), cells, sign * values[known])

    def means(self) -> Floats:
        """Return [seat, signal]; NaN where nothing was counted."""
        return mean_or_nan(self.sums, self.counts.sum(axis=2))

    def reseat(self, origins: list[int | None]) -> None:
        """`origins` gives each seat's old index, or None for a newcomer."""
        rows = [-1 if origin is None else origin for origin in origins]
        self.counts = np.concatenate((self.counts, self.counts[:1] * 0))[rows]
        self.sums = np.concatenate((self.sums, self.sums[:1] * 0))[rows]
