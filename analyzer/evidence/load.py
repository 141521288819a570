"""Finds the model that a command should score with."""

import importlib
from dataclasses import replace
from pathlib import Path

import msgspec

from analyzer.common.paths import MODELS
from analyzer.engine.graph.measures import NetworkMeasures
from analyzer.engine.scoring import Suspicion
from analyzer.engine.second import Second
from analyzer.evidence.fusion import FusedModel
from analyzer.evidence.gaze import model as gaze
from analyzer.evidence.model_file import read_model
from analyzer.evidence.play.model import PlayModel
from bridge.errors import UserError
from bridge.messages import Channel, ModelSummary, Roster

DEFAULT = MODELS / "default.json"


class Uncalibrated:
    """Suspicion is the window's DeceptionRank itself, which only orders people."""

    summary = ModelSummary(name="DeceptionRank", calibrated=False)
    channels: frozenset[Channel] = frozenset()

    def start(self, roster: Roster) -> Uncalibrated:
        return self

    def update(self, second: Second, window: NetworkMeasures) -> Suspicion:
        return Suspicion(window.rank, ["gaze is unknown"] * len(window.rank))


def load_model(path: Path | None = None) -> FusedModel:
    """Return a file made by `train`, or the model called "default" or "deceptionrank".

    A file holds a model of behaviour or of play, and the shipped model of the other joins it.
    """
    named = str(path).casefold() if path and not path.exists() else None
    if path is None or named == "default":
        return FusedModel(gaze.load(read_model(DEFAULT), strict=False))
    if named == "deceptionrank":
        return FusedModel(Uncalibrated())
    from analyzer.evidence.kinds import KINDS

    file, modules = read_model(path), {kind.name: kind.model for kind in KINDS}
    if file.method not in modules:
        raise UserError(f'{path}: the method "{file.method[:40]}" needs a newer meeting-analyzer')
    try:
        model = importlib.import_module(modules[file.method]).load(file)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise UserError(f"{path}: the model is damaged ({error}); train it again") from None
    return replace(load_model(), play=model) if isinstance(model, PlayModel) else FusedModel(model)
