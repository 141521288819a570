"""Finds the model that a command should score with."""

import importlib
from pathlib import Path

import msgspec

from analyzer.graph.standing import Standing
from analyzer.paths import MODELS
from analyzer.scoring import gaze
from analyzer.scoring.base import Model, Suspicion
from analyzer.scoring.model_file import read_model
from analyzer.second import Second
from bridge.errors import UserError
from bridge.messages import Channel, ModelSummary, Roster

DEFAULT = MODELS / "default.json"
METHODS = {"gaze": "analyzer.scoring.gaze", "liarornot": "analyzer.scoring.liarornot"}


class Uncalibrated:
    """Suspicion is the window's DeceptionRank itself, which only orders people."""

    summary = ModelSummary(name="DeceptionRank", calibrated=False)
    channels: frozenset[Channel] = frozenset()

    def start(self, roster: Roster) -> "Uncalibrated":
        return self

    def update(self, second: Second, window: Standing) -> Suspicion:
        return Suspicion(window.rank, ["gaze is unknown"] * len(window.rank))


def load_model(path: Path | None = None) -> Model:
    """Return a file made by `train`, or the model called "default" or "deceptionrank"."""
    named = str(path).casefold() if path and not path.exists() else None
    if path is None or named == "default":
        return gaze.load(read_model(DEFAULT), strict=False)
    if named == "deceptionrank":
        return Uncalibrated()
    file = read_model(path)
    if file.method not in METHODS:
        raise UserError(f'{path}: the method "{file.method[:40]}" needs a newer meeting-analyzer')
    try:
        model: Model = importlib.import_module(METHODS[file.method]).load(file)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise UserError(f"{path}: the model is damaged ({error}); train it again") from None
    return model
