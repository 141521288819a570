"""`train` for games with play: the shipped network, made as sure as a lab's own games warrant."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analyzer.common.arrays import Floats, Ints
from analyzer.engine.board import PLAY_KINDS, Referee
from analyzer.engine.timeline import Timeline
from analyzer.evidence.method import Sample
from analyzer.evidence.play.arrays import deceiver_sets
from analyzer.evidence.play.model import PlayModel, PlayParameters, obstacle, probabilities
from bridge.messages import Channel

SHARPNESSES = np.linspace(0, 2, 41)
PRIOR_SPREAD = 0.3  # of the sharpness about 1, so that a few games move it little


@dataclass(frozen=True)
class WeighedSets:
    """A game's S sets of deceivers at the end of each of w spans."""

    sets: Floats  # [S, n] by seat; NaN for someone who gets no score
    log_weights: Floats  # [w, S]
    possible: Floats  # [w, S]

    def chances(self, sharpness: float | Floats) -> Floats:
        return probabilities(sharpness * self.log_weights + self.possible)


@dataclass(frozen=True)
class FittedPlay:
    sharpness: float

    def predict(self, samples: Sequence[Sample[WeighedSets]]) -> dict[str, list[Floats]]:
        return {"play": [s.measured.chances(self.sharpness) @ s.measured.sets for s in samples]}

    def parameters(self) -> PlayParameters:
        return PlayParameters(sharpness=self.sharpness)


class PlayMethod:
    name = "play"
    channels: frozenset[Channel] = frozenset()

    def measure(self, game: Timeline, spans: Ints) -> WeighedSets:
        """Revealed roles are left out, since they are the answer."""
        roster = game.roster
        marks = [mark for mark in game.games[0].marks if mark.kind in PLAY_KINDS]
        seated = np.array([seat.player for seat in roster.participants])
        if not (roster.game and marks) or obstacle(roster):
            nothing = np.zeros((len(spans), 1))
            return WeighedSets(np.full((1, len(seated)), np.nan), nothing, nothing)
        ends = [*game.index[spans[:-1, 1] - 1], np.inf]
        referees = [Referee(roster, (m for m in marks if (m.second or 0) <= end)) for end in ends]
        found = [PlayModel().posterior(roster, referee) for referee in referees]
        members = deceiver_sets(int(seated.sum()), referees[0].deceivers or 0)
        sets = np.full((len(members), len(seated)), np.nan)
        sets[:, seated] = members
        weights, possible = [p.log_weights for p in found], [p.possible for p in found]
        return WeighedSets(sets, np.array(weights), np.array(possible))

    def fit(self, samples: Sequence[Sample[WeighedSets]]) -> FittedPlay:
        """Choose the sharpness under which the sets that agree with the labels are likeliest."""
        fit = -0.5 * ((SHARPNESSES - 1) / PRIOR_SPREAD) ** 2
        for sample in samples:
            agree = ~(np.abs(sample.measured.sets - sample.deceiver) == 1).any(axis=1)
            chances = sample.measured.chances(SHARPNESSES[:, None, None])[:, -1]
            fit += np.log(chances @ agree + 1e-12)
        return FittedPlay(round(float(SHARPNESSES[fit.argmax()]), 2))
