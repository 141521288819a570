"""Other tools' formats: the SNAP layout, RTTM, ELAN, GraphML and GEXF."""

import csv
import itertools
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

from analyzer.meeting import Meeting, Participant
from analyzer.replay.snap import DECIMALS, ROWS_A_SECOND
from analyzer.report.drawing import runs
from analyzer.report.files import write_csv
from analyzer.report.history import History
from analyzer.report.meeting_text import meeting_text
from analyzer.report.speech import stretches
from analyzer.second import AWAY_COLUMN, SCREEN_COLUMN
from analyzer.sheets import as_text

log = logging.getLogger(__name__)

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_snap(history: History, path: Path) -> None:
    """A person's own column holds `away`, and a row of zeros is unknown."""
    ids = history.roster.ids
    looks = np.nan_to_num(history.looks)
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


def write_rttm(history: History, path: Path) -> None:
    meeting, *speakers = (
        "_".join(t.split()) for t in (history.roster.meeting, *history.roster.ids)
    )
    spoken = sorted(
        (start, end, speaker)
        for speaker, shares in zip(speakers, history.speaking.T, strict=True)
        for start, end in stretches(shares)
    )
    lines = (
        f"SPEAKER {meeting} 1 {start:.4f} {end - start:.4f} <NA> <NA> {speaker} <NA> <NA>\n"
        for start, end, speaker in spoken
    )
    path.write_text("".join(lines), encoding="utf-8")
    if unknown_s := np.isnan(history.speaking).sum():
        log.warning(
            f"RTTM cannot mark speech as unknown: {unknown_s} person-seconds read as silent"
        )


def write_meeting(history: History, path: Path, looks: str, turns: str | None) -> None:
    """Write the meeting file, and the marks, that read the SNAP and RTTM exports back."""
    roster = history.roster
    marks = pd.DataFrame(_marks(history), columns=["time", "mark", "participant", "label"])
    write_csv(marks.sort_values("time", kind="stable"), path.with_name("marks.csv"))
    meeting = Meeting(
        id=roster.meeting,
        participants=[
            Participant(id=s.id, name=s.name, player=s.player) for s in roster.participants
        ],
        layout="call" if roster.layout == "call" else "table",  # the looks need no geometry now
        window_s=roster.window_s,
        deceivers=roster.deceivers,
        simulated=roster.simulated,
        looks=str(path.with_name(looks)),
        turns=turns and str(path.with_name(turns)),
        marks=str(path.with_name("marks.csv")),
    )
    text = meeting_text(meeting, path.parent, "Reads the exports beside it back.")
    path.write_text(text, encoding="utf-8")


def _marks(history: History) -> Iterator[tuple[int, str, str | None, str | None]]:
    for game in history.games:
        at = game.indices
        yield at[0], "start", None, game.game
        for gap in np.flatnonzero(np.diff(at) > 1):
            yield at[gap] + 1, "pause", None, None
            yield at[gap + 1], "resume", None, None
        for name, seconds in itertools.groupby(at, lambda second: history.seconds[second].round):
            if name is not None:
                yield next(seconds), "round", None, name
        for seat, playing in zip(history.roster.participants, history.suspects[at].T, strict=True):
            if seat.player and not playing.all():
                yield at[playing.argmin()], "out", seat.id, None
        if deceivers := [id_ for id_, role in history.roles.get(game.game, {}).items() if role]:
            yield at[-1] + 1, "roles", ";".join(deceivers), None
        yield at[-1] + 1, "end", None, None


def write_elan(history: History, path: Path) -> None:
    """Write a tier of looks and one of speech for each person, and one of games."""
    eaf = Eaf(author="Meeting Analyzer")
    eaf.remove_tier("default")

    def tier(name: str, person: str | None, notes: list[tuple[float, float, str]]) -> None:
        eaf.add_tier(_xml(name), part=_xml(person))
        for start_s, end_s, text in notes:
            if (start := round(1000 * start_s)) < (end := round(1000 * end_s)):
                eaf.add_annotation(_xml(name), start, end, _xml(text))

    seconds = np.arange(len(history.seconds))
    played = [(span.game, np.isin(seconds, span.indices)) for span in history.games]
    tier("game", None, sorted((*run, game) for game, flags in played for run in runs(flags)))
    for seat, id_ in enumerate(history.roster.ids):
        looks = history.looks[:, seat]
        likeliest = np.where(np.isnan(looks[:, 0]), -1, looks.argmax(axis=1))
        targets = enumerate(history.targets)
        tier(
            f"{id_} looks",
            id_,
            sorted((*run, target) for i, target in targets for run in runs(likeliest == i)),
        )
        spoken = stretches(history.speaking[:, seat])
        tier(f"{id_} speech", id_, [(*stretch, "speaking") for stretch in spoken])
    meeting = history.source.meeting
    for media in (meeting, *meeting.participants):
        if media.video and media.offset_s <= 0:  # ELAN cannot start a video late
            eaf.add_linked_file(
                Path(media.video).as_uri(),
                mimetype=mimetypes.guess_type(media.video)[0] or "video/*",
                time_origin=round(-1000 * media.offset_s),
            )
    eaf.to_file(path)


def write_graph(graph: "nx.DiGraph[str]", path: Path) -> None:
    graph = nx.relabel_nodes(graph, _xml)
    for attributes in (graph.graph, *graph.nodes.values()):
        attributes.update({name: _xml(value) for name, value in attributes.items()})
    (nx.write_gexf if path.suffix == ".gexf" else nx.write_graphml)(graph, path)


def _xml(value: Any) -> Any:
    return NOT_IN_XML.sub("\ufffd", value) if isinstance(value, str) else value
