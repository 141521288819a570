"""The evidence of one game."""

from analyzer.engine.assembler import Amendment
from analyzer.graph.standing import Standing, standing
from analyzer.graph.tally import Tally
from analyzer.liarrank.table import TableHistograms
from analyzer.scoring.base import Model, Suspicion
from analyzer.second import Second
from bridge.messages import Roster


class Game:
    def __init__(self, roster: Roster, model: Model) -> None:
        n = len(roster.participants)
        self.window = Tally(n, roster.window_s)
        self.totals = Tally(n)
        self.histograms = TableHistograms(roster)
        self.suspicion: Suspicion | None = None  # as of the last scored second
        self._model = model
        self._scorer = model.start(roster)

    def add(self, second: Second) -> Standing:
        """Count a second if it is scored, and return the window's standing."""
        if not second.scored:
            return standing(self.window, second.suspects)
        self.window.add(second)
        self.totals.add(second)
        self.histograms.add(second)
        window = standing(self.window, second.suspects)
        self.suspicion = self._scorer.update(second, window)
        return window

    def amend(self, amendment: Amendment) -> None:
        old, new, seat = amendment
        self.window.amend(old, new)
        self.totals.amend(old, new)
        self.histograms.amend(old, new, seat)

    def reseat(self, roster: Roster, origins: list[int | None]) -> None:
        """Keep the measurements of those who stay. Suspicion starts again for the new table."""
        for part in (self.window, self.totals, self.histograms):
            part.reseat(origins)
        self._scorer, self.suspicion = self._model.start(roster), None
