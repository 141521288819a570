"""Looks and speech that arrive ready, as from a replayed network or an eye tracker."""

from collections.abc import Mapping, Sequence

import numpy as np

from analyzer.common.arrays import Floats
from analyzer.engine.second import AWAY_COLUMN
from bridge.messages import Event


def ready_looks(events: Sequence[Event | None], columns: Mapping[str, int]) -> Floats:
    """Return [n, n + 2]. Weight on oneself or on nothing is `away`; on a stranger, unknown."""
    rows = []
    for seat, event in enumerate(events):
        weights = event.looks_at if event else None
        if not weights or not any(weights.values()) or strangers(weights, columns):
            rows.append([np.nan] * len(columns))
            continue
        row = [0.0] * len(columns)
        for target, weight in weights.items():
            row[columns.get(target, AWAY_COLUMN)] = weight
        row[seat] = row[AWAY_COLUMN] = 0.0
        row[AWAY_COLUMN] = max(1 - sum(row), 0.0)
        rows.append(row)
    looks = np.array(rows).reshape(-1, len(columns))
    looks /= looks.sum(axis=1, keepdims=True)
    return looks


def strangers(weights: Mapping[str, float], columns: Mapping[str, int]) -> list[str]:
    """Return the targets that have weight but are not known."""
    return [target for target in weights.keys() - columns.keys() if weights[target]]


def ready_speaking(events: Sequence[Event | None]) -> Floats:
    return np.array([event and event.speaking for event in events], dtype=np.float64)
