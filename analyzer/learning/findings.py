"""Tests the DeceptionRank paper's descriptive findings, F1 to F6, on labelled games."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from analyzer.graph.deceptionrank import known_mean
from analyzer.graph.tally import LOOK_AT, SPEAK_TO, WATCHED_SPEAKING
from analyzer.learning import metrics, networks, splits
from analyzer.learning.games import Game
from analyzer.scoring.cues import strongest
from analyzer.second import Floats
from bridge.errors import UserError

PERMUTATIONS = 1999
LEVEL = 0.05  # the paper's, for each claim alone
ROLES = ("others", "deceivers")
PAIRS = ("other to other", "other to deceiver", "deceiver to other", "deceiver to deceiver")
# If everyone attends less to deceivers, that is not avoidance: deceivers must outdo the others.
CONTRASTS = {ROLES: np.array((-1, 1)), PAIRS: np.array((1, -1, -1, 1))}


class Claim(NamedTuple):
    finding: str
    measure: str
    lower: bool  # whether the paper found it lower for deceivers, or between them; else the same
    deceivers_won: bool | None = None  # the games that it is about
    needs_speech: bool = False


CLAIMS = (
    Claim("F1", "gaze entropy", lower=False, deceivers_won=True),
    Claim("F1", "gaze reciprocity", lower=False, deceivers_won=True),
    Claim("F2", "gaze entropy", lower=True, deceivers_won=False),
    Claim("F2", "gaze reciprocity", lower=True, deceivers_won=False),
    Claim("F3", "speaking", lower=True, needs_speech=True),
    Claim("F4", "attention while speaking", lower=True, deceivers_won=False, needs_speech=True),
    Claim("F5", "reciprocity while speaking", lower=True, deceivers_won=False, needs_speech=True),
    Claim("F6", "looking", lower=True),
    Claim("F6", "listening", lower=True, needs_speech=True),
    Claim("F6", "speaking to", lower=False, needs_speech=True),
)


@dataclass
class Finding:
    claim: Claim
    verdict: str
    basis: str  # the games that were measured, and any stand-in for what they lack
    cells: tuple[str, ...]  # ROLES or PAIRS
    means: Floats  # [cell]
    intervals: Floats  # [cell, 2]
    difference: float  # the cells weighed by CONTRASTS
    ci95: tuple[float, float]
    p_value: float


def measures(game: Game) -> dict[str, Floats]:
    """Return each measure for people [n], less the players' mean, or for pairs [n, n]."""
    game = networks.with_speech(game)
    means = networks.ffdins(game.looks, game.speaking, np.ones(len(game.index)))
    speaking, entropy, _, attention = networks.features(game.looks, game.speaking, means).T
    people = {
        "gaze entropy": entropy,
        "gaze reciprocity": _reciprocity(game.looks, np.ones_like(game.speaking)),
        "speaking": speaking,
        "attention while speaking": attention,
        "reciprocity while speaking": _reciprocity(game.looks, np.nan_to_num(game.speaking)),
    }
    players = ~np.isnan(game.deceiver)
    return {name: x - known_mean(x[players], axis=0) for name, x in people.items()} | {
        "looking": means[LOOK_AT],
        "listening": means[WATCHED_SPEAKING],
        "speaking to": means[SPEAK_TO],
    }


def _reciprocity(looks: Floats, weights: Floats) -> Floats:
    """Return [n]: how much each person's target looks back, over weighted seconds [T, n]."""
    back = looks[..., :-2].swapaxes(1, 2)
    targets = strongest(looks)[..., :-1] * weights[..., None] * ~np.isnan(back)
    total = targets.sum(axis=(0, 2))
    mean: Floats = np.nansum(targets * back, axis=(0, 2)) / np.where(total > 0, total, np.nan)
    return mean


def cell_means(values: Floats, roles: Floats) -> Floats:
    """Return [p, cell]: one game's mean in each of ROLES or PAIRS, for labellings [p, n]."""
    members = np.stack((roles == 0, roles == 1), axis=1).astype(float)
    sums, counts = members @ np.nan_to_num(values), members @ ~np.isnan(values)
    if values.ndim == 2:
        sums, counts = sums @ members.swapaxes(1, 2), counts @ members.swapaxes(1, 2)
    return np.reshape(sums / np.where(counts > 0, counts, np.nan), (len(roles), -1))


def findings(games: Sequence[Game]) -> list[Finding]:
    """Test each claim. One that cannot be tested is measured on the nearest stand-in."""
    games = [game for game in games if networks.has_gaze(game) and {0, 1} <= set(game.deceiver)]
    if len(games) < splits.MIN_GROUPS:
        raise UserError(
            f"the findings need {splits.MIN_GROUPS} games that have gaze and both roles; "
            f"this data set has {len(games)}"
        )
    rng = np.random.default_rng(0)
    groups = splits.groups(games)
    roles = splits.labellings(games, groups, PERMUTATIONS, rng)
    measured = [measures(game) for game in games]
    found = []
    for claim in CLAIMS:
        chosen, lacking = _games_for(claim, games)
        cells = np.array([cell_means(measured[i][claim.measure], roles[i]) for i in chosen])
        found.append(_finding(claim, cells, metrics.resamples(groups[chosen], rng), lacking))
    return found


def _games_for(claim: Claim, games: Sequence[Game]) -> tuple[list[int], list[str]]:
    """Return the games that bear on a claim, and what too few of them have."""
    chosen, lacking = list(range(len(games))), []
    tests = {
        "speech": [networks.has_speech(game) or not claim.needs_speech for game in games],
        "outcomes": [claim.deceivers_won in (None, game.deceivers_won) for game in games],
    }
    for need, passes in tests.items():
        if len(kept := [i for i in chosen if passes[i]]) >= splits.MIN_GROUPS:
            chosen = kept
        else:
            lacking.append(need)
    return chosen, lacking


def _finding(claim: Claim, cells: Floats, draws: Floats, lacking: list[str]) -> Finding:
    """Judge a claim from each game's cells [games, p, cell]."""

    names = ROLES if cells.shape[2] == len(ROLES) else PAIRS

    def interval(values: Floats) -> tuple[float, float]:
        if np.isnan(values).all():
            return np.nan, np.nan
        return metrics.interval(draws @ np.nan_to_num(values), draws @ ~np.isnan(values))

    gaps = cells @ CONTRASTS[names]
    difference, *null = known_mean(gaps, axis=0)
    p_value = (1 + (np.abs(null) >= abs(difference) - 1e-12).sum()) / (1 + len(null))
    differs = p_value < LEVEL
    if (~np.isnan(gaps[:, 0])).sum() < splits.MIN_GROUPS:
        verdict, p_value = "cannot be tested: too few games have it", np.nan
    elif lacking:
        verdict = f"cannot be tested without {' and '.join(lacking)}"
    elif (differs and difference < 0) if claim.lower else not differs:
        verdict = "reproduces"
    else:
        verdict = "does not reproduce"
    stand_ins = {"speech": "speech guessed", "outcomes": "any outcome"}
    return Finding(
        claim=claim,
        verdict=verdict,
        basis=", ".join([f"{len(cells)} games", *(stand_ins[need] for need in lacking)]),
        cells=names,
        means=known_mean(cells[:, 0], axis=0),
        intervals=np.array([interval(cell) for cell in cells[:, 0].T]),
        difference=float(difference),
        ci95=interval(gaps[:, 0]),
        p_value=float(p_value),
    )
