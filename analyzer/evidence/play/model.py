"""The play model: a probability for every set of deceivers, from one game's marks."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from analyzer.common.arrays import Floats
from analyzer.common.paths import MODELS
from analyzer.engine import rules
from analyzer.engine.board import Referee
from analyzer.evidence.model_file import ModelFile
from analyzer.evidence.play import network
from analyzer.evidence.play.arrays import RESULT, STEPS, PlayArrays, deceiver_sets, play_arrays
from analyzer.evidence.play.features import network_input
from analyzer.evidence.play.network import NEVER, Array, Steps
from bridge.messages import ModelSummary, Roster
from bridge.messages.roster import GameName

WEIGHTS = MODELS / "play.npz"
MAX_SETS = 20_000  # 18 players with 6 deceivers
FAINTEST = 500  # a set whose log weight is this far below the best one's is ruled out
# How likely a table is to have a loyal player who knows the deceivers. Avalon can be played
# without Merlin, and The Resistance with a Commander.
MERLIN_CHANCE: dict[GameName | None, float] = {"avalon": 0.95, "resistance": 0.3}


class PlayParameters(msgspec.Struct, kw_only=True):
    # Scales the log weights: below 1 where a lab's tables give less away than the online games.
    sharpness: Annotated[float, msgspec.Meta(ge=0, le=10)] = 1.0


class WeighedProposal(NamedTuple):
    key: bytes  # all that the network saw of it
    hypotheses: Array  # [1 + n, S] the sums up to its end
    log_weights: Array  # [step, S] of the sets after each of its steps


@dataclass(frozen=True)
class Posterior:
    """Where play has led, for the n players of a table with S possible sets of deceivers."""

    play: PlayArrays
    weighed: list[WeighedProposal]
    log_weights: Floats  # [S] of the network alone, up to a constant
    possible: Floats  # [S] 0 for a set that fits the fails and the revealed roles, else NEVER
    path: Floats  # [1 + 3 T, n] suspicion at first and after each step, without revealed roles
    fits: bool  # false if every set needs a loyal player to have played a fail


@dataclass(frozen=True)
class PlayModel:
    sharpness: float = 1.0
    summary: ModelSummary | None = None  # what a lab measured at the end of its own games

    def posterior(
        self, roster: Roster, referee: Referee, earlier: Sequence[WeighedProposal] = ()
    ) -> Posterior:
        """Weigh every set. The table must have no `obstacle`.

        `earlier` is what was weighed at this table before. Only what has changed is done again.
        """
        sets = deceiver_sets(len(referee.players), referee.deceivers or 0)
        play = play_arrays(referee)
        aboard = play.team @ sets.T
        weights = np.zeros((1 + len(STEPS) * len(aboard), len(sets)))
        mistakes = np.zeros_like(weights)
        weighed = _weigh(play, sets, MERLIN_CHANCE[roster.game], earlier) if len(aboard) else []
        if weighed:
            weights[1:] = np.concatenate([proposal.log_weights for proposal in weighed])
            mistakes[1 + RESULT :: len(STEPS)] = np.maximum(play.fails[:, None] - aboard, 0)
        # Where no set fits, those that need the fewest mistaken fails stand in.
        mistakes = mistakes.cumsum(axis=0)
        path = probabilities(self.sharpness * weights + NEVER * mistakes) @ sets
        seats = [seat for seat, id_ in enumerate(referee.players) if id_ in referee.revealed]
        shown = [referee.revealed[referee.players[seat]] for seat in seats]
        denied = (sets[:, seats] != shown).sum(axis=1)
        needed = np.where(denied == denied.min(), mistakes[-1], np.inf)
        possible = np.where(needed == needed.min(), 0, NEVER)
        return Posterior(play, weighed, weights[-1], possible, path, fits=bool(needed.min() == 0))


def obstacle(roster: Roster) -> str | None:
    """Say why play cannot be scored at this table."""
    players, deceivers = len(rules.player_ids(roster)), rules.deceiver_count(roster) or 0
    if players < rules.MIN_PLAYERS:
        return "fewer than three players"
    if deceivers >= players:
        return f"too few players for {deceivers} deceivers"
    if math.comb(players, deceivers) > MAX_SETS:
        return (
            f"{deceivers} deceivers among {players} players, since the limit is "
            f"{MAX_SETS:,} possible sets, such as 6 among 18"
        )
    return None


def probabilities(log_weights: Floats) -> Floats:
    """Normalise the last axis."""
    shifted = log_weights - log_weights.max(axis=-1, keepdims=True)
    weights = np.exp(np.maximum(shifted, -FAINTEST)) * (shifted > -FAINTEST)  # underflow is slow
    return np.divide(weights, weights.sum(axis=-1, keepdims=True))


@cache
def shipped_weights() -> network.Weights:
    """Return the weights of several networks, stacked on a first axis."""
    with np.load(WEIGHTS) as stored:
        return {name: values.astype(np.float32) for name, values in stored.items()}


def _weigh(
    play: PlayArrays, sets: Floats, merlin_chance: float, earlier: Sequence[WeighedProposal]
) -> list[WeighedProposal]:
    """Weigh one proposal at a time, so that the result is the same whatever was reused."""
    steps, members = network_input(play, sets), sets.astype(np.float32)
    aboard, parts = play.team @ sets.T, (*steps.features, *steps[1:])
    keys = np.hstack([part.reshape(len(aboard), -1) for part in parts], dtype=np.float32)
    same = itertools.takewhile(
        lambda pair: pair[0].key == pair[1].tobytes(), zip(earlier, keys, strict=False)
    )
    weighed = [proposal for proposal, _ in same]
    weights = shipped_weights()
    for index in range(len(weighed), len(keys)):
        row, rows = [index], [index] * len(weights["trust"])  # once for each network
        copies = Steps([part[rows] for part in steps.features], *(part[rows] for part in steps[1:]))
        cases = network.step_weights(weights, copies)[0].mean(axis=0, keepdims=True)
        own = network.hypothesis_weights(cases, steps.leads[row], aboard[row], members)
        sums = own[0].cumsum(axis=0)
        sums += weighed[-1].hypotheses if weighed else 0
        log_weights = network.set_weights(sums, members, merlin_chance)
        weighed.append(WeighedProposal(keys[index].tobytes(), sums[-1].copy(), log_weights))
    return weighed


def load(file: ModelFile) -> PlayModel:
    parameters = msgspec.json.decode(file.parameters, type=PlayParameters)
    return PlayModel(parameters.sharpness, file.summary)
