"""What the whole table knows about each player at each proposal. No feature needs a role.

Each group holds what one more step reveals, so nothing in it depends on a later step. A feature
is [T, n], or [T, 1] if it is the same for everyone, and lies within about -1 to 1.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from analyzer.common.arrays import Floats
from analyzer.engine import rules
from analyzer.evidence.play.arrays import PlayArrays
from analyzer.evidence.play.network import COUNTS, Steps

# For the rough beliefs that the players themselves could hold: how often a deceiver plays a fail.
FIRST_FAIL_RATE, LATER_FAIL_RATE = 0.3, 0.7
MISTAKE = 1e-4  # the chance of a fail that no deceiver played
LIMIT = 2.0  # keeps the features of long games and large tables near those of the training games

type Columns = list[NDArray[Any]]


def network_input(play: PlayArrays, sets: Floats) -> Steps:
    """The groups of features come before the team, then with the team, the vote and the result."""
    beliefs = RoughBeliefs(play, sets)
    trust = _trust(play)
    groups = (
        _situation(play) + _records(play) + _toward_leader(play, beliefs, trust),
        _team(play, beliefs, trust),
        _vote(play),
        _result(play),
    )
    stacks = []
    for columns in groups:
        stack = np.empty((len(columns), *play.team.shape), np.float32)
        for index, column in enumerate(columns):
            stack[index] = column
        stacks.append(stack.clip(-LIMIT, LIMIT).transpose(1, 2, 0))
    fails = np.eye(COUNTS)[np.minimum(play.fails, COUNTS - 1)] * play.went[:, None]
    rest = (play.leads, play.team, play.votes, play.playing, fails, play.known)
    return Steps(stacks, *(part.astype(np.float32) for part in rest))


class RoughBeliefs:
    """What follows from the fails before each proposal, for the table and for each loyal player."""

    def __init__(self, play: PlayArrays, sets: Floats) -> None:
        aboard, fails = play.team @ sets.T, play.fails[:, None]
        rate = np.where(play.mission == 1, FIRST_FAIL_RATE, LATER_FAIL_RATE)[:, None]
        ways = np.where(fails > 0, np.log(np.maximum(aboard, 1)) * (aboard > fails), 0)
        fit = np.where(aboard < fails, np.log(MISTAKE), ways + (aboard - fails) * np.log(1 - rate))
        log_weights = _before(fit * play.went[:, None])
        weights = np.exp(log_weights - log_weights.max(axis=1, keepdims=True))
        weights /= weights.sum(axis=1, keepdims=True)
        loyal = 1 - sets
        innocent = weights @ loyal + 1e-12
        clean = weights * (aboard == 0)
        self.suspicion = 1 - innocent  # [T, n]
        self.clean = clean.sum(axis=1, keepdims=True)  # [T, 1] the team holds no deceiver
        self.clean_if_loyal = clean @ loyal / innocent  # [T, n]
        # [T, n, n] how much the row, if loyal, suspects the column
        self.views = np.array([(loyal.T * row) @ sets for row in weights]) / innocent[..., None]


def _before(values: NDArray[Any]) -> Floats:
    """Sum over the earlier proposals."""
    return np.asarray(values.cumsum(axis=0, dtype=float) - values)


def _latest(values: Floats, when: NDArray[Any]) -> Floats:
    """Return the values [T, ...] of the last earlier proposal for which `when` [T] held, or 0."""
    marked = np.where(when, np.arange(1, len(when) + 1), 0)
    rows = np.maximum.accumulate(np.concatenate(([0], marked[:-1])))
    return np.asarray(np.concatenate((np.zeros_like(values[:1]), values))[rows])


def _previous(values: Floats) -> Floats:
    return np.concatenate((np.zeros_like(values[:1]), values[:-1]))


def _rate(values: Floats, chances: Floats) -> Floats:
    """Return the mean over earlier chances, drawn toward 0 while they are few."""
    return _before(values * chances) / (_before(chances) + 1)


def _total(values: NDArray[Any]) -> Floats:
    return np.asarray(values.sum(axis=1, keepdims=True))


def _mean(values: Floats, among: Floats) -> Floats:
    return _total(values * among) / np.maximum(_total(among), 1)


def _one_of(values: NDArray[Any], choices: range) -> Columns:
    """Give a column to each choice. The last one also takes whatever is larger."""
    capped = np.minimum(values, choices[-1])
    return [capped == choice for choice in choices]


def _outcomes(play: PlayArrays) -> tuple[Floats, Floats]:
    """Return [T, 1] twice: the team failed its mission, and it went with no fail."""
    return play.failed[:, None] * 1.0, (play.went & (play.fails == 0))[:, None] * 1.0


def _trust(play: PlayArrays) -> Floats:
    """Return [T, n, n]: how the row has voted on, and chosen, the column as a team member."""
    stance = play.votes - _mean(play.votes, np.abs(play.votes)) / 2 + play.leads
    member = play.team - _mean(play.team, play.playing)
    chances = _before(np.abs(play.votes) + play.leads)[..., None]
    return 2 * _before(stance[:, :, None] * member[:, None]) / (chances + 2)


def _situation(play: PlayArrays) -> Columns:
    n = play.team.shape[1]
    went, failed = play.went[:, None], play.failed[:, None]
    led, seat = _total(play.leads), play.leads.argmax(axis=1)[:, None]
    # A lead that jumps seats shows that the host left rejected teams out.
    skipped = (seat - _previous(seat * 1.0) - 1) % n * led * _previous(led)
    turn = np.where(led, (np.arange(n) - seat) % n, -1)
    rejected = play.attempt[:, None] - 1 + skipped
    count = _before(np.ones_like(led))
    needed = np.array([[rules.fails_needed(n, mission)] for mission in play.mission])
    return [
        *_one_of(np.full_like(led, max(n, 5)), range(5, 11)),
        *_one_of(play.mission[:, None], range(1, 6)),
        *_one_of(play.attempt[:, None], range(1, 6)),
        *_one_of(_before(failed), range(1, 3)),
        *_one_of(_before(went & ~failed), range(1, 3)),
        *_one_of(skipped, range(1, 5)),
        *_one_of(turn, range(5)),
        turn == rules.ATTEMPTS - 1 - rejected,
        turn > rules.ATTEMPTS - 1 - rejected,
        needed - 1,
        led,
        np.log1p(count) / 2,
        _before(~went) / (count + 1),
        _before(skipped > 0) / (count + 1),
        _before(play.voted[:, None]) / np.maximum(count, 1),
        _mean(play.team, play.playing),
    ]


def _records(play: PlayArrays) -> Columns:
    leads, team, votes = play.leads, play.team, play.votes
    failed, clean = _outcomes(play)
    free = np.abs(votes) * (play.attempt < rules.ATTEMPTS)[:, None]  # a last team must pass
    on, off = free * team * (1 - leads), free * (1 - team)
    majority = np.sign(_total(votes) - 0.5)
    habits = [_rate(votes, on), _rate(votes, off), _rate(2 * team - 1, leads)]
    return [
        *habits,
        *(_mean(habit, play.playing) for habit in habits),
        _rate(votes, free * leads),
        _rate(votes * majority, free),
        _rate(team - _mean(team, play.playing), 1 - leads) * 2,
        *(_before(part * result) / 2 for part in (team, leads) for result in (failed, clean)),
        *(_before(votes * part * result) / 2 for part in (on, off) for result in (failed, clean)),
        _before(team * play.fails[:, None] / np.maximum(_total(team), 1)),
        _latest(team * failed, play.went),
        _latest(team * clean, play.went),
        _previous(team),
        _previous(leads),
        _previous(votes),
    ]


def _toward_leader(play: PlayArrays, beliefs: RoughBeliefs, trust: Floats) -> Columns:
    def of_leader(pairs: Floats) -> Floats:
        return np.asarray((play.leads[:, None] @ pairs)[:, 0])

    agreement = _before(play.votes[:, :, None] * play.votes[:, None])
    leaders_view = of_leader(beliefs.views)
    safer = (leaders_view[:, None] < leaders_view[:, :, None] - 0.01).sum(axis=2)
    return [
        2 * beliefs.suspicion - 1,
        beliefs.suspicion > 0.99,
        2 * leaders_view - 1,
        safer / np.maximum(_total(play.team), 1) - 1,
        2 * of_leader(beliefs.views.mT) - 1,
        of_leader(trust),
        of_leader(trust.mT),
        trust.mean(axis=1) * 2,
        of_leader(agreement) / (_before(play.voted[:, None]) + 2),
        of_leader(_before(play.leads[:, :, None] * (2 * play.team - 1)[:, None])),
    ]


def _team(play: PlayArrays, beliefs: RoughBeliefs, trust: Floats) -> Columns:
    team = play.team
    failed, clean = _outcomes(play)
    size = np.maximum(_total(team), 1)
    others = team[:, None] * (1 - np.eye(team.shape[1]))  # [T, n, n] the row's team mates
    earlier = np.tri(len(team), k=-1)
    holds = earlier * (team @ team.T == size.T)  # [T, T] this team holds all of an earlier one
    same = holds * (size == size.T)
    last_clean = _latest(team, clean[:, 0])
    return [
        2 * team - 1,
        _total(team * play.leads),
        2 * beliefs.clean - 1,
        2 * beliefs.clean_if_loyal - 1,
        beliefs.clean_if_loyal < 0.01,
        2 * _total(beliefs.clean_if_loyal * play.leads) - 1,
        (beliefs.views * others).sum(axis=2) - 1,
        (beliefs.views * others).max(axis=2),
        (trust * others).sum(axis=2),
        (trust * others).min(axis=2),
        _mean(team, last_clean),
        _mean(_previous(team), team),
        holds @ failed > 0,
        holds @ clean > 0,
        holds @ play.votes / 2,
        same @ play.votes,
        holds @ play.leads,
    ]


def _vote(play: PlayArrays) -> Columns:
    votes, cast = play.votes, np.abs(play.votes)
    margin = _total(votes)
    return [
        cast,
        votes,
        votes * play.team,
        votes * (margin > 0),
        (margin > 0),
        _mean(votes, cast),
        _mean(votes, cast * play.team),
        _mean(votes, cast * (1 - play.team)),
        _total(votes * play.leads),
        votes * _mean(votes, cast),
    ]


def _result(play: PlayArrays) -> Columns:
    went, failed = play.went[:, None], play.failed[:, None]
    won = np.maximum(failed.cumsum(axis=0), (went & ~failed).cumsum(axis=0))
    return [
        ~went,
        *(went & column for column in _one_of(play.fails[:, None], range(4))),
        failed,
        failed * play.team,
        failed * play.votes,
        went & (won >= rules.MISSIONS_TO_WIN),
    ]
