"""Writes a commented meeting file."""

import os
from collections.abc import Mapping
from pathlib import Path

import msgspec
import tomlkit
from tomlkit.items import Table

from analyzer.setup.meeting import Meeting, Participant, is_live
from analyzer.setup.meeting_file import PATHS

ALWAYS = ("id", "layout")
APART = ("participants", "chapters")  # not written as settings of their own
HINTS = {
    "layout": '"table": a camera each; "room": one for all; "call": not in one room',
    "deceivers": "how many players have a deceiving role",
    "game": "its teams, votes and missions count as evidence",
    "measured": "stands in for decoding the video again",
    "turns": "who spoke when",
    "marks": "game boundaries and pauses",
    "looks": "who looks at whom, in the SNAP layout",
    "player": "a moderator, who is never a suspect",
    "region": "left, top, width and height, as shares of the picture",
}


def meeting_text(
    meeting: Meeting, folder: Path, heading: str, notes: Mapping[str, str] | None = None
) -> str:
    """Return the settings that differ from the defaults, with paths relative to `folder`.

    `notes` go beside the participants' ids.
    """
    document = tomlkit.document()
    for line in heading.splitlines():
        document.add(tomlkit.comment(line))
    document.add(tomlkit.nl())
    _fill(document, meeting, folder)
    seats = tomlkit.aot()
    for person in meeting.participants:
        _fill(table := tomlkit.table(), person, folder)
        if notes and person.id in notes:
            table["id"] = tomlkit.item(person.id).comment(notes[person.id])
        seats.append(table)
    document.add("participants", seats)
    return tomlkit.dumps(document)


def _fill(table: tomlkit.TOMLDocument | Table, part: Meeting | Participant, folder: Path) -> None:
    fields = msgspec.structs.fields(part)
    for field in sorted(fields, key=lambda field: field.name not in (*ALWAYS, "name")):
        name, value = field.name, getattr(part, field.name)
        if name in ALWAYS or (name not in APART and value not in (field.default, [])):
            if name == "video" and part.chapters:
                value = [_relative(path, folder) for path in (value, *part.chapters)]
            elif name in PATHS:
                value = _relative(value, folder)
            item = tomlkit.item(value)
            if name in HINTS:
                item.comment(HINTS[name])
            table.add(name, item)


def _relative(address: str, folder: Path) -> str:
    if not address or is_live(address):
        return address
    path, folder = Path(address).parent.resolve() / Path(address).name, folder.resolve()
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()
