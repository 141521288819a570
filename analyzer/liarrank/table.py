"""Each person's running histograms, and their rank at the table."""

from typing import NamedTuple

from analyzer.second import Bools, Second
from bridge.messages import Roster


class Summary(NamedTuple):
    histograms: dict[str, list[int]]
    ranks: dict[str, int] | None


class TableHistograms:
    def __init__(self, roster: Roster) -> None:
        self._n = len(roster.participants)

    def add(self, second: Second) -> None:
        """Count a scored second."""

    def amend(self, second: Second, seat: int) -> None:
        """Count the late event of one seat in a second that was already added."""

    def reseat(self, origins: list[int | None]) -> None:
        """Follow a new roster; `origins` gives each seat's old index, or None for a newcomer."""
        self._n = len(origins)

    def summaries(self, suspects: Bools) -> list[Summary]:
        return [Summary({}, None)] * self._n
