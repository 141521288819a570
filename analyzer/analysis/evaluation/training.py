"""What `train` and `evaluate` do with labelled games."""

import logging
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from importlib.metadata import version
from typing import Any

import msgspec
import numpy as np

from analyzer.analysis.dataset.folder import Dataset
from analyzer.analysis.dataset.games import LabelledGame, load_games
from analyzer.analysis.evaluation import splits
from analyzer.analysis.evaluation.play import add_play
from analyzer.analysis.evaluation.protocol import WINDOWS_S, Evaluation, Experiment
from analyzer.common.arrays import Floats, Ints
from analyzer.engine import evidence as engine
from analyzer.engine.scoring import Model
from analyzer.evidence.fusion import FusedModel
from analyzer.evidence.gaze import paper
from analyzer.evidence.gaze.fitting import GazeMethod
from analyzer.evidence.method import Method, Sample
from analyzer.evidence.model_file import FORMAT, ModelFile
from analyzer.evidence.play.method import PlayMethod
from analyzer.evidence.play.model import PlayModel
from bridge.errors import UserError
from bridge.messages import Channel, ModelSummary

log = logging.getLogger(__name__)

SPEECH_GUESSED = (
    "Where a game has no speech, the paper's methods guess that whoever most of the others watch "
    "is speaking."
)
UNSEEN_ONLY = "A ready model's figures mean something only if it was not trained on these games."


def labelled_games(
    dataset: Dataset,
    channels: Collection[Channel] = (),
    jobs: int | None = None,
    game: str | None = None,
) -> list[LabelledGame]:
    """Return the labelled games, which must hold both roles between them."""
    games = load_games(dataset, channels=channels, settings={"game": game}, jobs=jobs)
    if not games:
        cure = "add labels.csv with the columns game, participant and deceiver"
        if dataset.labels_file:
            cure = f"{dataset.labels_file} gives no role in any game that could be read"
        raise UserError(f"{dataset.path}: no labelled games; {cure}")
    if not {0, 1} <= set(np.hstack([game.deceiver for game in games])):
        raise UserError(f"{dataset.path}: everyone has the same role; label both roles")
    if len(examples := {game.tracker: game.name for game in games if game.tracker}) > 1:
        listed = " and ".join(f'{tracker} ("{name}")' for tracker, name in examples.items())
        raise UserError(
            f"{dataset.path}: its faces were measured by {listed}, whose scales differ; "
            "keep each tracker's games in a folder of their own"
        )
    return games


def choose_method(
    name: str, games: Sequence[LabelledGame], channels: Collection[Channel]
) -> Method[Any]:
    """For "auto", take the simplest method that most of the games can feed."""

    def most(flags: Iterable[object]) -> bool:
        return 2 * sum(map(bool, flags)) >= len(games)

    if name == "auto":
        if any(game.play for game in games) and not most(game.has_behaviour for game in games):
            name, why = "play", ", since most games have no gaze, speech or faces"
        elif most(game.has_gaze for game in games):
            name, why = "liarornot" if channels else "gaze", ""
        else:
            name, why = "liarornot", ", since gaze is unknown in most games"
        log.info(f"method: {name}{why}")
    if name == "play":
        if not any(game.play for game in games):
            raise UserError(
                "no labelled game has play; mark its teams and missions, and set `game` in its "
                "meeting file or with --game"
            )
        return PlayMethod()
    if name == "gaze":
        return GazeMethod()
    from analyzer.evidence.liarornot.fitting.method import LiarOrNot

    return LiarOrNot(frozenset(channels))


def add_method(experiment: Experiment, method: Method[Any]) -> None:
    measured = experiment.measure(method.measure, f"Games measured for {method.name}")
    experiment.cross_validate(method.fit, measured, quick=isinstance(method, GazeMethod))


def add_paper(experiment: Experiment) -> None:
    measured = experiment.measure(paper.measure, "Games measured for DeceptionRank")
    for name in paper.RANKS:
        experiment.add(name, [paper.ranks(values)[name] for values in measured])
    inputs = [paper.classifier_inputs(values) for values in measured]
    experiment.cross_validate(partial(paper.Discriminant.fit, paper.CLASSIFIER), inputs, quick=True)
    if not all(game.has_speech for game in experiment.games):
        experiment.notes.append(SPEECH_GUESSED)


def evaluate(
    games: Sequence[LabelledGame],
    method: Method[Any],
    windows_s: Sequence[int] = WINDOWS_S,
    *,
    shuffle_roles: bool = False,
) -> Evaluation:
    """Cross-validate a method; beside it go play, and for the gaze model the paper's predictors."""
    windows_s = () if isinstance(method, PlayMethod) else windows_s
    experiment = Experiment(games, windows_s, shuffle_roles=shuffle_roles)
    add_method(experiment, method)
    if not isinstance(method, PlayMethod):
        add_play(experiment, PlayModel(), method.name)
    if isinstance(method, GazeMethod):
        add_paper(experiment)
    return experiment.evaluation()


def evaluate_model(
    games: Sequence[LabelledGame],
    model: FusedModel,
    windows_s: Sequence[int],
    *,
    shuffle_roles: bool = False,
) -> Evaluation:
    """Judge a ready model, with no training, by running it as the service does."""
    experiment = Experiment(games, windows_s, shuffle_roles=shuffle_roles)
    name = model.summary.name if any(game.has_behaviour for game in games) else None
    if name:
        scores = experiment.measure(partial(live_scores, model.behaviour), "Games scored")
        experiment.add(name, scores, calibrated=model.summary.calibrated)
    add_play(experiment, model.play, name)
    experiment.notes.append(UNSEEN_ONLY)
    return experiment.evaluation()


def live_scores(model: Model, game: LabelledGame, spans: Ints) -> Floats:
    """Return [w, n]: each player's last suspicion in each span, from a fresh start."""
    scores = np.full((len(spans), len(game.deceiver)), np.nan)
    running: dict[int, engine.GameEvidence] = {}
    for t, second in enumerate(game.seconds()):
        for span in np.flatnonzero(spans[:, 0] == t).tolist():
            running[span] = engine.GameEvidence(game.roster, model)
        for span, live in list(running.items()):
            live.add(second)
            assert live.suspicion
            scores[span, second.suspects] = live.suspicion.probability[second.suspects]
            if t + 1 == spans[span, 1]:
                del running[span]
    return scores


def train(games: Sequence[LabelledGame], method: Method[Any], name: str) -> ModelFile:
    """Fit on all games. The model's summary says how the same procedure did on unseen ones."""
    summary = ModelSummary(name=name, calibrated=True)
    if len(games) >= splits.MIN_GROUPS:
        experiment = Experiment(games, windows_s=())
        measured = experiment.measure(method.measure, "Games measured")
        experiment.cross_validate(method.fit, measured, quick=isinstance(method, GazeMethod))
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
