import os
from pathlib import Path
from typing import Annotated

import typer

from analyzer.cli import options
from bridge.errors import UserError


def command(
    to: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="The folder to fill or verify.")
    ] = None,
    verify: Annotated[bool, typer.Option("--verify", help="Check, and download nothing.")] = False,
    tracker: options.Tracker = None,
) -> None:
    """Fetch or verify the model weights.

    Other commands fetch them on first use. For a machine that will be offline, fill a folder,
    copy it there and set MEETING_ANALYZER_MODELS to it.

    \b
    Examples:
      meeting-analyzer models
      meeting-analyzer models --to weights
      meeting-analyzer models --to weights --verify
    """
    from analyzer.perception import weights

    own = os.environ.get(weights.FOLDER_VARIABLE)
    folder = (to or Path(own or weights.default_folder())).expanduser()
    faults = 0
    for name, source in weights.needed(tracker or "litert").items():
        if not verify:
            weights.fetch(name, source, folder)
        problem = weights.fault(folder / name, source)
        faults += problem is not None
        typer.echo(f"{name:<42}{source.licence:<12}{problem or 'verified'}")
    if faults:
        raise UserError(f"{folder}: {faults} missing or damaged (run again without --verify)")
    typer.echo(f"The weights are in {folder}")
