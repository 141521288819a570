from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from analyzer.cli import dataset_options, options
from bridge.errors import UserError


def command(
    folder: Annotated[
        Path | None, Argument(metavar="[FOLDER]", help="A study's recordings.", show_default=False)
    ] = None,
    sheet: Annotated[
        Path | None, Argument(metavar="[SHEET]", help="Its games and roles.", show_default=False)
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="PATH", help="[default: meeting.toml, or for a study the folder games]"),
    ] = None,
    camera: Annotated[
        list[str] | None,
        Option(metavar="ADDRESS", help="A camera or stream to use [default: all]. Repeat it."),
    ] = None,
    deceiving: dataset_options.Deceiving = None,
    layout: options.Layout = None,
    force: options.Force = False,
) -> None:
    """Write meeting files, for a live table or for a study.

    With no folder, it shows each camera and asks who sits there. With a folder and a spreadsheet
    (columns game, participant and role), it writes a data set for `study`, `train` and `evaluate`.

    \b
    Examples:
      meeting-analyzer init --out game-night.toml
      meeting-analyzer init recordings roles.xlsx --deceiving werewolf --out games
    """
    if folder is None:
        _live(out or Path("meeting.toml"), camera or [], layout, force)
        return
    if sheet is None:
        raise UserError(f"give the spreadsheet of games and roles too: init {folder} roles.csv")
    from analyzer.study.setup import set_up_study

    out = out or Path("games")
    written, failed = set_up_study(
        folder, sheet, out, deceiving=deceiving or (), layout=layout, force=force
    )
    rest = f"; {failed} left out" if failed else ""
    typer.echo(f"Wrote {written} meeting file(s) and labels.csv in {out}{rest}")
    typer.echo(f"Next: meeting-analyzer study {out}")


def _live(out: Path, cameras: list[str], layout: options.Layout, force: bool) -> None:
    from analyzer.meeting_file import checked
    from analyzer.report.files import staged
    from analyzer.report.meeting_text import meeting_text
    from analyzer.study.interview import HEADING, interview

    if out.suffix.lower() != ".toml":
        raise UserError(f"{out}: a meeting file's name ends in .toml")
    with staged(out.parent, [out.name], force=force) as scratch:
        meeting = interview(out.stem, cameras)
        meeting.layout = layout or meeting.layout
        text = meeting_text(checked(meeting, str(out)), out.parent, HEADING)
        (scratch / out.name).write_text(text, encoding="utf-8")
    typer.echo(f"Wrote {out}\nNext: meeting-analyzer check {out}, then meeting-analyzer run {out}")
