"""The paper's networks and features over any stretch of a game, as the engine's tally has them."""

from dataclasses import replace

import numpy as np

from analyzer.graph.deceptionrank import known_mean
from analyzer.graph.periods import TIE
from analyzer.graph.tally import LOOK_AT, WATCHED_SPEAKING
from analyzer.learning.games import Game, Ints
from analyzer.scoring.cues import strongest
from analyzer.second import Floats


def has_speech(game: Game) -> bool:
    return not np.isnan(game.speaking).all()


def has_gaze(game: Game) -> bool:
    """Tell whether the gaze of two or more people is known."""
    return bool((~np.isnan(game.looks[..., 0])).any(axis=0).sum() > 1)


def with_speech(game: Game) -> Game:
    """Where no speech is known, guess that whoever most of the others watch is speaking."""
    if has_speech(game):
        return game
    gaze = strongest(game.looks)
    known = gaze.any(axis=2)
    watchers = known.sum(axis=1, keepdims=True) - known
    guess = gaze[..., :-1].sum(axis=1).round(6) > watchers / 2
    return replace(game, speaking=np.where(watchers > 0, guess, np.nan))


def ffdins(looks: Floats, speaking: Floats, weights: Floats) -> Floats:
    """Return [4, n, n] as `Tally.means` does, with each of the T seconds weighted."""
    n = speaking.shape[1]
    gaze = np.nan_to_num(looks[..., :n]) * weights[:, None, None]
    known = ~np.isnan(looks[..., 0]) * weights[:, None]
    heard, spoke = ~np.isnan(speaking), np.nan_to_num(speaking)
    listening = np.einsum("tuv,tv->uv", gaze, spoke)
    sums = np.array((gaze.sum(axis=0), np.einsum("tuv,tu->uv", gaze, spoke), listening, listening))
    counts = np.empty_like(sums)
    counts[0], counts[1] = known.sum(axis=0)[:, None], (known * heard).sum(axis=0)[:, None]
    counts[2], counts[3] = known.T @ heard, known.T @ spoke
    means: Floats = sums / np.where((counts > 0) & ~np.eye(n, dtype=bool), counts, np.nan)
    return means


def periods(looks: Floats) -> Ints:
    """Return [T, n]: a number for each period of steady gaze, unique to it; 0 where unknown."""
    top = looks >= looks.max(axis=2, keepdims=True) - TIE
    begins = np.ones(top.shape[:2], bool)
    begins[1:] = (top[1:] != top[:-1]).any(axis=2)
    return np.where(top.any(axis=2), begins.T.cumsum().reshape(begins.T.shape).T, 0)


def gaze_entropy(looks: Floats) -> Floats:
    """Return [n]: the entropy of each person's periods, as `GazePeriods.entropy` does."""
    numbers = periods(looks)
    log_duration = np.log(np.bincount(numbers.ravel())[numbers])
    return np.subtract(np.log(len(looks)), known_mean(np.where(numbers, log_duration, np.nan), 0))


def features(looks: Floats, speaking: Floats, means: Floats) -> Floats:
    """Return the paper's four features [n, 4], in the order of `standing.FEATURES`."""
    in_degree = known_mean(means[[LOOK_AT, WATCHED_SPEAKING]], axis=1) * (speaking.shape[1] - 1)
    return np.array((known_mean(speaking, axis=0), gaze_entropy(looks), *in_degree)).T
