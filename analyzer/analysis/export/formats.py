"""Other tools' formats: the SNAP layout, RTTM, ELAN, GraphML and GEXF."""

import csv
import logging
import mimetypes
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from pympi import Eaf

from analyzer.analysis.export.files import write_csv
from analyzer.analysis.report.drawing import runs
from analyzer.analysis.speech import stretches
from analyzer.engine.board import PLAY_KINDS
from analyzer.engine.second import AWAY_COLUMN, SCREEN_COLUMN
from analyzer.engine.timeline import Timeline
from analyzer.setup.meeting import Meeting, Participant
from analyzer.setup.meeting_text import meeting_text
from analyzer.setup.sheets import as_text
from analyzer.sources.formats.snap import DECIMALS, ROWS_A_SECOND

log = logging.getLogger(__name__)

MARK_COLUMNS = ["time", "mark", "participant", "label", "role", "team", "approve", "fails"]
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_snap(timeline: Timeline, path: Path) -> None:
    """A person's own column holds `away`, and a row of zeros is unknown."""
    ids = timeline.roster.ids
    looks = np.nan_to_num(timeline.looks)
    own = np.arange(len(ids))
    looks[:, own, own] = looks[:, :, AWAY_COLUMN]
    weights = looks[:, :, [SCREEN_COLUMN, *own]].reshape(len(looks), -1).round(DECIMALS)
    titles = ["TIME", *(as_text(f"{id_}_TO_{to}") for id_ in ids for to in ("LAPTOP", *ids))]
    cells = ",%g" * weights.shape[1]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerow(titles)
        for second, row in enumerate(weights):
            line = cells % tuple(row.tolist())
            file.writelines(f"{second * ROWS_A_SECOND + i}{line}\n" for i in range(ROWS_A_SECOND))


def write_rttm(timeline: Timeline, path: Path) -> None:
    meeting, *speakers = (
        "_".join(t.split()) for t in (timeline.roster.meeting, *timeline.roster.ids)
    )
    spoken = sorted(
        (start, end, speaker)
        for speaker, shares in zip(speakers, timeline.speaking.T, strict=True)
        for start, end in stretches(shares)
    )
    lines = (
        f"SPEAKER {meeting} 1 {start:.4f} {end - start:.4f} <NA> <NA> {speaker} <NA> <NA>\n"
        for start, end, speaker in spoken
    )
    path.write_text("".join(lines), encoding="utf-8")
    if unknown_s := np.isnan(timeline.speaking).sum():
        log.warning(
            f"RTTM cannot mark speech as unknown: {unknown_s} person-seconds read as silent"
        )


def write_meeting(timeline: Timeline, path: Path, looks: str, turns: str | None) -> None:
    """Write the meeting file, and the marks, that read the SNAP and RTTM exports back."""
    roster = timeline.roster
    marks = pd.DataFrame(_marks(timeline), columns=MARK_COLUMNS).convert_dtypes()
    write_csv(marks.sort_values("time", kind="stable"), path.with_name("marks.csv"))
    meeting = Meeting(
        id=roster.meeting,
        participants=[
            Participant(id=s.id, name=s.name, player=s.player) for s in roster.participants
        ],
        layout="call" if roster.layout == "call" else "table",  # the looks need no geometry now
        window_s=roster.window_s,
        game=roster.game,
        deceivers=roster.deceivers,
        simulated=roster.simulated,
        looks=str(path.with_name(looks)),
        turns=turns and str(path.with_name(turns)),
        marks=str(path.with_name("marks.csv")),
    )
    text = meeting_text(meeting, path.parent, "Reads the exports beside it back.")
    path.write_text(text, encoding="utf-8")


def _marks(timeline: Timeline) -> Iterator[dict[str, object]]:
    for game in timeline.games:
        at = game.indices
        yield {"time": at[0], "mark": "start", "label": game.game}
        for gap in np.flatnonzero(np.diff(at) > 1):
            yield {"time": at[gap] + 1, "mark": "pause"}
            yield {"time": at[gap + 1], "mark": "resume"}
        for part in timeline.rounds:
            if part.game == game.game:
                yield {"time": part.indices[0], "mark": "round", "label": part.round}
        for mark in game.marks:
            if mark.kind in ("out", *PLAY_KINDS):
                time = np.clip(mark.second or 0, at[0], at[-1] + 1)
                row = {name: getattr(mark, name) for name in ("participant", "role", "fails")}
                people = {"team": "; ".join(mark.team), "approve": "; ".join(mark.approve)}
                yield {"time": time, "mark": mark.kind, **row, **people}
        if deceivers := [id_ for id_, role in game.roles.items() if role]:
            yield {"time": at[-1] + 1, "mark": "roles", "participant": ";".join(deceivers)}
        yield {"time": at[-1] + 1, "mark": "end"}


def write_elan(timeline: Timeline, path: Path, meeting: Meeting | None = None) -> None:
    """Write tiers of games and of each person's looks and speech, linked to a meeting's media."""
    eaf = Eaf(author="Meeting Analyzer")
    eaf.remove_tier("default")

    def tier(name: str, person: str | None, notes: list[tuple[float, float, str]]) -> None:
        eaf.add_tier(_xml(name), part=_xml(person))
        for start_s, end_s, text in notes:
            if (start := round(1000 * start_s)) < (end := round(1000 * end_s)):
                eaf.add_annotation(_xml(name), start, end, _xml(text))

    seconds = np.arange(timeline.length_s)
    played = [(span.game, np.isin(seconds, span.indices)) for span in timeline.games]
    tier("game", None, sorted((*run, game) for game, flags in played for run in runs(flags)))
    for seat, id_ in enumerate(timeline.roster.ids):
        looks = timeline.looks[:, seat]
        likeliest = np.where(np.isnan(looks[:, 0]), -1, looks.argmax(axis=1))
        targets = enumerate(timeline.targets)
        tier(
            f"{id_} looks",
            id_,
            sorted((*run, target) for i, target in targets for run in runs(likeliest == i)),
        )
        spoken = stretches(timeline.speaking[:, seat])
        tier(f"{id_} speech", id_, [(*stretch, "speaking") for stretch in spoken])
    for media in (meeting, *meeting.participants) if meeting else ():
        if (file := media.video or media.audio) and media.offset_s <= 0:  # ELAN cannot start late
            eaf.add_linked_file(
                Path(file).as_uri(),
                mimetype=mimetypes.guess_type(file)[0] or "video/*",
                time_origin=round(-1000 * media.offset_s),
            )
    eaf.to_file(path)


def write_graph(graph: nx.DiGraph[str], path: Path) -> None:
    graph = nx.relabel_nodes(graph, _xml)
    for attributes in (graph.graph, *graph.nodes.values()):
        attributes.update({name: _xml(value) for name, value in attributes.items()})
    (nx.write_gexf if path.suffix == ".gexf" else nx.write_graphml)(graph, path)


def _xml(value: Any) -> Any:
    return NOT_IN_XML.sub("\ufffd", value) if isinstance(value, str) else value
