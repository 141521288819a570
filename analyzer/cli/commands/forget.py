from pathlib import Path
from typing import Annotated

import typer

from bridge.errors import UserError

LISTED = 30


def command(
    who: Annotated[
        str, typer.Argument(metavar="PERSON", help='An id, a name, or a "person" in labels.csv.')
    ],
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Recordings, or folders to search.")
    ],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Remove one person from recordings, scores, labels, calibrations and caches.

    Others' looks at them become looks away. The rest still replays, with the same looks and
    speech, but a game that they played in is no longer scored from its play. It cannot be
    undone, so it shows what it will change and asks first.

    \b
    Examples:
      meeting-analyzer forget P3 game-night.jsonl
      meeting-analyzer forget "Zoë" recordings
    """
    from analyzer.privacy.forget import carry_out, left_over, plan_removal

    if not who.strip():
        raise UserError("give the person's id or name")
    plan = plan_removal(who, paths)
    if found := plan.rewrites or plan.caches or plan.calibrations:
        typer.echo(f'To remove "{who}", this will:')
        for rewrite in plan.rewrites:
            typer.echo(f"  rewrite {rewrite.path} ({rewrite.what})")
        if plan.caches:
            typer.echo(f"  delete {len(plan.caches)} cached extraction(s)")
        if plan.calibrations:
            typer.echo(f"  delete {len(plan.calibrations)} stored gaze calibration(s)")
        if not yes:
            typer.confirm("It cannot be undone. Go ahead?", abort=True)
        carry_out(plan)
        typer.echo("Done.")
    named, opaque = left_over(plan)
    _list("These still hold the id or name. Delete them, or make them again:", named)
    _list("These cannot be searched, and may show or name the person:", opaque)
    if any(file.suffix == ".toml" for file in named):
        typer.echo(
            "To keep the others' part of a filmed game, run `export --format recording` on its "
            "meeting file and `forget` on that recording; then delete the videos."
        )
    if not found:
        raise UserError(f'"{who}" is in no recording here, so nothing was changed')


def _list(heading: str, files: list[Path]) -> None:
    if files:
        rest = [f"and {len(files) - LISTED} more"] if len(files) > LISTED else []
        typer.echo("\n  ".join([heading, *map(str, files[:LISTED]), *rest]))
