"""Writes a meeting as files for other tools."""

import logging
from collections.abc import Collection
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from analyzer.engine.core import Close
from analyzer.meeting_file import suggest
from analyzer.replay import offline, recording
from analyzer.replay.sources import Source
from analyzer.report import formats
from analyzer.report.analysis import TABLES, Analysis
from analyzer.report.codebook import codebook
from analyzer.report.files import staged, write_csv
from analyzer.report.history import read_history
from analyzer.scoring.base import Model
from analyzer.sheets import key
from bridge.errors import UserError

log = logging.getLogger(__name__)

# The first file of each format.
FILES = {
    "csv": "people.csv",
    "parquet": "people.parquet",
    "snap": "network.csv",
    "rttm": "turns.rttm",
    "graphml": "game-1.graphml",
    "gexf": "game-1.gexf",
    "elan": "tiers.eaf",
    "recording": "recording.jsonl",
}
USUAL = [name for name in FILES if name != "recording"]  # it holds what the faces did


def chosen_formats(texts: Collection[str]) -> list[str]:
    """Read formats that may be joined by commas."""
    names = [key(name) for text in texts for name in text.split(",") if name.strip()]
    for name in names:
        if name not in FILES:
            raise UserError(f'no format "{name}"; {suggest(name, FILES)}')
    return names or USUAL


def export(
    source: Source,
    model: Model,
    folder: Path,
    wanted: Collection[str],
    *,
    limit_s: int | None = None,
    two_pass: bool = False,
    force: bool = False,
) -> list[str]:
    """Write the wanted formats in a folder, and return the files' names."""
    with staged(folder, (FILES[name] for name in wanted), source.files, force=force) as scratch:
        if "recording" in wanted:
            path = scratch / FILES["recording"]
            _write_recording(source, model, path, limit_s)
            source = replace(source, feeds=[recording.read_recording(path)])
        if set(wanted) != {"recording"}:
            history = read_history(source, model, limit_s=limit_s, two_pass=two_pass, progress=True)
            _write_results(Analysis(history), scratch, wanted)
        return sorted(file.name for file in scratch.iterdir())


def _write_recording(source: Source, model: Model, path: Path, limit_s: int | None) -> None:
    with (
        path.open("wb") as file,
        closing(offline.events(source, model.channels, limit_s)) as events,
    ):
        file.write(recording.header() + recording.record(source.roster))
        file.writelines(map(recording.record, source.marks))
        for second, batch in enumerate(offline.tracked(events, source, limit_s)):
            file.writelines([*map(recording.record, batch), recording.record(Close(second))])


def _write_results(analysis: Analysis, folder: Path, wanted: Collection[str]) -> None:
    history = analysis.history
    if "csv" in wanted or "parquet" in wanted:
        tables: dict[str, pd.DataFrame] = {name: getattr(analysis, name) for name in TABLES}
        tables["codebook"] = pd.DataFrame(codebook({n: t.columns for n, t in tables.items()}))
        for name, table in tables.items():
            if "csv" in wanted:
                write_csv(table, folder / f"{name}.csv")
            if "parquet" in wanted:
                table.to_parquet(folder / f"{name}.parquet", index=False)
    turns = FILES["rttm"] if "rttm" in wanted and np.isfinite(history.speaking).any() else None
    if turns:
        formats.write_rttm(history, folder / turns)
    elif "rttm" in wanted:
        log.info("no RTTM is written: speech was not measured")
    if "snap" in wanted:
        formats.write_snap(history, folder / FILES["snap"])
        formats.write_meeting(history, folder / "meeting.toml", FILES["snap"], turns)
    if "elan" in wanted:
        formats.write_elan(history, folder / FILES["elan"])
    for suffix in {"graphml", "gexf"}.intersection(wanted):
        for number, game in enumerate(analysis.games, start=1):
            formats.write_graph(analysis.graph(game=game), folder / f"game-{number}.{suffix}")
