"""From each second's share of speech to stretches of speech, turns and interruptions."""

import bisect
from typing import NamedTuple

import numpy as np

from analyzer.common.arrays import Floats

PAUSE_S = 1.0  # a shorter silence does not end a turn
SHORTEST_TURN_S = 1.5  # anything shorter is a backchannel: "yes", "mm"
SHORTEST_OVERLAP_S = 1.0  # shares of a second cannot tell a shorter overlap from a clean handover
DECIMALS = 4

Stretch = tuple[float, float]


class Turn(NamedTuple):
    seat: int
    start_s: float
    end_s: float
    interrupts: int | None = None  # the seat that it took the floor from


def stretches(shares: Floats) -> list[Stretch]:
    """Return (start, end) times that cover exactly the given share [T] of each second.

    Speech in part of a second is placed against the neighbouring second that holds more speech.
    """
    padded = np.pad(np.nan_to_num(shares), 1).tolist()
    found: list[Stretch] = []
    for second in np.flatnonzero(shares > 0).tolist():
        before, share, after = padded[second : second + 3]
        if before + after:
            head = round(share / 2, DECIMALS) if before == after else share * (before > after)
            parts = [(0, head), (1 - share + head, 1)]
        else:
            margin = round((1 - share) / 2, DECIMALS)
            parts = [(margin, margin + share)]
        for part in parts:
            start, end = (round(second + time, DECIMALS) for time in part)
            if end > start:
                found.append((start, end))
    return joined(found, 10**-DECIMALS / 2)


def joined(found: list[Stretch], gap_s: float) -> list[Stretch]:
    """Join stretches, given in order, that are less than `gap_s` apart."""
    merged: list[Stretch] = []
    for start, end in found:
        if merged and start - merged[-1][1] < gap_s:
            start = merged.pop()[0]
        merged.append((start, end))
    return merged


def turns(speech: list[list[Stretch]]) -> list[Turn]:
    """Return the turns in each seat's stretches of speech, in order of their start.

    A turn interrupts another if it starts during it, overlaps it, and outlasts it.
    """
    found = [
        Turn(seat, start, end)
        for seat, own in enumerate(speech)
        for start, end in joined(own, PAUSE_S)
        if end - start >= SHORTEST_TURN_S
    ]
    by_end = sorted(found, key=lambda turn: turn.end_s)
    ends = [turn.end_s for turn in by_end]
    marked = []
    for turn in sorted(found, key=lambda turn: turn.start_s):
        first = bisect.bisect_left(ends, turn.start_s + SHORTEST_OVERLAP_S)
        outlasted = by_end[first : bisect.bisect_left(ends, turn.end_s)]
        holder = min(outlasted, key=lambda other: other.start_s, default=turn)
        marked.append(
            turn._replace(interrupts=holder.seat) if holder.start_s < turn.start_s else turn
        )
    return marked
