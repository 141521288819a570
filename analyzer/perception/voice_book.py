"""The voices heard so far, each known by the mean of its prints. It lives in memory only."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from analyzer.perception.voice import Samples
from analyzer.perception.voice_prints import SIZE
from analyzer.perception.voice_windows import Piece

# Squared distances between prints, measured on meetings.
SCATTER = 0.32  # of one piece's print from its voice's mean
DRIFT = 0.05  # between one voice's means at two times, however many pieces each has
APART = 0.35  # between two people's means, on top of those
DIMENSIONS = 24  # in which prints vary independently
LEAST_WEIGHT = 0.6  # a short piece scatters no more than this share of a piece would


@dataclass(frozen=True)
class VoicePrint:
    """A sum of prints."""

    total: Samples
    weight: float  # in whole pieces

    @classmethod
    def of(cls, pieces: Iterable[Piece] = ()) -> VoicePrint:
        nothing = cls(np.zeros(SIZE, np.float32), 0.0)
        return sum((cls(p.print * np.float32(p.weight), p.weight) for p in pieces), nothing)

    def __add__(self, other: VoicePrint) -> VoicePrint:
        return VoicePrint(self.total + other.total, self.weight + other.weight)

    def likeness(self, other: VoicePrint) -> float:
        """Return the logarithm of the odds that both are one voice; 0 if either is empty."""
        if not (self.weight and other.weight):
            return 0.0
        distance = np.square(self.total / self.weight - other.total / other.weight).sum()
        same = DRIFT + sum(SCATTER / max(each.weight, LEAST_WEIGHT) for each in (self, other))
        differs = same + APART
        odds = np.log(differs / same) - distance * (1 / same - 1 / differs)
        return float(DIMENSIONS / 2 * odds)
