"""A trained LiarOrNot model, and its scorer for one game."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Struct

from analyzer.common.arrays import Floats
from analyzer.engine.graph.measures import NetworkMeasures
from analyzer.engine.liarrank.histograms import ClipClock
from analyzer.engine.liarrank.ranks import liar_rank
from analyzer.engine.liarrank.signals import SIGNALS, mean_or_nan
from analyzer.engine.scoring import Suspicion
from analyzer.engine.second import Second
from analyzer.evidence.liarornot.clips import (
    Running,
    descriptor_rows,
    descriptors,
    fine_counts,
    signal_rows,
)
from analyzer.evidence.liarornot.experts import SOME, Expert, FisherFeatures, NetworkFeatures
from analyzer.evidence.liarornot.fusion import Estimate, ScoreCalibration, fuse
from analyzer.evidence.liarornot.minutes import RunningMinutes
from analyzer.evidence.model_file import ModelFile
from bridge.errors import UserError
from bridge.messages import Channel, ModelSummary, Reason, Roster, Seat
from bridge.messages.roster import Sampling

NEEDED_WEIGHT = 0.5  # a model is refused when this much of it cannot be supplied
DECIMALS = 4
OTHERS = "how the others scored"  # a reason only where the number of deceivers is given
SOURCES = {
    "face": "faces, from video or OpenFace files",
    "appearance": "appearance, from video",
    "mfcc": "MFCCs, from sound",
    "speech": "speech, from sound, lips or --turns",
    "gaze": 'gaze, which layout "call" leaves unknown',
}


class LiarOrNotParameters(Struct, kw_only=True):
    sampling: Sampling  # as in training, whatever the meeting's own histograms use
    experts: Annotated[list[Expert], SOME]
    weights: Floats  # [expert] above 0, with a sum of 1
    calibration: ScoreCalibration


@dataclass
class LiarOrNotModel:
    parameters: LiarOrNotParameters
    summary: ModelSummary

    @property
    def channels(self) -> frozenset[Channel]:
        parts = (expert.features for expert in self.parameters.experts)
        return frozenset(part.need for part in parts if isinstance(part, FisherFeatures))

    def start(self, roster: Roster) -> LiarOrNotScorer:
        lacks = {*roster.lacks, *["gaze"] * (roster.layout == "call")}
        needs = [expert.features.need for expert in self.parameters.experts]
        if self.parameters.weights @ [need in lacks for need in needs] >= NEEDED_WEIGHT:
            missing = " and ".join(SOURCES[need] for need in sorted(lacks.intersection(needs)))
            raise UserError(
                f'meeting "{roster.meeting}": the model needs {missing}; '
                "train a model on recordings like this one"
            )
        return LiarOrNotScorer(self.parameters, roster)


class LiarOrNotScorer:
    def __init__(self, parameters: LiarOrNotParameters, roster: Roster) -> None:
        n = len(roster.participants)
        self._parameters, self._roster = parameters, roster
        self._clock = ClipClock(parameters.sampling)
        self._present_s = np.zeros(n)
        self._histograms = Running(partial(fine_counts, n=n), len(SIGNALS))
        self._minutes: RunningMinutes | None = None
        self._fishers: list[tuple[FisherFeatures, Running]] = []
        self._sources: list[Running | RunningMinutes] = []  # one for each expert
        for features in (expert.features for expert in parameters.experts):
            if isinstance(features, FisherFeatures):
                running = Running(partial(features.statistic, n=n), features.width)
                self._fishers.append((features, running))
                self._sources.append(running)
            elif isinstance(features, NetworkFeatures):
                self._minutes = self._minutes or RunningMinutes(n)
                self._sources.append(self._minutes)
            else:
                self._sources.append(self._histograms)

    def update(self, second: Second, window: NetworkMeasures) -> Suspicion:
        self._add(second)
        experts, weights = self._parameters.experts, self._parameters.weights
        values = self.features()
        scores = np.column_stack([e.score(v) for e, v in zip(experts, values, strict=True)])
        fused = fuse(scores, weights)
        calibration = self._parameters.calibration
        estimate = calibration.estimate(fused, self._present_s, second.suspects, self._roster)
        names = [expert.channel for expert in experts]
        why = f"not yet measured: {', '.join(names)}"
        pulls = np.nan_to_num(scores - calibration.usual) * weights
        positions = np.column_stack(
            [liar_rank(v, e.bank).mean(axis=(1, 2)) for e, v in zip(experts, values, strict=True)]
        )
        return Suspicion(
            probability=estimate.probability,
            unscored=[why if score != score else None for score in fused.tolist()],
            base_rate=estimate.base_rate,
            interval=estimate.interval,
            reasons=_reasons(names, pulls, estimate),
            reference_rank=[
                {name: rank for name, rank in zip(names, row, strict=True) if rank == rank} or None
                for row in positions.round(DECIMALS).tolist()
            ],
        )

    def features(self) -> list[Floats]:
        """Return each expert's features [n, feature] as they stand."""
        pairs = zip(self._parameters.experts, self._sources, strict=True)
        return [expert.features.read(source.total) for expert, source in pairs]

    def _add(self, second: Second) -> None:
        self._present_s += second.present
        if self._minutes:
            self._minutes.add(second)
        if (clip := self._clock.tick(second.index)) is None:
            return
        if self._histograms in self._sources:
            self._histograms.add(signal_rows(second, clip))
        for features, running in self._fishers:
            found = descriptors(second, self._roster, features.need)
            running.add(descriptor_rows(found, features.width, clip))


def _reasons(names: list[str], pulls: Floats, estimate: Estimate) -> list[list[Reason]]:
    """Share each move from the base rate among the channels, by their pulls [n, channel]."""
    scale = mean_or_nan(np.abs(estimate.own - estimate.base_rate), np.abs(pulls.sum(axis=1)))
    own = pulls * scale[:, None]
    effects = np.column_stack((own, estimate.probability - estimate.own)).round(DECIMALS)
    named = (zip([*names, OTHERS], row, strict=True) for row in np.nan_to_num(effects).tolist())
    return [
        [Reason(*pair) for pair in sorted(pairs, key=lambda pair: -abs(pair[1])) if pair[1]]
        for pairs in named
    ]


def load(file: ModelFile) -> LiarOrNotModel:
    """Raises msgspec.DecodeError if the parameters are damaged."""
    parameters = msgspec.json.decode(
        file.parameters, type=LiarOrNotParameters, dec_hook=lambda _, lists: np.array(lists, float)
    )
    try:
        _rehearse(parameters)
    except (ValueError, IndexError, ArithmeticError) as error:
        raise msgspec.ValidationError(f"its arrays do not fit together: {error}") from None
    return LiarOrNotModel(parameters, file.summary)


def _rehearse(parameters: LiarOrNotParameters) -> None:
    """Score once, so that a damaged file fails now and not in the middle of a meeting."""
    scorer = LiarOrNotScorer(parameters, Roster(meeting="rehearsal", participants=[Seat(id="P1")]))
    pairs = zip(parameters.experts, scorer.features(), strict=True)
    scores = []
    for expert, values in pairs:
        liar_rank(values, expert.bank)
        scores.append(expert.score(np.zeros_like(values)))
    if not np.isfinite(fuse(np.column_stack(scores), parameters.weights).item()):
        raise ValueError("they give no score")
