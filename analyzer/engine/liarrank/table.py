"""Each person's running histograms, and their rank at the table."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analyzer.common.arrays import Bools, Floats
from analyzer.engine.liarrank.histograms import ClipClock, Histograms
from analyzer.engine.liarrank.ranks import TIE
from analyzer.engine.liarrank.signals import SIGNALS, frame_signals, mean_or_nan
from analyzer.engine.second import SCREEN_COLUMN, Second
from bridge.messages import Event, Roster

BINS = 5
# One value a second: the share spent speaking, of the others' gaze received, and on the screen.
BY_SECOND = ("speaking", "watched", "screen")
# One value a frame.
BY_FRAME = ("smile", "mouth_open", "eyes_open", "angry", "disgusted", "surprised", "head_turn_deg")
PUBLISHED = (*BY_SECOND, *BY_FRAME)
MAX_TURN_DEG = 75.0  # faces are lost beyond it. Every other signal runs from 0 to 1

_COLUMNS = np.array([SIGNALS.index(name) for name in (*BY_FRAME[:-1], "yaw_deg")])


class Summary(NamedTuple):
    histograms: dict[str, list[int]]
    ranks: dict[str, int] | None


class TableHistograms:
    def __init__(self, roster: Roster) -> None:
        n = len(roster.participants)
        self._clock = ClipClock(roster.sampling)
        high = np.array([MAX_TURN_DEG if name.endswith("_deg") else 1.0 for name in PUBLISHED])
        self._parts = (
            Histograms(n, np.zeros(len(BY_SECOND)), high[: len(BY_SECOND)], BINS),
            Histograms(n, np.zeros(len(BY_FRAME)), high[len(BY_SECOND) :], BINS),
        )
        self._faces_seen = False

    def add(self, second: Second) -> None:
        """Count a scored second."""
        if self._clock.tick(second.index) is not None:
            self._add_second(second, 1)
            self._add_faces(second.events)

    def amend(self, old: Second, new: Second, seat: int) -> None:
        """Count the late event of one seat in a second that was already added."""
        if self._clock.clip_of(new.index) is not None:
            self._add_second(old, -1)
            self._add_second(new, 1)
            self._add_faces([*[None] * seat, new.events[seat]])

    def reseat(self, origins: list[int | None]) -> None:
        """Follow a new roster; `origins` gives each seat's old index, or None for a newcomer."""
        for part in self._parts:
            part.reseat(origins)

    def summaries(self, suspects: Bools) -> list[Summary]:
        """Rank the suspects by each signal's mean, where at least two of them have it.

        This is LiarRank with the present table as the only game.
        """
        parts = self._parts[: 1 + self._faces_seen]
        means = np.concatenate([part.means() for part in parts], axis=1)
        means[~suspects] = np.nan
        above = (means[:, None] > means + TIE).sum(axis=0)
        known = means == means
        ranks = ((above + 1) * (known & (known.sum(axis=0) > 1))).tolist()
        counts = np.concatenate([part.counts for part in parts], axis=1).tolist()
        return [
            Summary(
                {name: bins for name, bins in zip(PUBLISHED, own, strict=False) if any(bins)},
                {name: rank for name, rank in zip(PUBLISHED, places, strict=False) if rank} or None,
            )
            for own, places in zip(counts, ranks, strict=True)
        ]

    def _add_second(self, second: Second, sign: int) -> None:
        looks = second.looks
        values = np.array((second.speaking, _watched(looks), looks[:, SCREEN_COLUMN])).T
        self._parts[0].add(np.arange(len(looks)), values, sign)

    def _add_faces(self, events: Sequence[Event | None]) -> None:
        if any(event and event.face for event in events):
            seats, values = frame_signals(events)
            self._parts[1].add(seats, np.abs(values[:, _COLUMNS]))
            self._faces_seen = True


def _watched(looks: Floats) -> Floats:
    """Return [n]: the mean gaze on each person from the others whose gaze is known."""
    known = looks[:, 0] == looks[:, 0]
    return mean_or_nan(looks[known].sum(axis=0)[: len(looks)], np.count_nonzero(known) - known)
