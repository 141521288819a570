"""What one game's marks say about its players, ready to be joined with their behaviour.

Arrays are over the players, without moderators. `log_ratios` [n] is behaviour's log likelihood
ratio for each player's being a deceiver.
"""

import itertools

import numpy as np

from analyzer.common.arrays import Floats
from analyzer.engine.board import Referee
from analyzer.engine.scoring import logit, sigmoid
from analyzer.evidence.gaze.model import summing_to
from analyzer.evidence.play.arrays import deceiver_sets
from analyzer.evidence.play.model import PlayModel, Posterior, obstacle, probabilities
from analyzer.evidence.play.reasons import play_reasons
from bridge.messages import DeceiverSet, Reason, Roster

LIKELIEST = 5  # sets in a frame
DECIMALS = 4


class PlayEvidence:
    """Teams, votes, missions and revealed roles, in a game whose play the model knows."""

    def __init__(self, referee: Referee, posterior: Posterior, sharpness: float) -> None:
        self.fits, self.weighed = posterior.fits, posterior.weighed
        self.unrevealed: Floats = posterior.path[-1]  # suspicion if no role had been revealed
        self.reasons = play_reasons(posterior.play, posterior.path)
        self._players, self._deceivers = referee.players, referee.deceivers or 0
        self._log_weights = sharpness * posterior.log_weights + posterior.possible
        self._listed = LIKELIEST if np.ptp(self._log_weights) else 0  # at first all sets tie

    def join(self, log_ratios: Floats) -> tuple[Floats, list[DeceiverSet]]:
        """Return each player's suspicion, and the likeliest sets."""
        sets = deceiver_sets(len(self._players), self._deceivers)
        chances = probabilities(self._log_weights + sets @ log_ratios)
        best = np.argsort(-chances, kind="stable")[: self._listed]
        likeliest = [
            DeceiverSet(list(itertools.compress(self._players, members)), chance)
            for members, chance in zip(
                sets[best].tolist(), chances[best].round(DECIMALS).tolist(), strict=True
            )
            if chance
        ]
        return np.minimum(chances @ sets, 1), likeliest


class RevealedRoles:
    """Revealed roles alone, in any game and at any size of table."""

    def __init__(self, referee: Referee) -> None:
        n, deceivers = len(referee.players), referee.deceivers or 0
        self.unrevealed = np.full(n, deceivers / n)
        self.reasons: list[list[Reason]] = [[] for _ in range(n)]
        self._roles = np.array([referee.revealed.get(id_) for id_ in referee.players], float)
        self._hidden = np.isnan(self._roles)
        self._share = float((deceivers - np.nansum(self._roles)) / max(self._hidden.sum(), 1))

    def join(self, log_ratios: Floats) -> tuple[Floats, list[DeceiverSet]]:
        """The deceivers who are still hidden are shared among the players who are."""
        rest = np.clip(np.full(len(log_ratios), self._share), 0, 1)
        if 0 < self._share < 1:
            rest = sigmoid(summing_to(self._share, logit(self._share) + log_ratios, self._hidden))
        return np.where(self._hidden, rest, self._roles), []


type Evidence = PlayEvidence | RevealedRoles


def marked_evidence(
    roster: Roster, referee: Referee, model: PlayModel, earlier: Evidence | None
) -> Evidence | None:
    """Return None where the marks are no evidence. The table's `earlier` evidence saves work."""
    if roster.game and not obstacle(roster):
        weighed = earlier.weighed if isinstance(earlier, PlayEvidence) else ()
        return PlayEvidence(referee, model.posterior(roster, referee, weighed), model.sharpness)
    known = 0 < (referee.deceivers or 0) < len(referee.players)
    return RevealedRoles(referee) if known and referee.revealed.keys() & referee.players else None
