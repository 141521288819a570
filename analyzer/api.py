"""The Python interface to recorded meetings. Live scores come from `bridge.subscribe`."""

import os
from collections.abc import Sequence
from pathlib import Path

from analyzer.learning.labels import read_labels
from analyzer.meeting import Tracker
from analyzer.replay.sources import open_source
from analyzer.report.analysis import Analysis
from analyzer.report.history import read_history
from analyzer.report.roles import roles_from_labels
from analyzer.scoring.load import load_model
from bridge.messages.roster import Layout

__all__ = ["Analysis", "analyze"]

File = str | Path


def analyze(
    source: File | Sequence[File],
    *,
    turns: File | None = None,
    marks: File | None = None,
    labels: File | None = None,
    deceiving: Sequence[str] = (),
    model: File | None = None,
    seconds: int | None = None,
    two_pass: bool = False,
    layout: Layout | None = None,
    deceivers: int | None = None,
    window_s: int | None = None,
    fps: float | None = None,
    tracker: Tracker | None = None,
    progress: bool = False,
) -> Analysis:
    """Analyze a meeting file, videos (one a seat), a look-at table, OpenFace CSVs or a recording.

    The options are those of the `report` command. Bad input raises `bridge.errors.UserError`.
    """
    scorer = load_model(Path(model) if model else None)
    rows = read_labels(Path(labels), deceiving) if labels else []
    opened = open_source(
        [source] if isinstance(source, str | os.PathLike) else list(source),
        turns=turns,
        marks=marks,
        layout=layout,
        deceivers=deceivers,
        window_s=window_s,
        fps=fps,
        tracker=tracker,
    )
    history = read_history(opened, scorer, limit_s=seconds, two_pass=two_pass, progress=progress)
    history.roles |= roles_from_labels(history, rows)
    return Analysis(history)
