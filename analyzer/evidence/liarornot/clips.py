"""What each second adds to a channel, and statistics that add up clip by clip.

Training applies a statistic to a whole game at once. Live, `Running` applies the same one to each
clip and keeps the sum, so memory holds one clip however long the meeting is.
"""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from analyzer.common.arrays import Floats, Ints
from analyzer.engine.liarrank.histograms import Histograms
from analyzer.engine.liarrank.signals import HIGH, LOW, frame_signals, mean_or_nan
from analyzer.engine.second import Second
from bridge.messages import Channel, Roster

Level = Literal["frames", "clips"]
LEVELS: tuple[Level, ...] = ("frames", "clips")

FINE_BINS = 64  # a model's bins are runs of these, so another number needs a new model format
SPEAKS = 0.5  # the share of a second from which its sound counts as the person's voice


class Rows(NamedTuple):
    """One row for each frame, in time order."""

    clips: Ints  # [row]
    seats: Ints  # [row]
    values: Floats  # [row, width]

    def at(self, level: Level) -> Rows:
        """Return the rows as they are, or each seat's mean in each clip (average pooling)."""
        if level == "frames" or not len(self.seats):
            return self
        order = np.lexsort((self.seats, self.clips))
        clips, seats, values = self.clips[order], self.seats[order], self.values[order]
        starts = np.flatnonzero(np.diff(clips, prepend=-1) | np.diff(seats, prepend=-1))
        known = values == values
        sums = np.add.reduceat(np.where(known, values, 0), starts)
        counts = np.add.reduceat(known, starts, dtype=np.intp)
        return Rows(clips[starts], seats[starts], mean_or_nan(sums, counts))


def joined(parts: Sequence[Rows]) -> Rows:
    return Rows(*map(np.concatenate, zip(*parts, strict=True)))


def signal_rows(second: Second, clip: int) -> Rows:
    seats, values = frame_signals(second.events)
    return Rows(np.full(len(seats), clip), seats, values)


def descriptors(second: Second, roster: Roster, channel: Channel) -> list[tuple[int, list[float]]]:
    """Return each seat's appearance, or the MFCC vectors of those who speak.

    The room's sound counts for a person only while nobody else on that microphone speaks.
    """
    if channel == "appearance":
        faces = ((seat, event.face) for seat, event in enumerate(second.events) if event)
        return [(seat, face.appearance) for seat, face in faces if face and face.appearance]
    heard = [(event and event.voice and event.voice.mfcc) or [] for event in second.events]
    speakers = np.flatnonzero(second.speaking >= SPEAKS).tolist()
    room = [seat for seat, person in enumerate(roster.participants) if person.microphone != "own"]
    found = [(seat, vector) for seat in speakers if seat not in room for vector in heard[seat]]
    if len(alone := [seat for seat in speakers if seat in room]) == 1:
        found += [(alone[0], v) for v in next(filter(None, (heard[seat] for seat in room)), [])]
    return found


def descriptor_rows(found: list[tuple[int, list[float]]], width: int, clip: int) -> Rows:
    """Keep the vectors of one width. Any other comes from another network, and means nothing."""
    kept = [(seat, vector) for seat, vector in found if len(vector) == width]
    seats = np.array([seat for seat, _ in kept], np.intp)
    values = np.array([vector for _, vector in kept], float).reshape(-1, width)
    return Rows(np.full(len(kept), clip), seats, values)


def fine_counts(rows: Rows, n: int) -> Ints:
    """Return the frame-level and clip-level histograms [n, LEVELS, SIGNALS, FINE_BINS]."""
    levels = []
    for level in LEVELS:
        histograms = Histograms(n, LOW, HIGH, FINE_BINS)
        histograms.add(*rows.at(level)[1:])
        levels.append(histograms.counts)
    return np.stack(levels, axis=1)


class Running:
    """The sum of a statistic over the clips so far. The open clip counts as far as it has come."""

    def __init__(self, statistic: Callable[[Rows], np.ndarray], width: int) -> None:
        self._statistic = statistic
        self._open = Rows(np.empty(0, np.intp), np.empty(0, np.intp), np.empty((0, width)))
        self.total = self._closed = statistic(self._open)

    def add(self, rows: Rows) -> None:
        """Take rows of the open clip or of a later one."""
        if not len(rows.seats):
            return
        if rows.clips[0] in self._open.clips[:1]:
            self._open = joined((self._open, rows))
        else:
            self._open, self._closed = rows, self.total
        self.total = self._closed + self._statistic(self._open)
