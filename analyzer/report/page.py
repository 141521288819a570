"""The report: one HTML file with no scripts, that loads nothing."""

import itertools
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from analyzer.graph.deceptionrank import known_mean
from analyzer.outputs import check_output
from analyzer.report import codebook, drawing
from analyzer.report.history import History
from analyzer.report.measures import Measures
from analyzer.second import Floats
from bridge.messages import DISCLAIMER

PAGE_START = b"<!doctype html>\n<!-- A Meeting Analyzer report -->"
PAIRS_LISTED = 5
THIN_SHARE = 0.5  # measures from less of the game than this get a warning


def pages() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("analyzer.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.tests["known"] = lambda values: bool(np.isfinite(values).any())
    templates.filters["highest"] = lambda values: float(np.nan_to_num(values).max()) or 1.0
    templates.filters["shown"] = _shown
    return templates


def write_page(history: History, games: list[Measures], path: Path) -> None:
    check_output(path, history.source.files, ours=PAGE_START)
    template = pages().get_template("report.html")
    page = template.render(
        roster=history.roster,
        names=history.names,
        length_s=len(history.seconds),
        model=games[0].span.last.model,
        games=[_game(history, measures) for measures in games],
        version=version("meeting-analyzer"),
        disclaimer=DISCLAIMER,
        codebook=codebook,
        draw=drawing,
    )
    path.write_bytes(PAGE_START + page.encode())


def _shown(value: float, form: str) -> str:
    if value != value:
        return "\N{EN DASH}"
    return drawing.clock(value) if form == "clock" else format(value, form)


def _game(history: History, measures: Measures) -> dict[str, Any]:
    span, people = measures.span, measures.people
    start_s, end_s = int(span.indices[0]), int(span.indices[-1]) + 1
    roles = [history.roles.get(span.game, {}).get(id_) for id_ in history.roster.ids]
    known_shares = np.array([people["gaze_known_share"], people["speech_known_share"]])
    thin = (known_shares < THIN_SHARE) & known_shares.any(axis=1, keepdims=True)
    return {
        "name": span.game,
        "start_s": start_s,
        "end_s": end_s,
        "scored_s": len(span.indices),
        "rounds": [
            (100 * (part.indices[0] - start_s) / (end_s - start_s), part.round)
            for part in history.rounds
            if part.game == span.game and part.last.round is not None
        ],
        "people": people,
        "pairs": measures.pairs,
        "turns": measures.turns,
        "deceiver": roles,
        "thin": np.flatnonzero(thin.any(axis=0)).tolist(),
        "avoided": _top_pairs(measures.pairs["avoidance"]),
        "mutual": _top_pairs(measures.pairs["mutual_gaze_s"]),
        "scores": list(span.last.participants.values()),
        "base_rate": span.last.base_rate,
        "verdict": _verdict(people["suspicion"], np.array(roles, np.float64)),
        **_timelines(history, span.indices),
    }


def _timelines(history: History, indices: np.ndarray) -> dict[str, Any]:
    """Return [n, column] series over the game, blank in its pauses."""
    n = len(history.names)

    def columns(values: Floats) -> Floats:
        played = np.full((indices[-1] - indices[0] + 1, *values.shape[1:]), np.nan)
        played[indices - indices[0]] = values[indices]
        return drawing.binned(played).T

    others = np.where(np.eye(n, dtype=bool), np.nan, history.looks[:, :, :n])
    suspicion, low, high, _ = columns(history.scores)
    return {
        "paused": np.isnan(columns(np.ones(len(history.seconds)))),
        "speaking": columns(history.speaking),
        "watched": columns(known_mean(others, axis=1)),
        "gaze_known": columns(np.isfinite(history.looks[:, :, 0]).astype(float)),
        "suspicion": suspicion,
        "low": low,
        "high": high,
    }


def _top_pairs(values: Floats) -> list[tuple[int, int]]:
    pairs = [pair for pair in itertools.combinations(range(len(values)), 2) if values[pair] > 0]
    return sorted(pairs, key=lambda pair: -values[pair])[:PAIRS_LISTED]


def _verdict(suspicion: Floats, deceiver: Floats) -> dict[str, Any] | None:
    """Compare the last scores with the roles, if both sides have someone who was scored."""
    scored = np.isfinite(suspicion)
    gaps = suspicion[scored & (deceiver == 1), None] - suspicion[scored & (deceiver == 0)]
    if not gaps.size:
        return None
    return {
        "auroc": (np.sign(gaps).mean() + 1) / 2,
        "pairs": gaps.size,
        "scored": int(scored.sum()),
        "places": [
            (seat, 1 + int((suspicion > suspicion[seat]).sum()))
            for seat in np.flatnonzero(scored & (deceiver == 1)).tolist()
        ],
    }
