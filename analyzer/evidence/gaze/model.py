"""The gaze model, which is the default: a logistic score over a few ranked cues."""

from dataclasses import dataclass
from typing import Annotated

import msgspec
import numpy as np

from analyzer.common.arrays import Bools, Floats
from analyzer.engine.graph.measures import NetworkMeasures
from analyzer.engine.scoring import Suspicion, base_rate, logit, sigmoid
from analyzer.engine.second import Second
from analyzer.evidence.gaze import cues
from analyzer.evidence.gaze.cues import CUES
from analyzer.evidence.model_file import ModelFile
from bridge.errors import UserError
from bridge.messages import Channel, ModelSummary, Reason, Roster

Z_95 = 1.96
MAX_REASONS = 3
DECIMALS = 3  # of a reason's effect; one that rounds to 0 is left out
SUM_SETTLED = 1e-6
MAX_STEPS = 100

Weight = Annotated[float, msgspec.Meta(ge=-100, le=100)]


class GazeParameters(msgspec.Struct, kw_only=True):
    base_rate: Annotated[float, msgspec.Meta(gt=0, lt=1)]
    base_variance: Annotated[float, msgspec.Meta(ge=0, le=100)]  # of its log odds
    weights: dict[str, Weight]  # log odds for each cue that training kept
    covariance: list[list[float]]  # of those weights, as sampled
    shrink: float  # for the record: the inner folds' factor, which the weights include

    def __post_init__(self) -> None:
        if unknown := self.weights.keys() - CUES.keys():
            raise ValueError(f'this release has no cue "{min(unknown)}"')
        if [len(row) for row in self.covariance] != [len(self.weights)] * len(self.weights):
            raise ValueError("the covariance does not match the weights")


def summing_to(share: float, log_odds: Floats, among: Bools) -> Floats:
    """Shift log odds [..., n] until the mean probability of those `among` them is `share`."""
    target = share * among.sum(axis=-1, keepdims=True)
    for _ in range(MAX_STEPS):
        probability = sigmoid(log_odds) * among
        missing = target - probability.sum(axis=-1, keepdims=True)
        if np.abs(missing).max(initial=0) < SUM_SETTLED:
            break
        slope = (probability * (1 - probability)).sum(axis=-1, keepdims=True)
        log_odds = log_odds + missing / np.maximum(slope, np.abs(missing) + SUM_SETTLED)
    return log_odds


@dataclass(frozen=True)
class GazeModel:
    summary: ModelSummary
    parameters: GazeParameters
    strict: bool = True  # refuse a meeting without gaze, where the default gives null
    channels: frozenset[Channel] = frozenset()

    def start(self, roster: Roster) -> GazeScorer:
        missing = {*roster.lacks, *(["gaze"] if roster.layout == "call" else [])}
        needs = {"gaze", *(CUES[name].needs for name in self.parameters.weights)}
        if self.strict and (lacking := " and ".join(sorted(needs & missing))):
            raise UserError(
                f'the model "{self.summary.name}" needs {lacking}, which meeting '
                f'"{roster.meeting}" lacks; train a model on meetings like this one'
            )
        return GazeScorer(self.parameters, roster)


class GazeScorer:
    """Someone whose gaze is unknown in a second keeps their score: a gap is no evidence."""

    def __init__(self, parameters: GazeParameters, roster: Roster) -> None:
        n, kept = len(roster.participants), list(parameters.weights)
        self._rows = np.array([list(CUES).index(name) for name in kept], dtype=int)
        self._words = [(CUES[name].low, CUES[name].high) for name in kept]
        self._weights = np.array(list(parameters.weights.values()))
        self._covariance = np.reshape(parameters.covariance, (len(kept), len(kept)))
        self._counted = roster.deceivers is not None
        self._base = base_rate(roster, parameters.base_rate)
        self._base_log_odds = float(logit(self._base))
        self._base_variance = 0.0 if self._counted else parameters.base_variance
        self._needs_speech = any(CUES[name].needs == "speech" for name in kept)
        self._unknown = "gaze is unknown" + (" in a call" if roster.layout == "call" else "")
        self._sums = np.zeros((cues.TERMS, n))
        self._pairs = np.zeros((n, n)) if "least_partner" in kept else None
        self._before = np.zeros((n, n + 1))
        self._scores = np.full((3, n), np.nan)  # probability and its interval
        self._reasons: list[list[Reason]] = [[] for _ in range(n)]

    def update(self, second: Second, window: NetworkMeasures) -> Suspicion:
        gaze = cues.strongest(second.looks)
        terms = cues.terms(gaze, self._before, second.speaking)
        self._before = gaze
        self._sums += terms
        if self._pairs is not None:
            self._pairs += gaze[:, :-1]
        n = len(gaze)
        if self._needs_speech and not self._sums[cues.HEARD].any():
            return Suspicion(np.full(n, np.nan), ["the model needs speech"] * n, self._base)
        x = cues.cues(self._sums, self._pairs, second.suspects)[self._rows]
        log_odds = self._base_log_odds + self._weights @ x
        if self._counted:
            among = second.suspects & (self._sums[cues.KNOWN] > 0)
            log_odds = summing_to(self._base, log_odds, among)
        variance = self._base_variance + (x * (self._covariance @ x)).sum(axis=0)
        margin = Z_95 * np.sqrt(np.abs(variance))
        fresh = terms[cues.KNOWN] > 0
        scores = sigmoid(np.array((log_odds, log_odds - margin, log_odds + margin)))
        self._scores = np.where(fresh, scores, self._scores)
        self._explain(x, fresh)
        unscored: list[str | None] = [self._unknown] * n
        return Suspicion(self._scores[0], unscored, self._base, self._scores[1:].T, self._reasons)

    def _explain(self, x: Floats, fresh: Bools) -> None:
        """Say how far each cue [k, n] alone would move suspicion from the base rate."""
        effects = (sigmoid(self._base_log_odds + x.T * self._weights) - self._base).round(DECIMALS)
        strongest = (-np.abs(effects)).argsort(kind="stable")[:, :MAX_REASONS]
        people = zip(effects.tolist(), (x.T > 0).tolist(), strongest.tolist(), strict=True)
        self._reasons = [
            [Reason(self._words[k][high[k]], effect[k]) for k in order if effect[k]] if now else old
            for (effect, high, order), now, old in zip(
                people, fresh.tolist(), self._reasons, strict=True
            )
        ]


def load(file: ModelFile, *, strict: bool = True) -> GazeModel:
    return GazeModel(
        file.summary, msgspec.json.decode(file.parameters, type=GazeParameters), strict
    )
