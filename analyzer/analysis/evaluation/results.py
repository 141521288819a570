"""Turns out-of-game scores into the rows that `evaluate` reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct
from scipy.stats import t as student

from analyzer.analysis.evaluation import metrics
from analyzer.common.arrays import Floats, Ints
from analyzer.evidence.method import UNREFITTED_SPREAD, WHOLE

# So few games can agree by luck, and then every resample does too. Their interval is made at least
# as wide as the spread of permuted roles.
FEW_GROUPS = 15


class Result(Struct, kw_only=True):
    method: str
    window_s: int | None  # None is the whole game
    auroc: float
    ci95: tuple[float, float]
    p_value: float = 1.0  # counting every row of the table
    p_alone: float = 1.0
    outcome: Literal["deceivers won", "deceivers lost"] | None = None
    games: int
    rows: int
    auroc_within_games: float | None = None
    top_suspect: float | None = None
    top_suspect_chance: float | None = None
    brier: float | None = None
    brier_base_rate: float | None = None
    brier_difference_ci95: tuple[float, float] | None = None
    calibration_error: float | None = None
    calibration: list[metrics.CalibrationBin] = []
    f1: float | None = None
    precision: float | None = None
    recall: float | None = None
    fnr: float | None = None
    fpr: float | None = None


@dataclass
class Scores:
    """One method's scores for every game."""

    name: str
    # For each game, [p, w, n] less the base rate, where p is 1 unless refitted for each labelling.
    evidence: list[Floats]
    base_rates: list[float] | None  # of each game; None if the scores are not probabilities
    trained: bool


class Truth(NamedTuple):
    roles: list[Floats]  # for each game, [p, n]: the true labelling first
    lengths: list[Ints]  # for each game, each span's window
    groups: Ints


def table(
    methods: Sequence[Scores], truth: Truth, chosen: Sequence[int], rng: np.random.Generator
) -> list[Result]:
    """Return a row for each method and window that has both roles among the chosen games."""
    draws = metrics.resamples(truth.groups[list(chosen)], rng)
    windows = sorted({int(s) for game in chosen for s in truth.lengths[game]} - {WHOLE})
    found = [
        row
        for scores in methods
        for window_s in (*windows, WHOLE)
        if (row := _row(scores, truth, chosen, window_s, draws))
    ]
    if not found:
        return []
    z = np.array([deviations for _, deviations in found])
    for (result, _), *p in zip(found, *metrics.p_values(z[:, 0], z[:, 1:]), strict=True):
        result.p_alone, result.p_value = map(float, p)
    return [result for result, _ in found]


def _row(
    scores: Scores, truth: Truth, chosen: Sequence[int], window_s: int, draws: Floats
) -> tuple[Result, Floats] | None:
    """Return the result, and each labelling's AUROC in standard deviations of the null."""
    parts = []
    for number, game in enumerate(chosen):
        values, labels = scores.evidence[game], truth.roles[game]
        wanted = (truth.lengths[game] == window_s)[:, None] & ~np.isnan(values[0] + labels[0])
        span, seat = np.nonzero(wanted)
        parts.append((values[:, span, seat], labels[:, seat], np.full(len(span), number), span))
    evidence, labellings, games, spans = map(np.hstack, zip(*parts, strict=True))
    score, roles, count = evidence[0].astype(float), labellings[0], len(chosen)
    if len(np.unique(roles)) < 2:
        return None
    aurocs = metrics.aurocs(evidence, labellings)
    deviations = (aurocs - aurocs[1:].mean()) / (aurocs[1:].std() or np.inf)
    if scores.trained and len(evidence) == 1:
        deviations[0] /= UNREFITTED_SPREAD
    wins = metrics.wins(score, roles, games, count)
    deceivers, others = np.bincount(games, roles, count), np.bincount(games, 1 - roles, count)
    bounds = metrics.interval(
        ((draws @ wins) * draws).sum(axis=1), (draws @ deceivers) * (draws @ others)
    )
    widening = UNREFITTED_SPREAD if scores.trained else 1  # resampling refits nothing
    reach = widening * (bounds - aurocs[0])
    if (groups := len(np.unique(truth.groups[list(chosen)]))) < FEW_GROUPS:
        chance = student.ppf(0.975, max(groups - 1, 1)) * aurocs[1:].std()
        reach = np.array([min(reach[0], -chance), max(reach[1], chance)])
    low, high = np.clip(aurocs[0] + reach, 0, 1)
    result = Result(
        method=scores.name,
        window_s=None if window_s == WHOLE else window_s,
        auroc=float(aurocs[0]),
        ci95=(float(low), float(high)),
        games=len(np.unique(games)),
        rows=len(roles),
    )
    if pairs := deceivers @ others:
        result.auroc_within_games = float(wins.trace() / pairs)
    if top := metrics.top_suspect(score, roles, spans * count + games):
        result.top_suspect, result.top_suspect_chance = top
    if scores.base_rates is not None:
        base = np.array(scores.base_rates)[list(chosen)][games]
        _add_calibration(result, base, score, roles, games, draws)
    return result, deviations


def _add_calibration(
    result: Result, base: Floats, evidence: Floats, roles: Floats, games: Ints, draws: Floats
) -> None:
    error, base_error = (base + evidence - roles) ** 2, (base - roles) ** 2
    result.brier, result.brier_base_rate = float(error.mean()), float(base_error.mean())
    excess, rows = (np.bincount(games, x, draws.shape[1]) for x in (error - base_error, None))
    result.brier_difference_ci95 = metrics.interval(draws @ excess, draws @ rows)
    result.calibration = bins = metrics.calibration(base + evidence, roles)
    result.calibration_error = sum(b.rows * abs(b.predicted - b.observed) for b in bins) / len(
        roles
    )
    for name, value in metrics.decisions(np.heaviside(evidence, 0), roles).items():
        setattr(result, name, value)
