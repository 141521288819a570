"""Write down the people found in one file, so that a user can name, merge or drop them."""

import gzip
import hashlib
import itertools
import logging
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from analyzer.common.outputs import check_output, whole_file, write_whole
from analyzer.setup.meeting_text import meeting_text
from analyzer.sources.discovery.found import Found
from analyzer.sources.feed import Link
from analyzer.sources.formats.recording import write_recording
from analyzer.sources.opening import Source, open_source
from bridge.errors import UserError

HEADING = """The people that meeting-analyzer found. Give this file in place of {name}.
To name someone, fill in their `name`. To drop them, delete their section.
To merge two, keep one section and list both in it: found_as = ["P1", "P3"]"""
SEAL = "# As written, and so free to replace: "
PORTRAIT_ZOOM, PORTRAIT_SIDE = 1.4, 192

log = logging.getLogger(__name__)


def write_found(source: Source, folder: Path, *, faces: bool = False) -> list[Path]:
    """Write a meeting file and its measurements, under a name that costs the user no edits.

    With `faces`, add a contact sheet. Return the files, of which there are none unless several
    people were found in a bare file.
    """
    if not (found := source.found) or len(found.meeting.participants) < 2:
        return []
    stem = _media(found).stem
    names = (f"{stem}-{number}" if number > 1 else stem for number in itertools.count(1))
    path = next(filter(_free, (folder / f"{name}.toml" for name in names)))
    written = _write(found, path, faces=faces)
    log.info(f"To name, merge or drop people, edit {path} and give that file instead")
    return written


def set_up_file(file: Path, out: Path, settings: dict[str, Any], *, force: bool) -> list[Path]:
    """Find the people in a video or sound file, and write them down with a contact sheet."""
    if not force and not _free(out):
        taken = out if out.exists() else companions(out)[0]
        raise UserError(f"{taken}: already exists; choose another --out, or add --force")
    check_output(out, [file], force=True)
    if not (found := open_source([file], progress=True, **settings).found):
        raise UserError(f"{file}: give a video or a sound file, or a folder and a spreadsheet")
    return _write(found, out, faces=True)


def companions(path: Path) -> tuple[Path, Path]:
    """Return where a meeting file's measurements and its contact sheet go."""
    return path.with_suffix(".measured.jsonl.gz"), path.with_suffix(".people.html")


def _write(found: Found, path: Path, *, faces: bool) -> list[Path]:
    measured, sheet = companions(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    events = itertools.chain.from_iterable(found.feed.events(Link()))
    with whole_file(measured) as new, gzip.open(new, "wb", compresslevel=1) as file:
        write_recording(file, itertools.chain([found.meeting.roster()], events))
    people = [replace(p, name=p.id, found_as=[p.id]) for p in found.meeting.participants]
    meeting = replace(found.meeting, participants=people, measured=str(measured.absolute()))
    heading = HEADING.format(name=ascii(_media(found).name))
    text = meeting_text(meeting, path.parent, heading, found.whereabouts)
    write_whole(path, text + "\n" + _seal(text))
    if not (faces and found.portraits):
        return [path, measured]
    write_whole(sheet, _contact_sheet(found, path))
    return [path, measured, sheet]


def _media(found: Found) -> Path:
    return Path(
        str(found.meeting.video or found.meeting.audio or found.meeting.participants[0].video)
    )


def _seal(text: str) -> str:
    return f"{SEAL}{hashlib.sha256(text.encode()).hexdigest()[:12]}\n"


def _free(path: Path) -> bool:
    """Tell whether a name is unused, or holds a meeting file of ours that nobody has edited."""
    if not path.exists():
        return not companions(path)[0].exists()  # a meeting file that was renamed may need it
    with suppress(OSError, UnicodeError):
        text, _, seal = path.read_text(encoding="utf-8").rpartition("\n" + SEAL)
        return SEAL + seal == _seal(text)
    return False


def _contact_sheet(found: Found, path: Path) -> str:
    from analyzer.perception.picture import Window
    from analyzer.setup.init.contact import picture_page
    from analyzer.sources.discovery.looking import picture_at

    cards = [
        (
            picture.crop(Window(*window).zoomed(PORTRAIT_ZOOM), PORTRAIT_SIDE),
            id_,
            found.whereabouts[id_],
        )
        for id_, (time_s, window) in found.portraits.items()
        if (picture := picture_at(str(_media(found)), time_s))
    ]
    note = f"Name, merge or drop these people in {path.name}."
    return picture_page("Who is who", note, {_media(found).name: cards})
