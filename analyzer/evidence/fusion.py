"""Joins behaviour, play and revealed roles into one suspicion for each player.

Behaviour enters as a likelihood ratio: a player's odds by that model, over its odds before any
evidence. This assumes that behaviour and play are independent once the roles are given.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from analyzer.common.arrays import Floats
from analyzer.engine import rules
from analyzer.engine.board import PLAY_KINDS, Referee
from analyzer.engine.graph.measures import NetworkMeasures
from analyzer.engine.scoring import Assessment, Model, Suspicion, logit
from analyzer.engine.second import Second
from analyzer.evidence.play import worth
from analyzer.evidence.play.evidence import Evidence, PlayEvidence, marked_evidence
from analyzer.evidence.play.model import PlayModel, obstacle
from analyzer.evidence.play.reasons import SMALLEST_EFFECT, strongest
from bridge.errors import UserError
from bridge.limits import MAX_SECOND
from bridge.messages import Channel, Mark, ModelSummary, Reason, Roster

COUNTED_KINDS = (*PLAY_KINDS, "out")
SUREST = 1e-3  # behaviour alone never settles a role
OTHERS_BEHAVED, OTHERS_REVEALED = "how the others behaved", "the roles that were revealed"
NO_GAME = 'Teams, votes and missions move no score until game is set to "resistance" or "avalon".'
NO_FIT = (
    "No set of deceivers fits the missions. A loyal player may have played a fail, or a mark or "
    "the number of deceivers may be wrong. The scores assume as few such mistakes as possible."
)


@dataclass(frozen=True)
class FusedModel:
    behaviour: Model
    play: PlayModel = field(default_factory=PlayModel)

    @property
    def summary(self) -> ModelSummary:
        """What scores are worth without play. With it, each second's `Assessment` says."""
        return self.behaviour.summary

    @property
    def channels(self) -> frozenset[Channel]:
        return self.behaviour.channels

    def start(self, roster: Roster) -> FusedScorer:
        if roster.game and not roster.open and (why := obstacle(roster)):
            raise UserError(
                f'meeting "{roster.meeting}": play cannot be scored with {why}; '
                "change the table, or leave game unset"
            )
        return FusedScorer(self, roster)


class FusedScorer:
    """Play is weighed again only when its marks change, and joined only when either part does."""

    def __init__(self, model: FusedModel, roster: Roster) -> None:
        self._roster, self._play = roster, model.play
        self._scorer = model.behaviour.start(roster)
        self._behaviour: Suspicion | None = None  # as of the last scored second
        self._log_ratios = np.zeros(len(roster.participants))
        self._marks: tuple[Mark, ...] | None = None
        self._table: MarkedTable | None = None
        self._fused: Suspicion | None = None

    def update(self, second: Second, window: NetworkMeasures) -> Suspicion | None:
        if second.scored:
            self._behaviour = self._scorer.update(second, window)
        if self._table is None or second.marks is not self._marks:
            self._marks, marks = second.marks, counted(second.marks)
            if self._table is None or marks != self._table.marks:
                self._table = MarkedTable(self._roster, marks, self._play, self._table)
                self._fused = None
        table, behaviour = self._table, self._behaviour
        if behaviour and rules.deceiver_count(self._roster):
            # Someone who is out keeps what their behaviour showed until then.
            ratios = log_ratios(behaviour.probability, behaviour.base_rate)
            ratios = np.where(second.suspects, ratios, self._log_ratios)
            if (ratios != self._log_ratios).any():
                self._log_ratios, self._fused = ratios, None
        if table.evidence is None:
            return behaviour and replace(behaviour, assessment=table.assessment)
        if self._fused is None:
            self._fused = table.suspicion(
                self._log_ratios, behaviour.reasons if behaviour else None
            )
        return self._fused


class MarkedTable:
    """One game's marks as evidence, by seat."""

    def __init__(
        self,
        roster: Roster,
        marks: Iterable[Mark],
        model: PlayModel,
        earlier: MarkedTable | None = None,
    ) -> None:
        self.marks = counted(marks)
        referee = Referee(roster, self.marks)
        self.evidence: Evidence | None = marked_evidence(
            roster, referee, model, earlier.evidence if earlier else None
        )
        self._seats = [seat for seat, who in enumerate(roster.participants) if who.player]
        self._base_rate = (referee.deceivers or 0) / max(len(self._seats), 1)
        self.assessment = Assessment(board=referee.board() if roster.game else None)
        if isinstance(self.evidence, PlayEvidence) and (board := self.assessment.board):
            self.assessment.notice = None if self.evidence.fits else NO_FIT
            self.assessment.stage = worth.stage(board)
            own = model.summary if self.assessment.stage == worth.END else None
            self.assessment.model = own or worth.worth(board)
        elif roster.game:
            self.assessment.notice = f"Play cannot be scored with {obstacle(roster)}."
        elif referee.proposals:
            self.assessment.notice = NO_GAME
        if self.evidence:
            self._alone = self.evidence.join(np.zeros(len(self._seats)))[0]
            self._reasons = self._explain(referee, self.evidence.reasons, self.evidence.unrevealed)

    def __deepcopy__(self, memo: object) -> Self:
        return self  # it never changes, so the engine's checkpoints can share it

    def suspicion(self, ratios: Floats, behaved: list[list[Reason]] | None = None) -> Suspicion:
        """Join the evidence with behaviour's log likelihood ratios [n] and its reasons."""
        assert self.evidence
        n = len(ratios)
        joined, likeliest = self.evidence.join(ratios[self._seats])
        probability = np.full(n, np.nan)
        probability[self._seats] = joined
        reasons: list[list[Reason]] = [[] for _ in range(n)]
        moves = (joined - self._alone).tolist()
        for seat, own, move in zip(self._seats, self._reasons, moves, strict=True):
            reasons[seat] = own
            if abs(move) >= SMALLEST_EFFECT:
                cues = (
                    r.feature for r in (behaved[seat] if behaved else ()) if r.effect * move > 0
                )
                reasons[seat] = strongest([*own, Reason(next(cues, OTHERS_BEHAVED), move)])
        assessment = replace(self.assessment, likeliest=likeliest, from_marks=True)
        return Suspicion(
            probability, [None] * n, self._base_rate, reasons=reasons, assessment=assessment
        )

    def _explain(
        self, referee: Referee, played: list[list[Reason]], unrevealed: Floats
    ) -> list[list[Reason]]:
        reasons = []
        people = zip(
            referee.players, played, self._alone.tolist(), unrevealed.tolist(), strict=True
        )
        for player, own, now, before in people:
            if player in referee.revealed:
                words = (
                    "revealed as a deceiver" if referee.revealed[player] else "revealed as loyal"
                )
                reasons.append(strongest([Reason(words, now - self._base_rate)]))
            else:
                reasons.append(strongest([*own, Reason(OTHERS_REVEALED, now - before)]))
        return reasons


def counted(marks: Iterable[Mark]) -> list[Mark]:
    """Return the marks that can be evidence. What is revealed after the end moves no score."""
    marks = list(marks)
    end_s = next((mark.second or 0 for mark in marks if mark.kind == "end"), MAX_SECOND)
    return [mark for mark in marks if mark.kind in COUNTED_KINDS and (mark.second or 0) <= end_s]


def log_ratios(probability: Floats, base_rate: float | None) -> Floats:
    """Return 0 for someone with no score, and for all if the scores are not probabilities."""
    if base_rate is None:
        return np.zeros_like(probability)
    ratios = logit(probability.clip(SUREST, 1 - SUREST)) - logit(base_rate)
    return np.where(ratios == ratios, ratios, 0)


def play_probabilities(
    roster: Roster,
    marks: Iterable[Mark],
    behaviour: Floats | None = None,
    base_rate: float | None = None,
    model: PlayModel | None = None,
) -> Floats:
    """Return suspicion [n] by seat after one game's marks, as the live scorer gives it.

    `behaviour` [n] holds a behaviour model's probabilities, which started from `base_rate`.
    A moderator gets NaN, and so does everyone where the marks are no evidence.
    """
    table, n = MarkedTable(roster, marks, model or PlayModel()), len(roster.participants)
    if table.evidence is None:
        return np.full(n, np.nan)
    ratios = np.zeros(n) if behaviour is None else log_ratios(behaviour, base_rate)
    return table.suspicion(ratios).probability
