"""The evidence of one game."""

from analyzer.engine.assembler import Amendment
from analyzer.engine.graph.measures import NetworkMeasures, network_measures
from analyzer.engine.graph.tally import Tally
from analyzer.engine.liarrank.table import TableHistograms
from analyzer.engine.scoring import Model, Suspicion
from analyzer.engine.second import Second
from bridge.messages import Roster


class GameEvidence:
    def __init__(self, roster: Roster, model: Model) -> None:
        n = len(roster.participants)
        self.window = Tally(n, roster.window_s)
        self.totals = Tally(n)
        self.histograms = TableHistograms(roster)
        self.suspicion: Suspicion | None = None
        self._model = model
        self._scorer = model.start(roster)

    def add(self, second: Second) -> NetworkMeasures:
        """Count a second if it is scored, and return the window's measures. Marks count in any."""
        if second.scored:
            self.window.add(second)
            self.totals.add(second)
            self.histograms.add(second)
        window = network_measures(self.window, second.suspects)
        self.suspicion = self._scorer.update(second, window)
        return window

    def amend(self, amendment: Amendment) -> None:
        old, new, seat = amendment
        self.window.amend(old, new)
        self.totals.amend(old, new)
        self.histograms.amend(old, new, seat)

    def reseat(self, roster: Roster, origins: list[int | None]) -> None:
        """Keep the measurements of those who stay. Behaviour is scored afresh; play stays."""
        for part in (self.window, self.totals, self.histograms):
            part.reseat(origins)
        self._scorer, self.suspicion = self._model.start(roster), None
