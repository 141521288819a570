"""Reads and checks a meeting file."""

import difflib
import logging
import re
import tomllib
import typing
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from analyzer.setup.meeting import Meeting, Participant, is_live
from analyzer.setup.sheets import key, read_lines
from bridge.errors import UserError
from bridge.limits import MAX_PARTICIPANTS
from bridge.messages import Seat

log = logging.getLogger(__name__)

MAX_FILE_BYTES = 1_000_000
PATHS = ("video", "audio", "openface", "looks", "turns", "marks", "measured", "appearance_model")
PATHS_ON_WORKER = (
    "password_file",
    "certificate",
    "keep_video",
)  # need not exist where the file is read
OFFSETS = {"offset_s", "audio_offset_s"}
REGION_SLACK = 1.001  # thirds are typed as 0.334
TABLE_ASSUMED = (
    "assuming a round table, with people listed clockwise as seen from above "
    "and a camera in front of each"
)


def load_meeting(path: Path) -> Meeting:
    """Read a meeting file, and announce a layout that had to be assumed."""
    meeting, assumption = read_meeting(path)
    if assumption:
        log.info(assumption)
    return meeting


def read_meeting(path: Path, **given: Any) -> tuple[Meeting, str | None]:
    """Return the meeting, with absolute paths, and the words for any layout that was assumed.

    The `given` settings win over the file's.
    """
    settings = _settings(_parse(path), Meeting, str(path), path.parent)
    people = settings.get("participants", [])
    if not isinstance(people, list):
        raise UserError(f"{path}: give each participant a [[participants]] section with an id")
    if len(people) > MAX_PARTICIPANTS:
        raise UserError(f"{path}: {len(people)} participants; the limit is {MAX_PARTICIPANTS}")
    settings["participants"] = [
        _participant(person, number, path) for number, person in enumerate(people, start=1)
    ]
    settings.setdefault("id", path.stem)
    if any(OFFSETS.intersection(map(_setting, table)) for table in (settings, *people)):
        settings.setdefault("align", False)
    assumption = None
    if "layout" not in settings and "video" in settings:
        settings["layout"] = "call"
        assumption = f'{path}: no layout; assuming "call", so whom people look at is unknown'
    elif "layout" not in settings and any(p.position for p in settings["participants"]):
        settings["layout"] = "seats"
    elif "layout" not in settings and "looks" not in settings:
        assumption = f"{path}: no layout; {TABLE_ASSUMED}"
    meeting = _convert(settings | given, Meeting, str(path))
    return checked(meeting, str(path)), assumption if meeting.observed or not meeting.game else None


def checked(meeting: Meeting, place: str) -> Meeting:
    """Refuse settings that contradict each other or break the roster's rules."""
    if not (meeting.participants or meeting.phones):
        raise UserError(f"{place}: no participants; add a [[participants]] section for each person")
    for person in meeting.participants:
        where = f'{place}: participant "{person.id}"'
        if meeting.layout == "seats" and person.position is None:
            raise UserError(f'{where}: layout "seats" needs position = [x, y], in metres')
        if person.region:
            left, top, width, height = person.region
            if min(width, height) == 0 or max(left + width, top + height) > REGION_SLACK:
                raise UserError(
                    f"{where}: region is [left, top, width, height] as shares of the picture, "
                    "and must lie within it"
                )
    try:
        roster = meeting.roster()
        msgspec.convert(msgspec.to_builtins(roster), type(roster))
    except (ValueError, msgspec.ValidationError) as error:
        raise UserError(f"{place}: {error}") from None
    return meeting


def files_of(meeting: Meeting) -> Iterator[tuple[str, Path]]:
    """Yield each file that the meeting reads, after the words that say whose it is."""
    parts = [("", meeting), *((f'participant "{p.id}": ', p) for p in meeting.participants)]
    for whose, part in parts:
        for name in PATHS:
            if (value := getattr(part, name, None)) and not is_live(value):
                yield whose, Path(value)
        yield from ((whose, Path(chapter)) for chapter in part.chapters)


def ids_by_key(people: Sequence[Participant | Seat]) -> dict[str, str]:
    """Map the `key` of each id, and of each name that only one person has, to the id."""
    names = [(key(person.name), person.id) for person in people if person.name]
    bearers = Counter(name for name, _ in names)
    return {n: id_ for n, id_ in names if bearers[n] == 1} | {key(p.id): p.id for p in people}


def suggest(word: str, choices: Iterable[str]) -> str:
    """Return the cure for a word that is not one of the choices."""
    choices = list(choices)
    close = difflib.get_close_matches(key(word), choices, n=1)
    return f'did you mean "{close[0]}"?' if close else "use one of " + ", ".join(choices)


def _parse(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UserError(
            f"{path}: too large for a meeting file; the limit is {MAX_FILE_BYTES:,} bytes"
        )
    lines = list(read_lines(path))
    try:
        return tomllib.loads("".join(lines))
    except RecursionError:
        raise UserError(f"{path}: not valid TOML: brackets are nested too deeply") from None
    except ValueError as error:
        # The line itself stays out of the message: it may hold a password.
        found = re.search(r"at line (\d+)", str(error))
        line = lines[int(found[1]) - 1] if found else ""
        cure = ""
        if re.search("[\u2018\u2019\u201c\u201d]", line):
            cure = '; use straight quotes (")'
        elif "\\" in line:
            cure = "; write a Windows path with / or in 'single quotes'"
        elif re.search(r"=\s*[^\W\d]", line):
            cure = '; text needs "quotes", and true and false are in lower case'
        raise UserError(f"{path}: not valid TOML: {error}{cure}") from None


def _participant(table: object, number: int, path: Path) -> Participant:
    if not isinstance(table, dict):
        raise UserError(f"{path}: give each participant a [[participants]] section with an id")
    name = f'"{table["id"]}"' if "id" in table else number
    place = f"{path}: participant {name}"
    return _convert(_settings(table, Participant, place, path.parent), Participant, place)


def _setting(written: str) -> str:
    return key(written).replace("-", "_")


def _settings(
    table: dict[str, Any], kind: type[Meeting | Participant], place: str, folder: Path
) -> dict[str, Any]:
    """Return the table with known names, listed choices and absolute paths."""
    hints = typing.get_type_hints(kind)
    settings: dict[str, Any] = {}
    for written, value in table.items():
        name = _setting(written)
        if name not in hints:
            cure = suggest(name, hints)
            if name in Meeting.__struct_fields__:
                cure = "put it at the top of the file, above the first [[participants]]"
            raise UserError(f'{place}: no setting "{written}" here; {cure}')
        if name in settings:
            raise UserError(f'{place}: "{name}" is set twice')
        if name in ("id", "name") and type(value) in (int, str):
            value = str(value).strip()
        elif isinstance(value, str) and (choices := _choices(hints[name])):
            if (value := key(value)) not in choices:
                raise UserError(f'{place}: no {name} "{value}"; {suggest(value, choices)}')
        elif name == "video" and isinstance(value, list) and value:
            value, *settings["chapters"] = (_path(part, name, place, folder) for part in value)
        elif isinstance(value, str) and name in PATHS + PATHS_ON_WORKER:
            value = _path(value, name, place, folder)
        settings[name] = value
    return settings


def _choices(hint: Any) -> list[str]:
    """Return the words that a setting may be, if it is one of a few."""
    parts = (hint, *typing.get_args(hint))
    listed = (typing.get_args(part) for part in parts if typing.get_origin(part) is typing.Literal)
    return [word for words in listed for word in words if isinstance(word, str)]


def _path(value: object, name: str, place: str, folder: Path) -> str:
    if not isinstance(value, str) or not (value := value.strip()) or "\0" in value:
        raise UserError(f"{place}: {name} must be a file's name or an address")
    return value if is_live(value) else str((folder / Path(value).expanduser()).absolute())


def _convert[Part: (Meeting, Participant)](
    settings: dict[str, Any], kind: type[Part], place: str
) -> Part:
    try:
        return msgspec.convert(settings, kind, strict=False)
    except msgspec.ValidationError as error:
        cause, _, name = str(error).replace("`", "").partition(" - at $.")
        raise UserError(f"{place}: {name + ': ' if name else ''}{cause}") from None
