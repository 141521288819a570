from pathlib import Path
from typing import Annotated

import typer

from analyzer.cli import dataset_options, options


def command(
    sources: options.Sources,
    given: options.SourceOptions,
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The report.")] = Path(
        "report.html"
    ),
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The roles, to show how the scores did.")
    ] = None,
    deceiving: dataset_options.Deceiving = None,
    faces: Annotated[
        bool, typer.Option("--faces", help="For a bare video, also write a sheet of who is who.")
    ] = False,
    seconds: options.Seconds = None,
    model: options.ModelFile = None,
    two_pass: options.TwoPass = True,
) -> None:
    """Write a meeting up as one self-contained HTML file.

    \b
    Examples:
      meeting-analyzer report meeting.toml --out report.html
      meeting-analyzer report call.mp4
      meeting-analyzer report game-night.jsonl --marks marks.csv
      meeting-analyzer report network7.csv.gz --labels node_role.csv
    """
    from analyzer.analysis.report.page import PAGE_START
    from analyzer.analysis.tables import analyze_source
    from analyzer.common.outputs import check_output
    from analyzer.evidence.load import load_model
    from analyzer.setup.init.one_video import write_found
    from analyzer.setup.labels import read_labels

    check_output(out, sources, ours=PAGE_START)
    scorer, rows = load_model(model), read_labels(labels, deceiving or ()) if labels else []
    source = given.open(sources, limit_s=seconds, progress=True)
    analysis = analyze_source(
        source, scorer, labels=rows, limit_s=seconds, two_pass=two_pass, progress=True
    )
    analysis.write_report(out)
    typer.echo(f"Wrote {out}")
    write_found(source, out.parent, faces=faces)
