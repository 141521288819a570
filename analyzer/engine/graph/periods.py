"""Gaze entropy, kept up to date from each person's periods of steady gaze."""

import math
from collections import deque
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from analyzer.common.arrays import Bools, Floats

TIE = 1e-5  # weights this close are equal: tables round them, and `away` takes the remainder
STEP = 2.0**-32  # integer steps, so that the running sum cannot drift


def top_targets(looks: Floats) -> Bools:
    """Flag each row's strongest target, with any that tie. A row that is unknown has none."""
    return np.greater_equal(looks, looks.max(axis=-1, keepdims=True) - TIE)


def gaze_targets(looks: Floats) -> list[bytes | None]:
    """Return a label for each row's strongest target, or None where gaze is unknown.

    Tied targets form one target of their own, so the order of the seats decides nothing.
    """
    flags, width = top_targets(looks).tobytes(), looks.shape[1]
    rows = (flags[start : start + width] for start in range(0, len(flags), width))
    return [row if 1 in row else None for row in rows]


@lru_cache(maxsize=4096)
def _growth(duration: int) -> int:
    """Return how much the sum of D log D gains when a period grows to this duration."""
    before = (duration - 1) * math.log(duration - 1) if duration > 1 else 0.0
    return round((duration * math.log(duration) - before) / STEP)


@dataclass(slots=True)
class _Period:
    target: bytes | None
    duration: int = 0


@dataclass(slots=True)
class _Person:
    periods: deque[_Period] = field(default_factory=deque)
    known_s: int = 0
    d_log_d: int = 0

    def __deepcopy__(self, memo: object) -> _Person:
        """The engine's checkpoints copy thousands of periods, at which `deepcopy` is slow."""
        periods = deque(_Period(period.target, period.duration) for period in self.periods)
        return _Person(periods, self.known_s, self.d_log_d)


class GazePeriods:
    def __init__(self, n: int, *, rolling: bool) -> None:
        self._rolling = rolling
        self._people = [_Person() for _ in range(n)]
        self._seconds = 0

    @classmethod
    def over(cls, looks: Floats) -> GazePeriods:
        """Return the entropy's sums for finished looks [T, n, n + 2], as `push` would give them."""
        top = top_targets(looks).swapaxes(0, 1)
        begins = np.ones(top.shape[:2], bool)
        begins[:, 1:] = (top[:, 1:] != top[:, :-1]).any(axis=2)
        numbers, known = begins.cumsum().reshape(begins.shape), top.any(axis=2)
        sums = (np.log(np.bincount(numbers.ravel())[numbers]) * known).sum(axis=1) / STEP
        periods = cls(len(top), rolling=False)
        periods._seconds = len(looks)
        for person, known_s, d_log_d in zip(periods._people, known.sum(axis=1), sums, strict=True):
            person.known_s, person.d_log_d = int(known_s), round(d_log_d)
        return periods

    def push(self, looks: Floats) -> None:
        self._seconds += 1
        for person, target in zip(self._people, gaze_targets(looks), strict=True):
            periods = person.periods
            if not periods or periods[-1].target != target:
                if not self._rolling:
                    periods.clear()
                periods.append(_Period(target))
            periods[-1].duration += 1
            if target is not None:
                person.known_s += 1
                person.d_log_d += _growth(periods[-1].duration)

    def pop(self) -> None:
        """Forget the oldest second."""
        self._seconds -= 1
        for person in self._people:
            oldest = person.periods[0]
            if oldest.target is not None:
                person.known_s -= 1
                person.d_log_d -= _growth(oldest.duration)
            oldest.duration -= 1
            if not oldest.duration:
                person.periods.popleft()

    def reseat(self, origins: list[int | None]) -> None:
        self._people = [_Person() if old is None else self._people[old] for old in origins]

    def entropy(self) -> Floats:
        """Return H = -sum (D/T) log (D/T) = log T - (sum D log D) / T for each person.

        The first term takes the whole span and the second the known seconds, so a gap in
        someone's feed does not read as a steadier gaze.
        """
        span = math.log(max(self._seconds, 1))
        return np.array(
            [span - p.d_log_d * STEP / p.known_s if p.known_s else np.nan for p in self._people]
        )
