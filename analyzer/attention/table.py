"""The whole table's attention, second by second."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analyzer.attention.ready import ready_looks, ready_speaking
from analyzer.second import Floats
from bridge.messages import AWAY, SCREEN, Event, Roster


class Reading(NamedTuple):
    looks: Floats  # [n, n + 2]
    speaking: Floats  # [n]
    calibration: Floats  # [n]


class TableAttention:
    def __init__(self, roster: Roster) -> None:
        self._columns = {target: i for i, target in enumerate([*roster.ids, SCREEN, AWAY])}

    def read(self, events: Sequence[Event | None], prompt: str | None = None) -> Reading:
        """Read the next second and learn from it. `prompt` is a target all were asked to watch."""
        return self.reread(events)

    def reread(self, events: Sequence[Event | None]) -> Reading:
        """Read an earlier second that a late event has completed, and learn nothing."""
        unknown = np.full(len(events), np.nan)
        return Reading(ready_looks(events, self._columns), ready_speaking(events), unknown)

    def rewind(self) -> None:
        """Start the same meeting again with what was learnt, for a second pass."""
