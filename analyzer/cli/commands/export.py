from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from analyzer.cli import options
from bridge.errors import UserError


def command(
    sources: options.Sources,
    out: Annotated[Path, Option(metavar="FOLDER", help="Where the files go.")] = Path("export"),
    formats: Annotated[
        list[str] | None,
        Option(
            "--format",
            metavar="NAME",
            help="csv, parquet, snap, rttm, graphml, gexf, elan or recording. Repeat it, or use "
            "commas [default: all but recording].",
        ),
    ] = None,
    pseudonymise: Annotated[
        bool,
        Option("--pseudonymise", "--pseudonymize", help="Replace ids and names by random codes."),
    ] = False,
    key: Annotated[
        Path | None,
        Option(metavar="FILE.csv", help="Pseudonymise, and keep the codes here for later exports."),
    ] = None,
    turns: options.Turns = None,
    marks: options.Marks = None,
    seconds: options.Seconds = None,
    model: options.ModelFile = None,
    layout: options.Layout = None,
    deceivers: options.Deceivers = None,
    window: options.Window = None,
    fps: options.Fps = None,
    tracker: options.Tracker = None,
    two_pass: options.TwoPass = False,
    force: options.Force = False,
) -> None:
    """Write a meeting as tables, networks and annotations for other tools.

    \b
    Examples:
      meeting-analyzer export meeting.toml --out results
      meeting-analyzer export game-night.jsonl --format csv,graphml
      meeting-analyzer export game-night.jsonl --out shared --pseudonymise --key key.csv
    """
    from analyzer.replay.sources import open_source
    from analyzer.report.export import chosen_formats, export
    from analyzer.report.pseudonyms import Key, pseudonymised
    from analyzer.scoring.load import load_model

    wanted, scorer = chosen_formats(formats or ()), load_model(model)
    if key and key.resolve().is_relative_to(out.resolve()):
        raise UserError(f"{key}: the key undoes the pseudonyms, so keep it outside {out}")
    source = open_source(
        sources,
        turns=turns,
        marks=marks,
        layout=layout,
        deceivers=deceivers,
        window_s=window,
        fps=fps,
        tracker=tracker,
    )
    if pseudonymise or key:
        if out.is_dir() and any(out.iterdir()):
            raise UserError(f"{out}: its other files may hold names; choose an empty folder")
        codes = Key(key)
        source = pseudonymised(source, codes)
        codes.save()
    names = export(source, scorer, out, wanted, limit_s=seconds, two_pass=two_pass, force=force)
    typer.echo(f"Wrote in {out}: {', '.join(names) or 'nothing'}")
