"""LiarOrNot behind `train` and `evaluate`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import msgspec
import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from analyzer.common.arrays import Floats, Ints
from analyzer.engine.scoring import base_rate, logit, sigmoid
from analyzer.engine.timeline import Timeline
from analyzer.evidence.liarornot.experts import Expert
from analyzer.evidence.liarornot.fitting import fusion
from analyzer.evidence.liarornot.fitting.channels import channel_views
from analyzer.evidence.liarornot.fitting.classifiers import CLASSIFIERS
from analyzer.evidence.liarornot.fitting.experts import Players, Selected, left_out_scores, select
from analyzer.evidence.liarornot.fitting.measure import WHOLE, Measured, measure
from analyzer.evidence.liarornot.fusion import ScoreCalibration, fuse
from analyzer.evidence.liarornot.model import LiarOrNotParameters
from analyzer.evidence.method import Sample
from bridge.errors import UserError
from bridge.messages import Channel
from bridge.messages.roster import Sampling

NAME = "liarornot"
INNER_FOLDS = 4
SURE = 1e-6  # a unanimous vote still has finite log odds
PLAIN, RANKED, EITHER = slice(len(CLASSIFIERS)), slice(len(CLASSIFIERS), None), slice(None)

Samples = Sequence[Sample[Measured]]
Recipe = dict[tuple[int, int], float]  # the weight of each channel's chosen candidate


@dataclass
class LiarOrNot:
    channels: frozenset[Channel] = frozenset()
    name: str = NAME

    def measure(self, game: Timeline, spans: Ints) -> Measured:
        return measure(game, spans, self.channels, game.roster.sampling)

    def fit(self, samples: Samples) -> Ensemble:
        samplings = {sample.measured.sampling for sample in samples}
        if len(samplings) > 1:
            raise UserError('the games differ in "sampling"; give all their meeting files the same')
        players, labelled = _players(samples)
        folds = _folds(players)
        views = channel_views([sample.measured for sample in samples], labelled)
        everyone = np.ones(len(folds), bool)
        chosen = list(filter(None, (select(*named, players, everyone) for named in views.items())))
        if not chosen:
            raise UserError(
                "too few of the labelled players have a face, speech or gaze to learn from; "
                "check the recordings with `analyze`"
            )
        scores = np.stack(
            [left_out_scores(one.channel, views[one.channel], players, folds) for one in chosen], 1
        )
        calibration = fusion.calibrate(
            fusion.left_out_fusion(scores, players.deceiver, folds),
            players.deceiver,
            players.groups,
            np.concatenate([sample.measured.present_s[WHOLE] for sample in samples])[labelled],
        )
        return Ensemble(samplings.pop(), chosen, scores, players.deceiver, calibration)


@dataclass
class Ensemble:
    sampling: Sampling
    channels: list[Selected]
    left_out: Floats  # [training player, channel, candidate]
    deceiver: Floats  # [training player]
    calibration: ScoreCalibration

    def parameters(self) -> object:
        return msgspec.to_builtins(self.model, enc_hook=np.ndarray.tolist)

    @cached_property
    def model(self) -> LiarOrNotParameters:
        recipe = self._recipe(range(len(self.channels)), EITHER)
        return LiarOrNotParameters(
            sampling=self.sampling,
            experts=[self.channels[channel].expert(candidate) for channel, candidate in recipe],
            weights=np.array([*recipe.values()]),
            calibration=self.calibration,
        )

    def predict(self, samples: Samples) -> dict[str, list[Floats]]:
        """Return suspicion for every span, and the paper's tables for whole games."""
        results = {NAME: [self._suspicion(sample) for sample in samples]}
        recipes = self._tables()
        used = {part for recipe in recipes.values() for part in recipe}
        experts = {(c, candidate): self.channels[c].expert(candidate) for c, candidate in used}
        for sample in samples:
            # `evaluate` measures from the base rate, so that is where even odds must land.
            base = logit(base_rate(sample.game.roster, self.calibration.base_rate))
            scores = {part: _scores(one, sample.measured, [WHOLE]) for part, one in experts.items()}
            for name, recipe in recipes.items():
                parts = np.column_stack([scores[part] for part in recipe])
                table = np.full(sample.measured.present_s.shape, np.nan)
                fused = fuse(parts, np.array([*recipe.values()])).clip(SURE, 1 - SURE)
                table[WHOLE] = sigmoid(base + logit(fused))
                results.setdefault(name, []).append(table)
        return results

    def _suspicion(self, sample: Sample[Measured]) -> Floats:
        model, present_s = self.model, sample.measured.present_s
        spans = range(len(present_s))
        scores = np.column_stack([_scores(one, sample.measured, spans) for one in model.experts])
        fused = fuse(scores, model.weights).reshape(present_s.shape)
        suspects = sample.game.suspects[sample.spans[:, 1] - 1]
        return self.calibration.estimate(fused, present_s, suspects, sample.game.roster).probability

    def _tables(self) -> dict[str, Recipe]:
        every = range(len(self.channels))
        recipes = {f"{NAME}: fused, uncalibrated": self._recipe(every, EITHER)}
        sets = {"fused": [*every]} | {one.channel: [c] for c, one in enumerate(self.channels)}
        for name, channels in sets.items():
            recipes[f"{NAME}: {name}, plain"] = self._recipe(channels, PLAIN)
            recipes[f"{NAME}: {name}, LiarRank"] = self._recipe(channels, RANKED)
        for channel, one in enumerate(self.channels):
            if rest := [other for other in every if other != channel]:
                recipes[f"{NAME}: without {one.channel}"] = self._recipe(rest, EITHER)
        return recipes

    def _recipe(self, channels: Sequence[int], allowed: slice) -> Recipe:
        scores = self.left_out[:, channels, allowed]
        candidates = fusion.best_candidates(scores, self.deceiver)
        weights = fusion.best_weights(fusion.picked(scores, candidates), self.deceiver)
        parts = zip(channels, (candidates + (allowed.start or 0)).tolist(), strict=True)
        return {part: weight for part, weight in zip(parts, weights, strict=True) if weight}


def _scores(expert: Expert, game: Measured, spans: Sequence[int]) -> Floats:
    return expert.score(np.concatenate([game.values(expert.features, span) for span in spans]))


def _players(samples: Samples) -> tuple[Players, np.ndarray]:
    """Return the labelled players, and which of all the games' seats they are.

    A lone speaker has no table, so the lone speakers of one group form a reference game.
    """
    sizes = [len(sample.deceiver) for sample in samples]
    tables = [i if sizes[i] > 1 else -1 - sample.group for i, sample in enumerate(samples)]
    deceiver = np.concatenate([sample.deceiver for sample in samples])
    labelled = np.isfinite(deceiver)
    groups = np.repeat([sample.group for sample in samples], sizes)
    return Players(
        deceiver[labelled], groups[labelled], np.repeat(tables, sizes)[labelled]
    ), labelled


def _folds(players: Players) -> Ints:
    groups = min(len(np.unique(players.groups[players.deceiver == role])) for role in (0, 1))
    if groups < 2:
        raise UserError(
            "LiarOrNot needs each role in two training games with no person in common, "
            "besides the games held out to test it; label more games"
        )
    folds = np.empty(len(players.groups), np.int64)
    splitter = StratifiedGroupKFold(min(groups, INNER_FOLDS))
    for fold, (_, held) in enumerate(splitter.split(folds, players.deceiver, players.groups)):
        folds[held] = fold
    return folds
