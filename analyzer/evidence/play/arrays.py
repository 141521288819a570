"""A game's proposals, and every set of deceivers that it could have, as arrays."""

import itertools
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from analyzer.common.arrays import Bools, Floats, Ints
from analyzer.engine.board import Referee

TEAM, VOTE, RESULT = STEPS = range(3)  # of a proposal


class PlayArrays(NamedTuple):
    """T proposals at a table of n players."""

    leads: Floats  # [T, n] 1 for the leader, if known
    team: Floats  # [T, n] 1 for a member
    votes: Floats  # [T, n] 1 for, -1 against, 0 for no vote
    playing: Floats  # [T, n] 0 once a player is out
    mission: Ints  # [T] from 1
    attempt: Ints  # [T] from 1
    fails: Ints  # [T] 0 unless the team went
    went: Bools  # [T]
    failed: Bools  # [T]

    @property
    def voted(self) -> Bools:
        return np.asarray(self.votes.any(axis=1))

    @property
    def known(self) -> Bools:
        """Return [T, step]. With no vote, the next team is what shows that this one did not go."""
        passed_over = ~self.voted & (np.arange(len(self.went)) < len(self.went) - 1)
        return np.column_stack((np.ones_like(self.went), self.voted, self.went | passed_over))


def play_arrays(referee: Referee) -> PlayArrays:
    """Someone who has left the roster is left out, with the fail that they may have played."""
    players, proposals = referee.players, referee.proposals

    def members(groups: Sequence[Sequence[str | None]]) -> Floats:
        rows = [[player in group for player in players] for group in groups]
        return np.array(rows, float).reshape(len(groups), len(players))

    team = members([p.team for p in proposals])
    left_at = [referee.out.get(player, len(proposals)) for player in players]
    playing = (np.arange(len(proposals))[:, None] < left_at).astype(float)
    voted = np.array([p.approve is not None for p in proposals], bool)
    missing = np.array([len(p.team) for p in proposals], int) - team.sum(axis=1).astype(int)
    return PlayArrays(
        leads=members([[p.leader] for p in proposals]),
        team=team,
        votes=(2 * members([p.approve or () for p in proposals]) - 1) * voted[:, None] * playing,
        playing=playing,
        mission=np.array([p.mission for p in proposals], int),
        attempt=np.array([p.attempt for p in proposals], int),
        fails=np.maximum(np.array([p.fails or 0 for p in proposals], int) - missing, 0),
        went=np.array([p.fails is not None for p in proposals], bool),
        failed=np.array([p.failed for p in proposals], bool),
    )


@lru_cache(maxsize=16)
def deceiver_sets(players: int, deceivers: int) -> Floats:
    """Return [S, n], with 1 for each deceiver of each set."""
    seats = np.array(list(itertools.combinations(range(players), deceivers)), int)
    sets = np.zeros((len(seats), players))
    np.put_along_axis(sets, seats, 1, axis=1)
    sets.flags.writeable = False
    return sets
