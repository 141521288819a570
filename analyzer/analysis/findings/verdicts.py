"""Tests the DeceptionRank paper's descriptive findings, F1 to F6, on labelled games."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analyzer.analysis.dataset.games import LabelledGame
from analyzer.analysis.evaluation import metrics, splits
from analyzer.analysis.findings.claims import CLAIMS, PAIRS, ROLES, Claim
from analyzer.common.arrays import Floats, Ints
from analyzer.engine.graph.deceptionrank import known_mean
from analyzer.evidence.gaze import columns
from bridge.errors import UserError

PERMUTATIONS = 1999
LEVEL = 0.05  # the paper's, for each claim alone
MIN_GAMES = 5  # resampling fewer gives an interval that is far too narrow
# "No difference" needs an interval that rules out a large one: this many standard deviations.
LARGE = 0.8
TOO_FEW = "too few games to tell"
# If everyone attends less to deceivers, that is not avoidance: deceivers must outdo the others.
CONTRASTS = {ROLES: np.array((-1, 1)), PAIRS: np.array((1, -1, -1, 1))}


@dataclass
class Finding:
    claim: Claim
    verdict: str
    basis: str  # the games that were measured
    means: Floats  # [cell]
    intervals: Floats  # [cell, 2]
    difference: float  # the cells weighed by CONTRASTS
    ci95: tuple[float, float]
    p_value: float


def measures(game: LabelledGame) -> dict[str, Floats]:
    """Return the study's columns for pairs [n, n], and for people [n] less the players' mean."""
    people, pairs = columns.measure(game, game.games[0])
    players = ~np.isnan(game.deceiver)
    return {name: x - known_mean(x[players], axis=0) for name, x in people.items()} | pairs


def cell_means(values: Floats, roles: Floats) -> Floats:
    """Return [p, cell]: one game's mean in each of ROLES or PAIRS, for labellings [p, n]."""
    members = np.stack((roles == 0, roles == 1), axis=1).astype(float)
    sums, counts = members @ np.nan_to_num(values), members @ ~np.isnan(values)
    if values.ndim == 2:
        sums, counts = sums @ members.swapaxes(1, 2), counts @ members.swapaxes(1, 2)
    return np.reshape(sums / np.where(counts > 0, counts, np.nan), (len(roles), -1))


def findings(games: Sequence[LabelledGame]) -> list[Finding]:
    """Test each claim. Where no game has an outcome, a claim about one is measured on them all."""
    games = [game for game in games if game.has_gaze and {0, 1} <= set(game.deceiver)]
    if not games:
        raise UserError("the findings need games that have gaze and both roles; there are none")
    rng = np.random.default_rng(0)
    groups = splits.groups(games)
    roles = splits.labellings(games, groups, PERMUTATIONS, rng)
    measured = [measures(game) for game in games]
    outcomes = any(game.deceivers_won is not None for game in games)
    found = []
    for claim in CLAIMS:
        wanted = claim.deceivers_won if outcomes else None
        about = [i for i, game in enumerate(games) if wanted in (None, game.deceivers_won)]
        cells = {i: cell_means(measured[i][claim.column], roles[i]) for i in about}
        chosen = [i for i in about if np.isfinite(cells[i][0]).all()]
        finding = _estimate(claim, np.array([cells[i] for i in chosen]), groups[chosen], rng)
        lacks = {
            "speech": claim.needs_speech and not any(game.has_speech for game in games),
            "outcomes": wanted != claim.deceivers_won,
        }
        if lacking := [need for need, missing in lacks.items() if missing]:
            finding.verdict = f"cannot be tested without {' and '.join(lacking)}"
            finding.basis += ", any outcome" * (lacks["outcomes"] and bool(chosen))
        elif len(chosen) < MIN_GAMES:
            finding.verdict = f"{TOO_FEW}: {_shortage(wanted, len(chosen), len(about), len(games))}"
            finding.ci95, finding.p_value = (np.nan, np.nan), np.nan
            finding.intervals[:] = np.nan
        else:
            spread = np.mean([np.nanstd(measured[i][claim.column]) for i in chosen])
            finding.verdict = _verdict(finding, LARGE * float(spread))
        found.append(finding)
    return found


def _shortage(deceivers_won: bool | None, usable: int, about: int, games: int) -> str:
    cause = f"there are {games}"
    if usable < about:
        cause = f"it could be measured in {usable} of {games}"
    elif deceivers_won is not None:
        cause = f"deceivers {'won' if deceivers_won else 'lost'} {about} of {games}"
    return f"{cause}, and it needs {MIN_GAMES}"


def _verdict(found: Finding, large: float) -> str:
    low, high = found.ci95
    if found.p_value < LEVEL:
        return "reproduces" if found.claim.lower and found.difference < 0 else "does not reproduce"
    if found.claim.lower and low >= -large:
        return "does not reproduce"
    if not found.claim.lower and max(-low, high) <= large:
        return "reproduces"
    return f"{TOO_FEW}: the interval holds both no difference and a large one"


def _estimate(claim: Claim, cells: Floats, groups: Ints, rng: np.random.Generator) -> Finding:
    """Estimate a claim's difference from each game's cells [games, p, cell]."""
    if not len(cells):
        unknown = np.full((len(claim.cells), 2), np.nan)
        return Finding(
            claim, "", "0 games", unknown[:, 0], unknown, np.nan, (np.nan, np.nan), np.nan
        )
    draws = metrics.resamples(groups, rng)

    def interval(values: Floats) -> tuple[float, float]:
        return metrics.interval(draws @ values, draws.sum(axis=1))

    gaps = cells @ CONTRASTS[claim.cells]
    difference, *null = known_mean(gaps, axis=0)
    return Finding(
        claim=claim,
        verdict="",
        basis=f"{len(cells)} game{'s' * (len(cells) > 1)}",
        means=cells[:, 0].mean(axis=0),
        intervals=np.array([interval(cell) for cell in cells[:, 0].T]),
        difference=float(difference),
        ci95=interval(gaps[:, 0]),
        p_value=float((1 + (np.abs(null) >= abs(difference) - 1e-12).sum()) / (1 + len(null))),
    )
