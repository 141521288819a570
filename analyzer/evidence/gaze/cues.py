"""The gaze model's inputs: measures of a game so far, each ranked within the table.

Only each second's strongest gaze target counts, and the screen is not told from `away`. So a cue
means the same for binary networks, weighted networks and live probabilities.
"""

from typing import NamedTuple

import numpy as np

from analyzer.common.arrays import Bools, Floats
from analyzer.engine.graph.periods import top_targets

HALF_WEIGHT_S = 300  # evidence counts half after this long; one minute's ranks are mostly noise
PAIR_PRIOR_S = 10  # added to a pair's looks, seen and expected, so that rare looks say little
EQUAL = 1e-9  # cues this close are tied, so that the order of adding decides nothing
TINY = 1e-12


class Cue(NamedTuple):
    low: str  # what a low rank means
    high: str
    needs: str = "gaze"


CUES = {
    "speaking": Cue("spoke less", "spoke more", "speech"),
    "watched_speaking": Cue(
        "was watched less when speaking", "was watched more when speaking", "speech"
    ),
    "watched": Cue("was watched less", "was watched more"),
    "gaze_shifts": Cue("held a steadier gaze", "shifted gaze more often"),
    "returns_gaze": Cue("returned fewer looks", "returned more looks"),
    "follows_table": Cue("looked less where others looked", "looked more where others looked"),
    "averts_watched": Cue("looked away less when watched", "looked away more when watched"),
    "least_partner": Cue("avoided one player more", "avoided no player"),
}
# The rows of `terms`.
(
    KNOWN, HEARD, SPOKE, SEEN, SEEN_SPEAKING, WATCHED, WATCHED_SPEAKING, UNWATCHED, HELD_OR_NOT,
    SHIFTED, LOOKS_IN, RETURNED, LOOKS_OUT, FOLLOWED, OFF_WATCHED, OFF_UNWATCHED, TERMS,
) = range(17)  # fmt: skip
# In the order of CUES, with the two halves of averts_watched last.
_OVER = np.array(
    [SPOKE, WATCHED_SPEAKING, WATCHED, SHIFTED, RETURNED, FOLLOWED, OFF_WATCHED, OFF_UNWATCHED]
)
_UNDER = np.array(
    [HEARD, SEEN_SPEAKING, SEEN, HELD_OR_NOT, LOOKS_IN, LOOKS_OUT, WATCHED, UNWATCHED]
)


def strongest(looks: Floats) -> Floats:
    """Return looks [..., n, n + 1] as 1 on the strongest target, or all 0 where unknown.

    The last column is off people. Tied targets share the 1.
    """
    top = top_targets(looks)
    shares = top / np.maximum(top.sum(axis=-1, keepdims=True), 1)
    shares[..., -2] += shares[..., -1]
    return np.asarray(shares[..., :-1])


def terms(gaze: Floats, before: Floats, speaking: Floats) -> Floats:
    """Return [TERMS, ..., n]: what seconds add to each person's sums.

    `gaze` and the second `before` are as `strongest` gives them, and `speaking` is [..., n].
    A second in which someone's gaze is unknown adds nothing to their gaze sums.
    """
    at, off = gaze[..., :-1], gaze[..., -1]
    looks_out, received = at.sum(axis=-1), at.sum(axis=-2)
    known = looks_out + off
    watchers = known.sum(axis=-1, keepdims=True) - 1
    seen = known * (watchers > 0.5)
    looks_in = received * seen
    watched = looks_in / np.maximum(watchers, 1)
    unwatched = seen - watched
    spoke = np.fmax(speaking, 0.0)
    twice = known * before.sum(axis=-1)
    company = (at * (received[..., None, :] - at)).sum(axis=-1) / np.maximum(watchers - 1, 1)
    return np.array(
        (
            known,
            speaking == speaking,
            spoke,
            seen,
            seen * spoke,
            watched,
            watched * spoke,
            unwatched,
            twice,
            twice - (gaze * before).sum(axis=-1),
            looks_in,
            (at * at.swapaxes(-1, -2)).sum(axis=-1),
            looks_out,
            company,
            off * watched,
            off * unwatched,
        )
    )


def cues(sums: Floats, pairs: Floats | None, suspects: Bools) -> Floats:
    """Return [cue, n] in the order of CUES, from sums of `terms` and of looks [n, n].

    Each is a rank among the suspects from -1 to 1, weighed by how long the person was measured.
    What was not measured is 0. Without `pairs`, so is the last cue.
    """
    under = sums[_UNDER]
    ranked = suspects & (sums[KNOWN] > 0)
    values = sums[_OVER] / np.where((under > TINY) & ranked, under, np.nan)
    values[-2] -= values[-1]
    values[-1] = np.nan if pairs is None else _least_partner(pairs, ranked)
    return table_ranks(values) * evidence(sums[KNOWN])


def table_ranks(values: Floats) -> Floats:
    """Return, for values [k, n], the share of the table below less the share above."""
    above = values[:, :, None] > values[:, None, :] + EQUAL
    known = np.maximum((values == values).sum(axis=1, keepdims=True), 1)
    ranks: Floats = (above.sum(axis=2) - above.sum(axis=1)) / known
    return ranks


def evidence(known_s: Floats) -> Floats:
    """Return a weight that is 0 in the first second and grows toward 1."""
    later_s: Floats = np.maximum(known_s - 1, 0)
    return later_s / (later_s + HALF_WEIGHT_S)


def _least_partner(pairs: Floats, ranked: Bools) -> Floats:
    """Return each person's least mutual attention with one other, over what is expected of both."""
    received = pairs.sum(axis=0)
    expected = (pairs.sum(axis=1) / np.maximum(received.sum() - received, 1))[:, None] * received
    ratio = (pairs + PAIR_PRIOR_S) / (expected + PAIR_PRIOR_S)
    partners = ranked[:, None] & ranked
    partners.flat[:: len(ranked) + 1] = False
    least: Floats = np.fmin.reduce(np.where(partners, ratio * ratio.T, np.nan), axis=1)
    return least
