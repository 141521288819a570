"""Running sums of the Look-At, Speak-To and Listen-To FFDINs, over a window or a whole game."""

from collections import OrderedDict
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.common.arrays import Bools, Floats
from analyzer.engine.graph.periods import GazePeriods
from analyzer.engine.second import Second

# Sums are kept as integers in these steps, so taking a second out undoes adding it exactly.
STEP = 2.0**-40

# The [n, n] layers of a tally. The first four are sums, and the last four their denominators.
LOOK_AT, SPEAK_TO, LISTEN_TO, WATCHED_SPEAKING = range(4)
LAYERS = 8
CHUNK_S = 256  # of seconds summed at once, which bounds memory at a large table


class Snapshot(NamedTuple):
    looks: Floats
    speaking: Floats
    present: Bools
    arrived: Bools  # has been present or looked at, in this second or an earlier one

    def __deepcopy__(self, memo: object) -> Snapshot:
        return self  # it never changes, so the engine's checkpoints can share a long window


def terms(snapshot: Snapshot) -> tuple[Floats, Floats]:
    """Return what seconds add to the pair sums [8, ..., n, n] and the person sums [3, ..., n].

    The edge from u to v counts only if u's gaze is known and v has arrived: an empty chair
    is not being avoided.
    """
    looks, speaking, present, arrived = snapshot
    n = speaking.shape[-1]
    heard = speaking == speaking
    spoke = np.fmax(speaking, 0.0)
    gaze = looks[..., :n]
    pairs = np.empty((LAYERS, *gaze.shape))
    pairs[4] = ((gaze == gaze) & arrived[..., None, :]) * _steps(n)
    pairs[0] = np.fmax(gaze, 0.0) * pairs[4]
    pairs[1] = pairs[0] * spoke[..., None]
    pairs[2] = pairs[3] = pairs[0] * spoke[..., None, :]
    pairs[5] = pairs[4] * heard[..., None]
    pairs[6] = pairs[4] * heard[..., None, :]
    pairs[7] = pairs[4] * spoke[..., None, :]
    return pairs, np.array((spoke, heard, present), np.float64) / STEP


@cache
def _steps(n: int) -> Floats:
    """Return [n, n]: a whole second in steps, and 0 for looking at oneself."""
    return (1 - np.eye(n)) / STEP


def _noticed(looks: Floats, present: Bools) -> Bools:
    return np.logical_or(present, (looks[..., :-2] > 0).any(axis=-2))


class Tally:
    """A second costs the same however long the window is. `length_s=None` keeps every second."""

    def __init__(self, n: int, length_s: int | None = None) -> None:
        self.length_s = length_s
        self.seconds = 0
        self._pairs = np.zeros((LAYERS, n, n), np.int64)
        self._people = np.zeros((3, n), np.int64)
        self._arrival = np.full(n, np.inf)
        self._periods = GazePeriods(n, rolling=length_s is not None)
        self._window: OrderedDict[int, Snapshot] = OrderedDict()

    @classmethod
    def over(
        cls, looks: Floats, speaking: Floats, present: Bools, weights: Floats | None = None
    ) -> Tally:
        """Return the finished tally of T seconds, as `add` gives it. They may have weights [T]."""
        tally = cls(speaking.shape[1])
        tally.seconds, tally._periods = len(looks), GazePeriods.over(looks)
        arrived = np.logical_or.accumulate(_noticed(looks, present))
        weights = np.ones(len(looks)) if weights is None else weights
        for start in range(0, len(looks), CHUNK_S):
            at = slice(start, start + CHUNK_S)
            pairs, people = terms(Snapshot(looks[at], speaking[at], present[at], arrived[at]))
            tally._pairs += np.einsum("t,ktuv->kuv", weights[at], pairs).astype(np.int64)
            tally._people += np.einsum("t,ktu->ku", weights[at], people).astype(np.int64)
        return tally

    def add(self, second: Second) -> None:
        if self._arrival.max() == np.inf:
            noticed = _noticed(second.looks, second.present)
            self._arrival[noticed & (self._arrival == np.inf)] = second.index
        snapshot = self._snapshot(second)
        self._count(snapshot, 1)
        self._periods.push(second.looks)
        self.seconds += 1
        if self.length_s is not None:
            self._window[second.index] = snapshot
            if self.seconds > self.length_s:
                self._count(self._window.popitem(last=False)[1], -1)
                self._periods.pop()
                self.seconds -= 1

    def amend(self, old: Second, new: Second) -> None:
        """Replace a second that was added before a late event completed it."""
        if self.length_s is None or old.index in self._window:
            self._count(self._snapshot(old), -1)
            self._count(self._snapshot(new), 1)
        if old.index in self._window:
            self._window[old.index] = self._snapshot(new)
            self._retrace_periods()

    def reseat(self, origins: list[int | None]) -> None:
        """Follow a new roster; `origins` gives each seat's old index, or None for a newcomer."""
        n = self._people.shape[1]
        seats = np.array([n if origin is None else origin for origin in origins])
        self._pairs = np.pad(self._pairs, ((0, 0), (0, 1), (0, 1)))[:, seats][:, :, seats]
        self._people = np.pad(self._people, ((0, 0), (0, 1)))[:, seats]
        self._arrival = np.append(self._arrival, np.inf)[seats]
        for index, (looks, speaking, present, arrived) in self._window.items():
            wide = np.insert(np.insert(looks, n, 0.0, axis=1), n, np.nan, axis=0)
            wide[np.isnan(wide[:, 0])] = np.nan
            self._window[index] = Snapshot(
                wide[seats][:, [*seats, -2, -1]],
                np.append(speaking, np.nan)[seats],
                np.append(present, False)[seats],
                np.append(arrived, False)[seats],
            )
        self._periods.reseat(origins)
        if self.length_s is not None:
            self._retrace_periods()

    def means(self) -> Floats:
        """Return [4, n, n]: the three mean FFDINs, and the row's gaze while the column speaks.

        An edge that was never measured is NaN, as is the diagonal.
        """
        return _ratio(self._pairs[:4], self._pairs[4:])

    def totals_s(self) -> Floats:
        """Return [3, n, n]: seconds on each edge of the three FFDINs; NaN if never measured."""
        return np.where(self._pairs[4:7] > 0, self._pairs[:3] * STEP, np.nan)

    def measured_s(self) -> NDArray[np.int64]:
        """Return [n, n]: the seconds in which the row's gaze at the column was measured."""
        return (self._pairs[4] * STEP).round().astype(np.int64)

    def talk_s(self) -> Floats:
        return np.where(self._people[1] > 0, self._people[0] * STEP, np.nan)

    def speaking_share(self) -> Floats:
        return _ratio(self._people[0], self._people[1])

    def present_s(self) -> Floats:
        return np.asarray(self._people[2] * STEP)

    def gaze_entropy(self) -> Floats:
        return self._periods.entropy()

    def _snapshot(self, second: Second) -> Snapshot:
        return Snapshot(
            second.looks, second.speaking, second.present, self._arrival <= second.index
        )

    def _count(self, snapshot: Snapshot, sign: int) -> None:
        pairs, people = terms(snapshot)
        change = np.add if sign > 0 else np.subtract
        change(self._pairs, pairs.astype(np.int64), out=self._pairs)
        change(self._people, people.astype(np.int64), out=self._people)

    def _retrace_periods(self) -> None:
        self._periods = GazePeriods(self._people.shape[1], rolling=True)
        for snapshot in self._window.values():
            self._periods.push(snapshot.looks)


def _ratio(sums: NDArray[np.int64], counts: NDArray[np.int64]) -> Floats:
    return np.asarray(sums / np.where(counts > 0, counts, np.nan))
