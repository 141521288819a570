from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from analyzer.cli import dataset_options, options


def command(
    sources: options.Sources,
    given: options.SourceOptions,
    out: Annotated[Path, Option(metavar="FOLDER", help="Where the files go.")] = Path("export"),
    formats: Annotated[
        list[str] | None,
        Option(
            "--format",
            metavar="NAME",
            help="csv, parquet, snap, rttm, graphml, gexf, elan, frames, video or recording. "
            "Repeat it, or use commas [default: all but the last three].",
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
    labels: Annotated[
        Path | None, Option(metavar="FILE", help="The roles, for the column `deceiver`.")
    ] = None,
    deceiving: dataset_options.Deceiving = None,
    seconds: options.Seconds = None,
    model: options.ModelFile = None,
    two_pass: options.TwoPass = True,
    force: options.Force = False,
) -> None:
    """Write a meeting as tables, networks and annotations for other tools.

    \b
    Examples:
      meeting-analyzer export meeting.toml --out results
      meeting-analyzer export game-night.jsonl --format csv,graphml
      meeting-analyzer export call.mp4 --format video,frames
      meeting-analyzer export game-night.jsonl --out shared --pseudonymise --key key.csv
    """
    from analyzer.analysis.export.meeting import chosen_formats, export
    from analyzer.evidence.load import load_model
    from analyzer.privacy.pseudonyms import Key, check_export, pseudonymised, pseudonymous_labels
    from analyzer.setup.init.one_video import write_found
    from analyzer.setup.labels import read_labels

    wanted, scorer = chosen_formats(formats or ()), load_model(model)
    rows = read_labels(labels, deceiving or ()) if labels else []
    if hidden := pseudonymise or key is not None:
        check_export(out, wanted, key)
    source = named = given.open(sources, limit_s=seconds, progress=True)
    if hidden:
        codes = Key(key)
        source = pseudonymised(named, codes)
        rows = pseudonymous_labels(rows, named, source)
        codes.save()
    source.files += filter(None, [labels])
    names = export(
        source, scorer, out, wanted, labels=rows, limit_s=seconds, two_pass=two_pass, force=force
    )
    typer.echo(f"Wrote in {out}: {', '.join(names) or 'nothing'}")
    write_found(source, out)  # a pseudonymised source has none
