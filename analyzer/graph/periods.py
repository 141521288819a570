"""Gaze entropy, kept up to date from each person's periods of steady gaze."""

import math
from collections import deque
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from analyzer.second import Floats

TIE = 1e-5  # weights this close are equal: tables round them, and `away` takes the remainder
STEP = 2.0**-32  # integer steps, so that the running sum cannot drift


def gaze_targets(looks: Floats) -> list[bytes | None]:
    """Return a label for each row's strongest target, or None where gaze is unknown.

    Tied targets form one target of their own, so the order of the seats decides nothing.
    """
    strongest = looks >= looks.max(axis=1, keepdims=True) - TIE
    flags, width = strongest.tobytes(), looks.shape[1]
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


class GazePeriods:
    def __init__(self, n: int, *, rolling: bool) -> None:
        self._rolling = rolling
        self._people = [_Person() for _ in range(n)]
        self._seconds = 0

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
