"""The geometry of the report's charts, as SVG path data. No user text passes through here."""

import math
from typing import NamedTuple

import numpy as np

from analyzer.graph.deceptionrank import known_mean
from analyzer.second import Bools, Floats

COLUMNS = 240  # across a timeline, so that three hours weigh no more than four minutes
HEIGHT = 100
TICK_STEPS_S = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400)
MAX_TICKS = 8
RING, NODE = 100, 9  # radii in a network's picture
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
    steps = "".join(f"V{_y(share)}h1" for share in np.nan_to_num(shares))
    return f"M0 {HEIGHT}{steps}V{HEIGHT}z"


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


def ring(n: int) -> Floats:
    """Return [n, 2] places, clockwise from the top."""
    angles = 2 * np.pi * np.arange(n) / n
    return np.column_stack((RING * np.sin(angles), -RING * np.cos(angles)))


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
