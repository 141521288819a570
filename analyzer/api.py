"""The Python interface to recorded meetings. Live scores come from `bridge.subscribe`."""

import os
from collections.abc import Sequence
from pathlib import Path

from analyzer.analysis.tables import Analysis, analyze_source
from analyzer.evidence.load import load_model
from analyzer.setup.labels import read_labels
from analyzer.setup.meeting import Tracker
from analyzer.sources.opening import open_source
from bridge.messages.roster import GameName, Layout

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
    two_pass: bool = True,
    game: GameName | None = None,
    layout: Layout | None = None,
    deceivers: int | None = None,
    window_s: int | None = None,
    fps: float | None = None,
    tracker: Tracker | None = None,
    fov_deg: float | None = None,
    screens: bool | None = None,
    align: bool | None = None,
    progress: bool = False,
) -> Analysis:
    """Analyze a meeting file, videos (one a seat), a look-at table, OpenFace CSVs or a recording.

    The options are those of the `report` command. Bad input raises `bridge.errors.UserError`.
    """
    scorer = load_model(Path(model) if model else None)
    rows = read_labels(Path(labels), deceiving) if labels else []
    opened = open_source(
        [source] if isinstance(source, str | os.PathLike) else list(source),
        limit_s=seconds,
        progress=progress,
        turns=turns,
        marks=marks,
        game=game,
        layout=layout,
        deceivers=deceivers,
        window_s=window_s,
        fps=fps,
        tracker=tracker,
        fov_deg=fov_deg,
        screens=screens,
        align=align,
    )
    return analyze_source(
        opened, scorer, labels=rows, limit_s=seconds, two_pass=two_pass, progress=progress
    )
