"""The report: one HTML file with no scripts, that loads nothing."""

from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
import numpy as np

from analyzer.analysis import codebook
from analyzer.analysis.measures import Measures
from analyzer.analysis.report import drawing, gaps, labels, pairs
from analyzer.analysis.report.story import story
from analyzer.common.arrays import Floats
from analyzer.common.outputs import check_output, write_whole
from analyzer.engine.graph.deceptionrank import known_mean
from analyzer.engine.timeline import Span, Timeline
from bridge.messages import DISCLAIMER

if TYPE_CHECKING:
    from analyzer.analysis.tables import Analysis

PAGE_START = b"<!doctype html>\n<!-- A Meeting Analyzer report -->"
THIN_SHARE = 0.5  # measures from less of the game than this get a warning


def pages() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("analyzer.analysis.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.tests["known"] = _known
    templates.tests["numbered"] = str.isdigit
    templates.filters["highest"] = lambda values: float(np.nan_to_num(values).max()) or 1.0
    templates.filters["shown"] = _shown
    return templates


def write_report(analysis: Analysis, path: Path) -> None:
    timeline, source = analysis.timeline, analysis.source
    check_output(path, source.files, ours=PAGE_START)
    page = (
        pages()
        .get_template("report.html")
        .render(
            roster=timeline.roster,
            names=labels.shown_names(timeline.roster.participants),
            length_s=timeline.length_s,
            title=source.files[0].name if source.found else timeline.roster.meeting,
            notices=timeline.notices,
            whereabouts=source.found.whereabouts if source.found else {},
            games=[_game(timeline, measures) for measures in analysis.by_game],
            version=version("meeting-analyzer"),
            disclaimer=DISCLAIMER,
            codebook=codebook,
            draw=drawing,
            gaps=gaps,
            width_em=labels.width_em,
        )
    )
    write_whole(path, PAGE_START + page.encode())


def _known(values: Floats) -> bool:
    return bool(np.isfinite(values).any())


def _shown(value: float, form: str) -> str:
    if value != value:
        return "\N{EN DASH}"
    return drawing.clock(value) if form == "clock" else format(value, form)


def _game(timeline: Timeline, measures: Measures) -> dict[str, Any]:
    span, people, ids = measures.span, measures.people, timeline.roster.ids
    assert span.last, "a model has scored the timeline"
    start_s, end_s = int(span.indices[0]), int(span.indices[-1]) + 1
    roles = [span.roles.get(id_) for id_ in ids]
    rounds = [part for part in timeline.rounds if part.game == span.game]
    known_shares = np.array([people["gaze_known_share"], people["speech_known_share"]])
    thin = (known_shares < THIN_SHARE) & (known_shares > 0)  # what is wholly unknown has a dash
    return {
        "name": span.game,
        "start_s": start_s,
        "end_s": end_s,
        "scored_s": len(span.indices),
        "rounds": [
            (100 * (part.indices[0] - start_s) / (end_s - start_s), part.round, part.indices[0])
            for part in rounds
            if len(rounds) > 1
        ],
        "people": people,
        "pairs": measures.pairs,
        "gaze": _known(measures.pairs["look_at"]),
        "speech": _known(people["speaking"]),
        "faces": (people["face_found_share"] > 0).any(),
        "players": [i for i, seat in enumerate(timeline.roster.participants) if seat.player],
        "deceiver": roles,
        "thin": np.flatnonzero(thin.any(axis=0)).tolist(),
        "avoided": pairs.avoiding(measures.pairs["look_at_s"]),
        "mutual": pairs.top_pairs(measures.pairs["mutual_gaze_s"]),
        "last": span.last,
        "story": story(
            timeline.roster, [m for m in span.marks if (m.second or 0) <= span.last.second]
        ),
        "verdict": _verdict(people["suspicion"], np.array(roles, np.float64)),
        **_lanes(timeline, span),
    }


def _lanes(timeline: Timeline, span: Span) -> dict[str, Any]:
    """Return [n, column] series over the game, blank in its pauses."""
    indices = span.indices
    n = len(timeline.names)

    def columns(values: Floats) -> Floats:
        played = np.full((indices[-1] - indices[0] + 1, *values.shape[1:]), np.nan)
        played[indices - indices[0]] = values[indices]
        return drawing.binned(played).T

    others = np.where(np.eye(n, dtype=bool), np.nan, timeline.looks[:, :, :n])
    suspicion, low, high, _ = columns(timeline.scores)
    return {
        "paused": np.isnan(columns(np.ones(timeline.length_s))),
        "speaking": columns(timeline.speaking),
        "watched": columns(known_mean(others, axis=1)),
        "looks": columns(timeline.looks).swapaxes(0, 1),  # [n, target, column]
        "suspicion": suspicion,
        "low": low,
        "high": high,
    }


def _verdict(suspicion: Floats, deceiver: Floats) -> dict[str, Any] | None:
    """Compare the last scores with the roles, if both sides have someone who was scored."""
    scored = np.isfinite(suspicion)
    leads = suspicion[scored & (deceiver == 1), None] - suspicion[scored & (deceiver == 0)]
    if not leads.size:
        return None
    return {
        "auroc": (np.sign(leads).mean() + 1) / 2,
        "pairs": leads.size,
        "scored": int(scored.sum()),
        "places": [  # each deceiver's seat, place, and how many share that place
            (seat, 1 + (suspicion > suspicion[seat]).sum(), (suspicion == suspicion[seat]).sum())
            for seat in np.flatnonzero(scored & (deceiver == 1)).tolist()
        ],
    }
