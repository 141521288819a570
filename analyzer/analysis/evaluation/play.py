"""Judges play alone, and play joined with behaviour, as the live scorer joins them."""

import numpy as np

from analyzer.analysis.dataset.games import LabelledGame
from analyzer.analysis.evaluation.protocol import Experiment
from analyzer.common.arrays import Floats
from analyzer.evidence.fusion import play_probabilities
from analyzer.evidence.play.model import PlayModel

PLAY = "play"
BOTH = "play and behaviour"


def add_play(experiment: Experiment, model: PlayModel, behaviour: str | None = None) -> None:
    """`behaviour` names a method whose scores the experiment already has."""
    games = experiment.games
    if not any(game.play for game in games):
        return
    experiment.add_whole(PLAY, [_scores(game, model) for game in games], calibrated=True)
    if behaviour and (behaved := experiment.probabilities(behaviour)):
        joined = [_scores(game, model, *own) for game, own in zip(games, behaved, strict=True)]
        experiment.add_whole(BOTH, joined, calibrated=True)
        change, (low, high) = experiment.brier_change(PLAY, BOTH)
        verdict = (
            "helps" if high < 0 else "does harm" if low > 0 else "is not shown to add anything"
        )
        experiment.notes.append(
            f"Behaviour ({behaviour}) {verdict}: it changes play's Brier score by {change:+.4f} "
            f"({low:+.4f} to {high:+.4f}), where lower is better."
        )


def _scores(
    game: LabelledGame, model: PlayModel, behaviour: Floats | None = None, base: float | None = None
) -> Floats:
    if not game.play:
        return np.full(len(game.deceiver), np.nan)
    return play_probabilities(game.roster, game.play, behaviour, base, model)
