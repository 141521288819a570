"""Trains the gaze model. Which cues count, and how far to trust them, is chosen inside the fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from analyzer.common.arrays import Bools, Floats, Ints
from analyzer.engine.scoring import logit, sigmoid
from analyzer.engine.timeline import Timeline
from analyzer.evidence import linear
from analyzer.evidence.gaze import cues
from analyzer.evidence.gaze.model import GazeParameters, summing_to
from analyzer.evidence.method import UNREFITTED_SPREAD, Sample, starting_rates
from bridge.errors import UserError
from bridge.messages import Channel

INNER_FOLDS = 40  # up to this many groups are left out one at a time, so no lucky split decides
LEAST_SHRINK = 0.1  # keeps an order among people when the inner folds find nothing
MOST_SHRINK = 3.0  # the ridge halves a lone cue's weight, so a real effect needs more than 1
DECIMALS = 8
CHUNK_S = 600  # of seconds summed at once, which bounds memory at a large table


class Tables(NamedTuple):
    """The table's cues at each moment at which someone's score for a span was last set."""

    x: Floats  # [u, n, k]
    among: Bools  # [u, n] who was ranked
    moment: Ints  # [w, n] index into u, or -1 for someone who was never measured

    def pick(self, values: Floats) -> Floats:
        """Turn values [..., u, n] into [..., w, n]."""
        seats = np.arange(self.moment.shape[1])
        return np.where(self.moment < 0, np.nan, values[..., self.moment, seats])

    @property
    def whole(self) -> Floats:
        """Return [1, n, k]: everyone's cues over the whole game."""
        return self.pick(self.x.transpose(2, 0, 1))[:, -1:].transpose(1, 2, 0)


@dataclass(frozen=True)
class GazeMethod:
    """The method. Roles may have a leading axis of labellings, and then predictions have too."""

    name: str = "gaze"
    channels: frozenset[Channel] = frozenset()

    def measure(self, game: Timeline, spans: Ints) -> Tables:
        gaze = cues.strongest(game.looks)
        seconds = np.arange(1, len(gaze) + 1)[:, None]
        last = np.maximum.accumulate(seconds * (gaze.any(axis=2) & game.suspects))
        x: list[Floats] = []
        among, moment = [], np.full((len(spans), gaze.shape[1]), -1)
        for row, (start, end) in enumerate(spans.tolist()):
            sums, pairs, done = np.zeros((cues.TERMS, moment.shape[1])), 0 * gaze[0, :, :-1], start
            for stop in sorted({max(stop, start + 1) for stop in last[end - 1].tolist()}):
                for first in range(done, stop, CHUNK_S):
                    now = np.arange(first, min(first + CHUNK_S, stop))
                    before = gaze[now - 1] * (now > start)[:, None, None]
                    sums += cues.terms(gaze[now], before, game.speaking[now]).sum(axis=1)
                    pairs += gaze[now, :, :-1].sum(axis=0)
                moment[row, last[end - 1] == stop], done = len(x), stop
                x.append(cues.cues(sums, pairs, game.suspects[stop - 1]).T)
                among.append(game.suspects[stop - 1] & (sums[cues.KNOWN] > 0))
        return Tables(np.array(x), np.array(among), moment)

    def fit(self, samples: Sequence[Sample[Tables]]) -> FittedGaze:
        parts = [linear.moments(s.measured.whole, np.atleast_2d(s.deceiver)) for s in samples]
        sums = linear.total(parts)
        if not sums.rows:
            raise UserError("no labelled player's gaze is known; try --method liarornot")
        _, groups = np.unique([sample.group for sample in samples], return_inverse=True)
        shrink = _shrink(parts, groups % INNER_FOLDS)
        weights = linear.as_log_odds(shrink[:, None] * linear.elastic_net(sums), sums.xx, sums)
        return FittedGaze(self.name, weights, shrink, sums)


def _shrink(parts: list[linear.Moments], folds: Ints) -> Floats:
    """Return [p]: the slope of left-out roles on their predictions, less one standard error."""
    sums = linear.total(parts)
    agreement, spread = np.zeros((2, len(sums.y)))
    for fold in np.unique(folds):
        held = linear.total([part for part, f in zip(parts, folds, strict=True) if f == fold])
        rest = linear.Moments(*(every - own for every, own in zip(sums, held, strict=True)))
        if held.rows and rest.rows:
            weights = linear.elastic_net(rest)
            agreement += (weights * held.covariance).sum(axis=1)
            spread += ((weights @ held.xx) * weights).sum(axis=1)
    error = UNREFITTED_SPREAD * np.sqrt(sums.variance * spread)
    slope = (agreement - error) / np.maximum(spread, linear.TINY)
    return np.clip(slope, LEAST_SHRINK, MOST_SHRINK)


@dataclass(frozen=True)
class FittedGaze:
    name: str
    weights: Floats  # [p, k] on log odds
    shrink: Floats  # [p]
    sums: linear.Moments

    def predict(self, samples: Sequence[Sample[Tables]]) -> dict[str, list[Floats]]:
        return {self.name: [self._predict(sample) for sample in samples]}

    def _predict(self, sample: Sample[Tables]) -> Floats:
        tables, start = sample.measured, starting_rates(sample.game, self.sums.rate)
        log_odds = np.moveaxis(logit(start) + tables.x @ self.weights.T, 2, 0)
        if sample.game.roster.deceivers:
            log_odds = summing_to(start[0], log_odds, tables.among)
        return tables.pick(sigmoid(log_odds)).reshape(
            *sample.deceiver.shape[:-1], *tables.moment.shape
        )

    def parameters(self) -> GazeParameters:
        kept = np.flatnonzero(self.weights[0])
        information = self.sums.variance[0] * self.sums.xx[np.ix_(kept, kept)]
        return GazeParameters(
            base_rate=round(float(self.sums.rate[0]), DECIMALS),
            base_variance=round(float(1 / (self.sums.rows * self.sums.variance[0])), DECIMALS),
            weights={list(cues.CUES)[k]: round(float(self.weights[0, k]), DECIMALS) for k in kept},
            covariance=np.linalg.pinv(information).round(DECIMALS).tolist(),
            shrink=round(float(self.shrink[0]), DECIMALS),
        )
