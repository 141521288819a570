from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from analyzer.cli import dataset_options, options
from bridge.errors import UserError


def command(
    folder: Annotated[
        Path | None,
        Argument(
            metavar="[VIDEO or FOLDER]",
            help="One video, or a study's recordings.",
            show_default=False,
        ),
    ] = None,
    sheet: Annotated[
        Path | None, Argument(metavar="[SHEET]", help="Its games and roles.", show_default=False)
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="PATH", help="[default: meeting.toml, VIDEO.toml or the folder games]"),
    ] = None,
    camera: Annotated[
        list[str] | None,
        Option(metavar="ADDRESS", help="A camera or stream to use [default: all]. Repeat it."),
    ] = None,
    deceiving: dataset_options.Deceiving = None,
    game: options.Game = None,
    layout: options.Layout = None,
    force: options.Force = False,
) -> None:
    """Write meeting files, for a live table, one video or a study.

    Alone, it shows each camera and asks who sits there. With a video or a sound file, it finds the
    people and shows who is who, for you to name. With a folder and a spreadsheet (columns game,
    participant and role), it writes a data set for `study`, `train` and `evaluate`.

    \b
    Examples:
      meeting-analyzer init --game avalon --out game-night.toml
      meeting-analyzer init call.mp4
      meeting-analyzer init recordings roles.xlsx --deceiving werewolf --out games
    """
    settings = {name: value for name, value in (("game", game), ("layout", layout)) if value}
    if folder is None:
        _live(_meeting_path(out or Path("meeting.toml")), camera or [], settings, force)
        return
    if sheet is None and not folder.is_dir():
        _one_file(folder, _meeting_path(out or Path(f"{folder.stem}.toml")), settings, force)
        return
    if sheet is None:
        raise UserError(f"give the spreadsheet of games and roles too: init {folder} roles.csv")
    from analyzer.setup.init.study import set_up_study

    out = out or Path("games")
    written, failed = set_up_study(
        folder, sheet, out, deceiving=deceiving or (), layout=layout, game=game, force=force
    )
    rest = f"; {failed} left out" if failed else ""
    typer.echo(f"Wrote {written} meeting file(s) and labels.csv in {out}{rest}")
    typer.echo(f"Next: meeting-analyzer study {out}")


def _meeting_path(out: Path) -> Path:
    if out.suffix.lower() != ".toml":
        raise UserError(f"{out}: a meeting file's name ends in .toml")
    return out


def _live(out: Path, cameras: list[str], settings: dict[str, Any], force: bool) -> None:
    from msgspec.structs import replace

    from analyzer.common.outputs import staged
    from analyzer.setup.init.interview import HEADING, interview
    from analyzer.setup.meeting_file import checked
    from analyzer.setup.meeting_text import meeting_text

    with staged(out.parent, [out.name], force=force) as scratch:
        meeting = replace(interview(out.stem, cameras, settings.get("game")), **settings)
        text = meeting_text(checked(meeting, str(out)), out.parent, HEADING)
        (scratch / out.name).write_text(text, encoding="utf-8")
    check = f"meeting-analyzer check {out}, then " if meeting.observed else ""
    typer.echo(f"Wrote {out}\nNext: {check}meeting-analyzer run {out}")


def _one_file(file: Path, out: Path, settings: dict[str, Any], force: bool) -> None:
    from analyzer.setup.init.one_video import set_up_file

    written = set_up_file(file, out, settings, force=force)
    typer.echo(f"Wrote {', '.join(map(str, written))}")
    typer.echo(f"Next: name the people in {out}, then meeting-analyzer report {out}")
