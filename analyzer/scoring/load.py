"""Finds the model that a command should score with."""

from pathlib import Path

import numpy as np

from analyzer.graph.standing import Standing
from analyzer.scoring.base import Model, Suspicion
from analyzer.second import Second
from bridge.messages import Channel, ModelSummary, Roster


class Uncalibrated:
    """Suspicion is DeceptionRank itself."""

    summary = ModelSummary(name="DeceptionRank", calibrated=False)
    channels: frozenset[Channel] = frozenset()

    def start(self, roster: Roster) -> "Uncalibrated":
        return self

    def update(self, second: Second, window: Standing) -> Suspicion:
        return Suspicion(
            window.rank, ["gaze is unknown" if np.isnan(r) else None for r in window.rank]
        )


def load_model(path: Path | None = None) -> Model:
    return Uncalibrated()
