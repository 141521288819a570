"""The geometry of the report's charts, as SVG path data. No user text passes through here."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from analyzer.common.arrays import Bools, Floats
from analyzer.engine.graph.deceptionrank import known_mean

COLUMNS = 240  # across a timeline, so that three hours weigh no more than four minutes
HEIGHT = 100
TICK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400)
MAX_TICKS = 8
LABEL_PERCENT = 12  # of an axis: room for two digits on a phone
RING, NODE = 85, 8  # least radii in a network's picture
SEAT_ARC = 42  # between nodes, so that their labels clear each other
ARROWS_A_PERSON = 2.5  # more than this is a hairball; the matrix has every edge


def clock(time_s: float) -> str:
    minutes, seconds = divmod(round(time_s), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def ticks(start_s: int, end_s: int) -> list[tuple[float, str]]:
    """Return round times with their place on the axis, in percent."""
    length_s = end_s - start_s
    step = next((s for s in TICK_STEPS_S if length_s / s <= MAX_TICKS), length_s)
    times = range(math.ceil(start_s / step) * step, end_s, step)
    return [(100 * (time - start_s) / length_s, clock(time)) for time in times]


def spaced(starts: list[float]) -> list[tuple[int, float]]:
    """Choose the places on an axis, in percent, that get a label. Return each index and room."""
    chosen: list[int] = []
    for index, start in enumerate(starts):
        clear = not chosen or start - starts[chosen[-1]] >= LABEL_PERCENT
        if clear and start <= 100 - LABEL_PERCENT / 2:
            chosen.append(index)
    edges = itertools.pairwise([*(starts[index] for index in chosen), 100])
    return [(index, end - start) for index, (start, end) in zip(chosen, edges, strict=True)]


def binned(values: Floats) -> Floats:
    """Return the means of values [T, ...] over at most COLUMNS stretches of time."""
    edges = np.linspace(0, len(values), min(COLUMNS, len(values)) + 1).round().astype(int)
    return np.array([known_mean(part, axis=0) for part in np.split(values, edges[1:-1])])


def runs(flags: Bools) -> list[tuple[int, int]]:
    """Return the start and end of each run of true flags."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def blocks(flags: Bools) -> str:
    """Return full-height blocks over the true columns."""
    return "".join(f"M{start} 0H{end}V{HEIGHT}H{start}z" for start, end in runs(flags))


def bars(shares: Floats) -> str:
    """Return the area under a share for each column."""
    heights = itertools.groupby(np.nan_to_num(shares).round(2).tolist())
    steps = "".join(f"V{_y(share)}h{len(list(run))}" for share, run in heights)
    return f"M0 {HEIGHT}{steps}V{HEIGHT}z"


def stack(shares: Floats) -> list[tuple[int, str]]:
    """Return the layers of shares [layer, column] with their areas, in the order of painting."""
    tops = np.nancumsum(shares, axis=0)
    return [(i, bars(tops[i])) for i in reversed(range(len(shares))) if (shares[i] > 0).any()]


def line(shares: Floats) -> str:
    """Return a line through the columns, broken where the share is unknown."""
    return "".join(
        f"M{start} {_y(shares[start])}{_through(shares, range(start, end))}h.5"
        for start, end in runs(np.isfinite(shares))
    )


def band(low: Floats, high: Floats) -> str:
    return "".join(
        f"M{start} {_y(high[start])}{_through(high, range(start, end))}"
        f"{_through(low, range(end - 1, start - 1, -1))}z"
        for start, end in runs(np.isfinite(low + high))
    )


def _through(shares: Floats, columns: range) -> str:
    return "".join(f"L{column}.5 {_y(shares[column])}" for column in columns)


def _y(share: float) -> str:
    return f"{HEIGHT * (1 - min(share, 1)):.3g}"


class Arrow(NamedTuple):
    source: int
    target: int
    path: str
    strength: float  # as a share of the strongest


def radius(n: int) -> int:
    return max(RING, round(SEAT_ARC * n / (2 * np.pi)))


def ring(n: int) -> Floats:
    """Return [n, 2] places, clockwise from the top, where two share it to leave room for names."""
    angles = 2 * np.pi * (np.arange(n) + 0.5) / n
    return radius(n) * np.column_stack((np.sin(angles), -np.cos(angles)))


def arrows(network: Floats) -> list[Arrow]:
    """Return the strongest edges of a network [n, n], weakest first. Ties are kept together."""
    n, places = len(network), ring(len(network))
    weights = np.nan_to_num(network)
    floor = np.sort(weights, axis=None)[-min(round(ARROWS_A_PERSON * n), n * n)]
    drawn = []
    for source, target in np.argwhere((weights >= floor) & (weights > 0)).tolist():
        start, end = places[source], places[target]
        along = (end - start) / np.linalg.norm(end - start)
        side = np.array((along[1], -along[0]))  # the two directions of a pair bend apart
        points = (
            start + along * (NODE + 2) + side * 4,
            (start + end) / 2 + side * 13,
            end - along * (NODE + 10) + side * 5,
        )
        path = "M{:.0f} {:.0f}Q{:.0f} {:.0f} {:.0f} {:.0f}".format(*np.ravel(points))
        drawn.append(Arrow(source, target, path, weights[source, target] / weights.max()))
    return sorted(drawn, key=lambda arrow: arrow.strength)
