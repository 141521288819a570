"""The network that weighs each step of a proposal under each hypothesis.

A hypothesis is a set of deceivers, and which other player is Merlin, if any. It enters only
through a *case*: a player's role, the leader's role, and how many deceivers are on the team. So
the network runs once for each player and proposal, however many hypotheses there are.

The functions take NumPy arrays to score and JAX arrays to fit.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

type Array = Any
type Weights = Mapping[str, Array]

LOYAL, DECEIVER, MERLIN = range(3)
ROLES = 3
COUNTS = 4  # 0, 1, 2, or more: of deceivers on a team, and of fails
CASES = (ROLES, COUNTS, ROLES)  # the leader's role, the deceivers on the team, the player's role
SUREST = 60  # a log likelihood ratio whose exponential still fits in 32 bits
NEVER = -1e4  # the log of a probability of 0


class Steps(NamedTuple):
    """What the network sees of T proposals at a table of n."""

    features: Sequence[Array]  # four of [T, n, features]
    leads: Array  # [T, n]
    team: Array  # [T, n]
    votes: Array  # [T, n]
    playing: Array  # [T, n]
    fails: Array  # [T, COUNTS] 1 at the number of fails, if the team went
    known: Array  # [T, step]


def step_weights(
    weights: Weights, steps: Steps, dropout: Callable[[Array], Array] = lambda values: values
) -> tuple[Array, Array]:
    """Return each step's log weight, and the log likelihood within it, as [T, step, n, *CASES].

    The likelihood is that of the player's place on the team, of their vote, and of their share of
    the mission's fails. The weight corrects it, since a table's actions are not independent.
    Weights with a first axis of T give each row its own network.
    """
    xp = steps.team.__array_namespace__()
    count, n = steps.team.shape

    def dense(name: str, values: Array) -> Array:
        return values @ weights[name] + weights[f"{name}_bias"][..., None, :]

    def mean(values: Array, among: Array) -> Array:
        return (among / xp.maximum(among.sum(axis=1, keepdims=True), 1))[:, None] @ values

    def layer(name: str, hidden: Array, news: Array, groups: Sequence[Array]) -> Array:
        hidden = dropout(xp.maximum(hidden + dense(f"{name}_news", news), 0))
        table = xp.concatenate([mean(hidden, group) for group in groups], axis=2)
        return hidden + xp.maximum(dense(f"{name}_own", hidden) + dense(f"{name}_table", table), 0)

    def chose(name: str, hidden: Array, signs: Array) -> Array:
        log_odds = signs[..., None] * dense(name, hidden)
        return xp.minimum(log_odds, 0) - xp.log1p(xp.exp(-xp.abs(log_odds)))

    groups = (steps.playing, steps.leads, steps.team)
    before = layer("before", 0, steps.features[0], groups[:2])
    proposed = layer("team", before, steps.features[1], groups)
    voted = layer("vote", proposed, steps.features[2], groups)
    ended = layer("result", voted, steps.features[3], groups)

    # The number of deceivers on the team would give away who is on it, so this leaves it out.
    picks = chose("picks", before, 2 * steps.team - 1).reshape(count, n, ROLES, 1, ROLES)
    votes = chose("votes", proposed, steps.votes).reshape(count, n, *CASES)
    odds = dense("fails", mean(voted, steps.team)).reshape(count, 1, ROLES, COUNTS, 1, COUNTS)
    odds = xp.where(xp.tri(COUNTS, dtype=bool)[:, None], odds, odds - 8)
    odds = odds - odds.max(axis=-1, keepdims=True)
    odds = odds - xp.log(xp.exp(odds).sum(axis=-1, keepdims=True))
    fails = (odds * steps.fails[:, None, None, None, None]).sum(axis=-1) / n
    likelihood = xp.stack(xp.broadcast_arrays(picks, votes, fails), axis=1)
    corrections = xp.stack(
        [dense("team_fit", proposed), dense("vote_fit", voted), dense("result_fit", ended)], axis=1
    )
    counted = (steps.known[:, :, None] * steps.playing[:, None])[..., None, None, None]
    likelihood = likelihood * counted
    trust = weights["trust"][..., None, None, None, None]
    return trust * likelihood + corrections.reshape(likelihood.shape) * counted, likelihood


def hypothesis_weights(cases: Array, leads: Array, aboard: Array, sets: Array) -> Array:
    """Sum the players' log weights [T, k, n, *CASES] under every hypothesis.

    `aboard` [T, S] counts each set's members on the team. Returns [T, k, 1 + n, S]: the log weight
    with no Merlin, and what each player's being Merlin adds to it. Sets are the last axis
    throughout, because sums over a short last axis are several times slower.
    """
    xp = cases.__array_namespace__()
    count, k, n = cases.shape[:3]
    counts = xp.minimum(aboard, COUNTS - 1)[:, None] == xp.arange(COUNTS)[:, None]
    counts, deceiver_leads = counts.astype(cases.dtype), (leads @ sets.T)[:, None]
    chosen = xp.concatenate((counts * (1 - deceiver_leads), counts * deceiver_leads), axis=1)

    def total(by_case: Array, chosen: Array) -> Array:
        """Sum [T, k, n, c, role] over the players, in each set's own case [T, c, S]."""
        loyal, deceiver = by_case[..., LOYAL], by_case[..., DECEIVER]
        # Every set has as many deceivers, so they can carry the loyal players' sum between them.
        each = deceiver - loyal + loyal.sum(axis=2, keepdims=True) / sets[0].sum()
        sums = (each.mT.reshape(-1, n) @ sets.T).reshape(count, k, -1, len(sets))
        return (sums * chosen[:, None]).sum(axis=2, keepdims=True)

    plain = cases[:, :, :, :MERLIN].reshape(count, k, n, 2 * COUNTS, ROLES)
    merlin = (plain[..., MERLIN] - plain[..., LOYAL]) @ chosen[:, None]
    # When Merlin leads, every player is in another case, and so is Merlin.
    shift = cases[:, :, :, MERLIN] - cases[:, :, :, LOYAL]
    own = leads[:, None, None] @ (shift[..., MERLIN] - shift[..., LOYAL]) @ counts[:, None]
    merlin += (total(shift, counts) + own) * leads[:, None, :, None]
    return xp.concatenate((total(plain, chosen), merlin), axis=2)


def set_weights(hypotheses: Array, sets: Array, merlin_chance: Array) -> Array:
    """Sum Merlin out of log weights [..., 1 + n, S], which leaves [..., S]."""
    xp = hypotheses.__array_namespace__()
    loyal = 1 - sets
    ratios = xp.exp(xp.clip(hypotheses[..., 1:, :], -SUREST, SUREST))
    merlin = (ratios * loyal.T).sum(axis=-2) / loyal[0].sum()
    return hypotheses[..., 0, :] + xp.log(merlin_chance * merlin + 1 - merlin_chance)
