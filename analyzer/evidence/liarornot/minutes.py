"""The sixth channel: DeceptionRank and its four features, averaged over a game's minutes."""

import numpy as np

from analyzer.common.arrays import Bools, Floats
from analyzer.engine.graph.measures import FEATURES, network_measures
from analyzer.engine.graph.tally import Tally
from analyzer.engine.second import Second

INPUTS = ("deception_rank", *FEATURES)
MINUTE_S = 60  # the paper's window, whatever the meeting shows on its dashboard


def minute_sums(tally: Tally, suspects: Bools) -> Floats:
    """Return [2, n, INPUTS]: a minute's values times its seconds, and the seconds they are known.

    The rank is scaled so that an even share is 1 at any table.
    """
    minute = network_measures(tally, suspects)
    values = np.column_stack((minute.rank * np.isfinite(minute.rank).sum(), minute.features))
    return np.array((np.nan_to_num(values) * tally.seconds, np.isfinite(values) * tally.seconds))


class RunningMinutes:
    def __init__(self, n: int) -> None:
        self.total = self._closed = np.zeros((2, n, len(INPUTS)))
        self._tally = Tally(n)

    def add(self, second: Second) -> None:
        if self._tally.seconds == MINUTE_S:
            self._closed, self._tally = self.total, Tally(len(second.ids))
        self._tally.add(second)
        self.total = self._closed + minute_sums(self._tally, second.suspects)
