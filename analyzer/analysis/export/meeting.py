"""Writes a meeting as files for other tools."""

import logging
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pandas as pd

from analyzer.analysis import offline
from analyzer.analysis.export import formats
from analyzer.analysis.export.files import write_csv, write_parquet
from analyzer.analysis.export.frames import frames_codebook, frames_table
from analyzer.analysis.tables import Analysis, analyze_source
from analyzer.common.outputs import staged
from analyzer.engine.core import Close, Input
from analyzer.engine.scoring import Model
from analyzer.setup.labels import Label
from analyzer.setup.meeting_file import suggest
from analyzer.setup.sheets import key
from analyzer.sources.formats import recording
from analyzer.sources.media.source import meeting_sources
from analyzer.sources.opening import Source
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
    "frames": "frames.csv",
    "recording": "recording.jsonl",
    "video": "annotated.mp4",
}
ON_REQUEST = {"frames", "recording", "video"}  # they show faces, or what the faces did


def chosen_formats(texts: Collection[str]) -> list[str]:
    """Read formats that may be joined by commas."""
    names = [key(name) for text in texts for name in text.split(",") if name.strip()]
    for name in names:
        if name not in FILES:
            raise UserError(f'no format "{name}"; {suggest(name, FILES)}')
    return names or [name for name in FILES if name not in ON_REQUEST]


def export(
    source: Source,
    model: Model,
    folder: Path,
    wanted: Collection[str],
    *,
    labels: Sequence[Label] = (),
    limit_s: int | None = None,
    two_pass: bool = True,
    force: bool = False,
) -> list[str]:
    """Write the wanted formats in a folder, and return the files' names."""
    if "video" in wanted and not any(media.seen for media in meeting_sources(source.meeting)):
        raise UserError("--format video needs the pictures; give the videos or their meeting file")
    firsts = [FILES[name] for name in wanted]
    with (
        staged(folder, firsts, source.files, force=force, command="export") as scratch,
        tempfile.TemporaryDirectory(dir=scratch) as spare,
    ):
        if ON_REQUEST.intersection(wanted):  # these read the events again, so decode only once
            path = Path(scratch if "recording" in wanted else spare, FILES["recording"])
            with path.open("wb") as file:
                recording.write_recording(file, _inputs(source, model, limit_s))
            source = replace(source, feeds=[recording.read_recording(path)])
        if set(wanted) != {"recording"}:
            analysis = analyze_source(
                source, model, labels=labels, limit_s=limit_s, two_pass=two_pass, progress=True
            )
            _write_tables(analysis, scratch, wanted)
            _write_formats(analysis, scratch, wanted)
        return sorted(file.name for file in scratch.iterdir() if file.is_file())


def _inputs(source: Source, model: Model, limit_s: int | None) -> Iterator[Input]:
    yield from (source.roster, *source.inputs)
    with closing(offline.events(source, model.channels, limit_s)) as events:
        for second, batch in enumerate(offline.tracked(events, source, limit_s)):
            yield from batch
            yield Close(second)


def _write_tables(analysis: Analysis, folder: Path, wanted: Collection[str]) -> None:
    tables = analysis.tables() if "csv" in wanted or "parquet" in wanted else {}
    as_csv = set(tables) if "csv" in wanted else set()
    if "frames" in wanted:
        tables["frames"] = frames = frames_table(analysis.roster, offline.events(analysis.source))
        if frames.empty:
            log.info("the table of frames has no rows: no face was measured")
        books = [tables.get("codebook"), frames_codebook(frames)]
        tables["codebook"] = pd.concat([book for book in books if book is not None])
        as_csv |= {"frames", "codebook"}
    for name, table in tables.items():
        if name in as_csv:
            write_csv(table, folder / f"{name}.csv")
        if "parquet" in wanted:
            write_parquet(table, folder / f"{name}.parquet")


def _write_formats(analysis: Analysis, folder: Path, wanted: Collection[str]) -> None:
    timeline, meeting = analysis.timeline, analysis.source.meeting
    turns = FILES["rttm"] if "rttm" in wanted and timeline.has_speech else None
    if turns:
        formats.write_rttm(timeline, folder / turns)
    elif "rttm" in wanted:
        log.info("no RTTM is written: speech was not measured")
    if "snap" in wanted:
        formats.write_snap(timeline, folder / FILES["snap"])
        formats.write_meeting(timeline, folder / "meeting.toml", FILES["snap"], turns)
    if "elan" in wanted:
        formats.write_elan(timeline, folder / FILES["elan"], meeting)
    for suffix in {"graphml", "gexf"}.intersection(wanted):
        for number, game in enumerate(analysis.games, start=1):
            formats.write_graph(analysis.graph(game=game), folder / f"game-{number}.{suffix}")
    if "video" in wanted:
        from analyzer.analysis.export.video import write_video

        write_video(timeline, meeting, offline.events(analysis.source), folder / FILES["video"])
