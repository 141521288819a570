"""From a folder of recordings and a spreadsheet to a data set: meeting files and labels.csv."""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

import pandas as pd

from analyzer.analysis.dataset.folder import files_in
from analyzer.analysis.export.files import write_csv
from analyzer.common.outputs import staged
from analyzer.setup.init.contact import Gallery, contact_sheet, find_gallery
from analyzer.setup.init.matching import Words, game_files
from analyzer.setup.init.rows import Row, in_seat_order, meeting_of, numbers
from analyzer.setup.labels import read_labels
from analyzer.setup.meeting_file import TABLE_ASSUMED, checked
from analyzer.setup.meeting_text import meeting_text
from analyzer.setup.sheets import key
from bridge.errors import UserError
from bridge.messages.roster import GameName, Layout

log = logging.getLogger(__name__)

HEADING = "Written by `meeting-analyzer init`. Paths are relative to this file."
CONTACT_SHEET = "contact-sheet.html"
SET_UP = frozenset({"name", "seat", "video", "file", "face"})  # the rest go on to labels.csv
OUTCOMES = {True: "deceivers won", False: "deceivers lost", None: None}


def set_up_study(
    folder: Path,
    sheet: Path,
    out: Path,
    *,
    deceiving: Collection[str] = (),
    layout: Layout | None = None,
    game: GameName | None = None,
    force: bool = False,
) -> tuple[int, int]:
    """Return how many meeting files were written, and how many recordings were left out."""
    if not folder.is_dir():
        raise UserError(f"{folder}: no such folder; give the folder that holds the recordings")
    root = folder.resolve()
    files = tuple(sorted({*files_in(root)} - {sheet.resolve()}))
    recordings = _by_recording(map(Row, read_labels(sheet, deceiving)), sheet)
    names = _file_names(recordings)
    videos = {row.file for rows in recordings.values() for row in rows} - {""}
    kept: list[Row] = []
    galleries: list[Gallery] = []
    kept_tables = 0
    with staged(
        out, ["labels.csv", *names.values()], [sheet], force=force, command="init-study"
    ) as scratch:
        for name, rows in recordings.items():
            try:
                listed = all(row.file for row in rows if row.player)
                own = _files_of(name, root, files, recordings, listed=listed)
                meeting = meeting_of(name, rows, root, own, videos)
                meeting.layout, meeting.game = layout or meeting.layout, game
                if meeting.video:
                    galleries.append(gallery := find_gallery(meeting))
                    gallery.assign(numbers(in_seat_order(rows), "face"))
                text = meeting_text(checked(meeting, str(sheet)), out, HEADING)
            except UserError as error:
                log.warning(f'left out "{name}": {error}')
                continue
            (scratch / names[name]).write_text(text, encoding="utf-8")
            kept += rows
            kept_tables += meeting.layout == "table" and meeting.observed and not meeting.looks
        if kept:
            write_csv(pd.DataFrame(map(_label_row, kept)).convert_dtypes(), scratch / "labels.csv")
        written = len(list(scratch.glob("*.toml")))
        if galleries:
            (scratch / CONTACT_SHEET).write_text(contact_sheet(galleries), encoding="utf-8")
            log.warning(
                f"Check who is who in {out / CONTACT_SHEET}. Faces follow the rows' order unless a "
                'column "face" gives their numbers; after adding it, run this again with --force.'
            )
    if not kept:
        raise UserError(f"{sheet}: none of its games could be set up from {folder}")
    if others := sorted({file.name for file in out.glob("*.toml")} - {*names.values()}):
        log.warning(
            f"{out} also holds {', '.join(others)}, which you wrote or changed. They are not in "
            f"{sheet}, but `study` will read them until you remove them."
        )
    if kept_tables:
        log.info(f'{TABLE_ASSUMED}; the order is that of a column "seat", or else of the rows')
    return written, len(recordings) - written


def _files_of(
    name: str, root: Path, files: tuple[Path, ...], names: Iterable[str], *, listed: bool
) -> dict[Path, Words]:
    """Where the sheet lists the videos, the folders' names need not say whose they are."""
    try:
        return game_files(name, root, files, names)
    except UserError:
        if listed:
            return {}
        raise


def _by_recording(rows: Iterable[Row], sheet: Path) -> dict[str, list[Row]]:
    """Group rows by their game. One of several games in a recording is written "night/2"."""
    names: dict[str, str] = {}
    recordings: defaultdict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if not row.id:
            raise UserError(f'{row.label.place}: the column "participant" is empty or missing')
        name = row.label.game.rpartition("/")[0] or row.label.game
        recordings[names.setdefault(key(name), name)].append(row)
    if not recordings:
        raise UserError(f"{sheet}: no rows under the header")
    return recordings


def _file_names(recordings: Iterable[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for number_, name in enumerate(recordings, start=1):
        safe = re.sub(r"[^\w-]+", "_", name)[:60].strip("_-") or "game"
        taken = f"{safe}.toml".casefold() in map(str.casefold, names.values())
        names[name] = f"{safe}.{number_}.toml" if taken else f"{safe}.toml"
    return names


def _label_row(row: Row) -> dict[str, object]:
    label = row.label
    return {
        "game": label.game,
        "participant": row.id,
        "deceiver": label.deceiver if row.player else None,
        "person": label.person,
        "outcome": OUTCOMES[label.deceivers_won],
        **{
            title: cell or None for title, cell in label.columns.items() if key(title) not in SET_UP
        },
    }
