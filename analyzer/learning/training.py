"""What `train` and `evaluate` do with labelled games."""

import logging
from collections.abc import Collection, Sequence
from functools import partial
from importlib.metadata import version
from typing import Any

import msgspec
import numpy as np

from analyzer.engine import game as engine
from analyzer.learning import networks, paper, splits
from analyzer.learning.dataset import Dataset
from analyzer.learning.games import Game, Ints, load_games
from analyzer.learning.gaze import Gaze
from analyzer.learning.method import Method, Sample
from analyzer.learning.protocol import WINDOWS_S, Evaluation, Experiment
from analyzer.scoring.base import Model
from analyzer.scoring.model_file import FORMAT, ModelFile
from analyzer.second import Floats
from bridge.errors import UserError
from bridge.messages import Channel, ModelSummary

log = logging.getLogger(__name__)

SPEECH_GUESSED = (
    "Where a game has no speech, the paper's methods guess that whoever most of the others watch "
    "is speaking."
)
UNSEEN_ONLY = "A ready model's figures mean something only if it was not trained on these games."


def labelled_games(
    dataset: Dataset, channels: Collection[Channel] = (), jobs: int | None = None
) -> list[Game]:
    """Return the labelled games, which must hold both roles between them."""
    games = load_games(dataset, channels=channels, jobs=jobs)
    if not games:
        cure = "add labels.csv with the columns game, participant and deceiver"
        if dataset.labels_file:
            cure = f"{dataset.labels_file} gives no role in any game that could be read"
        raise UserError(f"{dataset.path}: no labelled games; {cure}")
    if not {0, 1} <= set(np.hstack([game.deceiver for game in games])):
        raise UserError(f"{dataset.path}: everyone has the same role; label both roles")
    return games


def choose_method(name: str, games: Sequence[Game], channels: Collection[Channel]) -> Method[Any]:
    """For "auto", take gaze where most games have it and no identifying channel is asked for."""
    if name == "auto":
        gazing = np.mean([networks.has_gaze(game) for game in games]) >= 0.5
        name = "gaze" if gazing and not channels else "liarornot"
        log.info(f"method: {name}" + ("" if gazing else ", since gaze is unknown in most games"))
    if name == "gaze":
        return Gaze()
    from analyzer.learning.liarornot.method import LiarOrNot

    return LiarOrNot(frozenset(channels))


def add_method(experiment: Experiment, method: Method[Any]) -> None:
    measured = experiment.measure(method.measure, f"Games measured for {method.name}")
    experiment.cross_validate(method.fit, measured, quick=isinstance(method, Gaze))


def add_paper(experiment: Experiment) -> None:
    measured = experiment.measure(paper.measure, "Games measured for DeceptionRank")
    for name in paper.RANKS:
        experiment.add(name, [paper.ranks(values)[name] for values in measured])
    inputs = [paper.classifier_inputs(values) for values in measured]
    experiment.cross_validate(partial(paper.Discriminant.fit, paper.CLASSIFIER), inputs, quick=True)
    if not all(map(networks.has_speech, experiment.games)):
        experiment.notes.append(SPEECH_GUESSED)


def evaluate(
    games: Sequence[Game],
    method: Method[Any],
    windows_s: Sequence[int] = WINDOWS_S,
    *,
    shuffle_roles: bool = False,
) -> Evaluation:
    """Cross-validate a method; beside the gaze model go the paper's predictors."""
    experiment = Experiment(games, windows_s, shuffle_roles=shuffle_roles)
    add_method(experiment, method)
    if isinstance(method, Gaze):
        add_paper(experiment)
    return experiment.evaluation()


def evaluate_model(
    games: Sequence[Game], model: Model, windows_s: Sequence[int], *, shuffle_roles: bool = False
) -> Evaluation:
    """Judge a ready model, with no training, by running it as the service does."""
    experiment = Experiment(games, windows_s, shuffle_roles=shuffle_roles)
    scores = experiment.measure(partial(live_scores, model), "Games scored")
    experiment.add(model.summary.name, scores, calibrated=model.summary.calibrated)
    experiment.notes.append(UNSEEN_ONLY)
    return experiment.evaluation()


def live_scores(model: Model, game: Game, spans: Ints) -> Floats:
    """Return [w, n]: each player's last suspicion in each span, from a fresh start."""
    scores = np.full((len(spans), len(game.deceiver)), np.nan)
    running: dict[int, engine.Game] = {}
    for t, second in enumerate(game.seconds()):
        for span in np.flatnonzero(spans[:, 0] == t).tolist():
            running[span] = engine.Game(game.roster, model)
        for span, live in list(running.items()):
            live.add(second)
            assert live.suspicion
            scores[span, second.suspects] = live.suspicion.probability[second.suspects]
            if t + 1 == spans[span, 1]:
                del running[span]
    return scores


def train(games: Sequence[Game], method: Method[Any], name: str) -> ModelFile:
    """Fit on all games. The model's summary says how the same procedure did on unseen ones."""
    summary = ModelSummary(name=name, calibrated=True)
    if len(games) >= splits.MIN_GROUPS:
        experiment = Experiment(games, windows_s=())
        measured = experiment.measure(method.measure, "Games measured")
        experiment.cross_validate(method.fit, measured, quick=isinstance(method, Gaze))
        evaluation, games = experiment.evaluation(), experiment.games
        for result in evaluation.results:
            if result.method == method.name:
                summary.auroc = round(result.auroc, 3)
                summary.ci95 = (round(result.ci95[0], 3), round(result.ci95[1], 3))
        for note in evaluation.notes:
            log.warning(note)
    else:
        measured = [method.measure(game, splits.spans(len(game.index), ())) for game in games]
    samples = [
        Sample(game, splits.spans(len(game.index), ()), values, game.deceiver, int(group))
        for game, values, group in zip(games, measured, splits.groups(games), strict=True)
    ]
    return ModelFile(
        format=FORMAT,
        software=version("meeting-analyzer"),
        method=method.name,
        summary=summary,
        games=len(games),
        parameters=msgspec.Raw(msgspec.json.encode(method.fit(samples).parameters())),
    )
