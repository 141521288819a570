from pathlib import Path
from typing import Annotated

import typer

from analyzer.cli import dataset_options, options


def command(
    sources: options.Sources,
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The report.")] = Path(
        "report.html"
    ),
    turns: options.Turns = None,
    marks: options.Marks = None,
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The roles, to show how the scores did.")
    ] = None,
    deceiving: dataset_options.Deceiving = None,
    seconds: options.Seconds = None,
    model: options.ModelFile = None,
    layout: options.Layout = None,
    deceivers: options.Deceivers = None,
    window: options.Window = None,
    fps: options.Fps = None,
    tracker: options.Tracker = None,
    two_pass: options.TwoPass = False,
) -> None:
    """Write a meeting up as one self-contained HTML file.

    \b
    Examples:
      meeting-analyzer report meeting.toml --out report.html
      meeting-analyzer report game-night.jsonl --marks marks.csv
      meeting-analyzer report network7.csv.gz --labels node_role.csv
    """
    from analyzer.api import analyze
    from analyzer.outputs import check_output
    from analyzer.report.page import PAGE_START

    check_output(out, sources, ours=PAGE_START)
    analysis = analyze(
        sources,
        turns=turns,
        marks=marks,
        labels=labels,
        deceiving=deceiving or (),
        model=model,
        seconds=seconds,
        two_pass=two_pass,
        layout=layout,
        deceivers=deceivers,
        window_s=window,
        fps=fps,
        tracker=tracker,
        progress=True,
    )
    analysis.write_report(out)
    typer.echo(f"Wrote {out}")
