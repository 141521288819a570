"""Every predictor that was tried on the public games. Most are not in the product."""

from itertools import combinations

import numpy as np

from analyzer.analysis.dataset.games import LabelledGame
from analyzer.common.arrays import Floats, Ints
from analyzer.evidence.gaze.cues import strongest
from analyzer.evidence.gaze.paper import with_speech
from analyzer.evidence.method import window_lengths

EARLY_S = 300
MAX_PLAYERS = 12  # for a posterior over every set of deceivers
PAIR_EFFECT = 0.5  # what a posterior expects of a deceiving pair, in standard deviations
STATES = 16
LEAK = 0.1  # of the recurrent state, which so remembers about ten seconds


def _table(game: LabelledGame) -> tuple[Floats, Floats, Floats, Floats]:
    """Return the gaze, its part on people, each person's share of watchers, and third parties'."""
    gaze = strongest(game.looks)
    at, n = gaze[..., :-1], gaze.shape[1]
    return gaze, at, at.sum(axis=1) / (n - 1), (at.sum(axis=1, keepdims=True) - at) / (n - 2)


def person_cues(game: LabelledGame) -> dict[str, Floats]:
    """Return each cue [n] over the whole game."""
    gaze, at, watched, others = _table(game)
    shifts = 1 - (gaze * np.concatenate((gaze[:1], gaze[:-1]))).sum(axis=2)
    shares, half = at.sum(axis=0) / at.sum(axis=(0, 2))[:, None], len(gaze) // 2

    def when_watched(x: Floats) -> Floats:
        return np.subtract(*(np.average(x, axis=0, weights=w) for w in (watched, 1 - watched)))

    return {
        "watched": watched.mean(axis=0),
        "watched by most of the table": (watched > 0.5).mean(axis=0),
        "watched late less early": watched[half:].mean(axis=0) - watched[:half].mean(axis=0),
        "gaze shifts": shifts.mean(axis=0),
        "gaze shifts when watched": when_watched(shifts),
        "looks away": gaze[..., -1].mean(axis=0),
        "looks away when watched": when_watched(gaze[..., -1]),
        "returns gaze": (at * at.swapaxes(1, 2)).sum(axis=(0, 2)) / at.sum(axis=(0, 1)),
        "looks where others look": (at * others).sum(axis=(0, 2)) / at.sum(axis=(0, 2)),
        "spreads gaze evenly": -(shares * np.log(shares + 1e-9)).sum(axis=1),
    }


def pair_cues(game: LabelledGame) -> dict[str, Floats]:
    """Return each cue [n, n] over the whole game, less what each of the two does with anyone."""
    _, at, watched, others = _table(game)
    surprise = at - at.mean(axis=0)

    def rate(when: Floats) -> Floats:
        return np.log(((at * when).sum(axis=0) + 2) / (when.sum(axis=0) + 10))

    seconds = np.arange(len(at))[:, None, None]
    cues = {
        "look at each other": rate(seconds >= 0),
        "look at each other early": rate(seconds < EARLY_S),
        "look when the table does": rate(others >= 0.5),
        "look when nobody else does": rate(others < 1e-9),
        "look when watched": rate((watched > 0.5)[..., None]),
        "look at the same people": np.einsum("tuk,tvk->uv", surprise, surprise),
        "are looked at in turn": np.log(np.einsum("tku,tkv->uv", at[:-1], at[1:]) + 2),
    }
    return {name: _residual(values) for name, values in cues.items()}


def _residual(values: Floats) -> Floats:
    n, pairs = len(values), 1 - np.eye(len(values))
    mutual = (values + values.T) * pairs
    own = mutual.sum(axis=1)
    rest = (mutual - (own[:, None] + own) / (n - 2) + own.sum() / ((n - 1) * (n - 2))) * pairs
    return np.divide(rest, np.sqrt((rest**2).sum() / pairs.sum()))


def set_posterior(pairs: Floats, deceivers: int) -> Floats:
    """Return each person's chance [n] of being in the deceivers' set, less their even share."""
    n = len(pairs)
    if n > MAX_PLAYERS:
        return np.full(n, np.nan)
    sets = np.eye(n)[list(combinations(range(n), deceivers))].sum(axis=1)
    likelihood = np.exp(PAIR_EFFECT * ((sets @ pairs) * sets).sum(axis=1) / 2)
    return np.subtract(likelihood @ sets / likelihood.sum(), deceivers / n)


def temporal_graph(network: str, game: LabelledGame, spans: Ints) -> Floats:
    """Return states [w, n, STATES] for one-minute spans; the whole game has their mean.

    As in TGCN, two graph convolutions with mean pooling feed a recurrent layer that all people
    share. Their weights are random and fixed, and only the read-out is trained, so that it can
    be refitted for every permutation.
    """
    speaking, at = with_speech(game).speaking, strongest(game.looks)[..., :-1]
    edges = {"look_at": 1.0, "speak_to": speaking[..., None], "listen_to": speaking[:, None]}
    minutes = spans[window_lengths(spans) == 60]
    graphs = (at * edges[network])[minutes[:, 0] + np.arange(60)[:, None]]  # [60, w, n, n]
    linked = graphs + graphs.swapaxes(2, 3) + np.eye(at.shape[1])
    pooling = linked / linked.sum(axis=3, keepdims=True)
    x = np.stack((graphs.sum(axis=2), graphs.sum(axis=3), np.ones(graphs.shape[:3])), axis=3)
    rng = np.random.default_rng(0)
    for _ in range(2):
        both = np.concatenate((x, pooling @ x), axis=3)
        x = np.tanh(both @ rng.normal(0, both.shape[3] ** -0.5, (both.shape[3], STATES)))
    recurrent = rng.normal(0, 0.9 * STATES**-0.5, (STATES, STATES))
    state, mean = np.zeros((2, *x.shape[1:]))
    for second in x:
        state += LEAK * (np.tanh(second + state @ recurrent) - state)
        mean += state / len(x)
    return np.concatenate((mean, mean.mean(axis=0, keepdims=True)))
