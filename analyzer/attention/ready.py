"""Looks and speech that arrive ready, as from a replayed network or an eye tracker."""

from collections.abc import Mapping, Sequence

import numpy as np

from analyzer.second import AWAY_COLUMN, Floats
from bridge.messages import Event


def ready_looks(events: Sequence[Event | None], columns: Mapping[str, int]) -> Floats:
    """Return [n, n + 2]. Weight on oneself, on a stranger or on nothing is weight on `away`."""
    rows = []
    for seat, event in enumerate(events):
        if event is None or not event.looks_at or not any(event.looks_at.values()):
            rows.append([np.nan] * len(columns))
            continue
        row = [0.0] * len(columns)
        for target, weight in event.looks_at.items():
            row[columns.get(target, AWAY_COLUMN)] = weight
        row[seat] = row[AWAY_COLUMN] = 0.0
        row[AWAY_COLUMN] = max(1 - sum(row), 0.0)
        rows.append(row)
    looks = np.array(rows)
    looks /= looks.sum(axis=1, keepdims=True)
    return looks


def ready_speaking(events: Sequence[Event | None]) -> Floats:
    return np.array([event and event.speaking for event in events], dtype=np.float64)
