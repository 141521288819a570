"""From a study spreadsheet's rows, and the files named for them, to one meeting."""

import glob
import logging
import math
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from analyzer.analysis.dataset.folder import SHEETS, VIDEOS, kind_of
from analyzer.setup.init.matching import Words, chaptered, person_file
from analyzer.setup.labels import Label
from analyzer.setup.meeting import Meeting, Participant
from analyzer.setup.sheets import BLANKS, WORKBOOKS, from_text, key, number
from analyzer.sources.formats.recording import SUFFIXES
from analyzer.sources.formats.transcripts import SUFFIXES as TURNS
from analyzer.sources.formats.turns import speech_by_second
from bridge.errors import UserError

log = logging.getLogger(__name__)

MODERATORS = frozenset({"moderator", "narrator", "storyteller", "host", "game_master", "gm"})


@dataclass
class Row:
    label: Label

    def cell(self, *titles: str) -> str:
        cells = {key(title): text for title, text in self.label.columns.items()}
        found = (cells.get(title, "") for title in titles)
        return from_text(next((text for text in found if key(text) not in BLANKS), ""))

    @property
    def id(self) -> str:
        return self.label.participant or self.cell("player", "id", "name")

    @property
    def file(self) -> str:
        return self.cell("video", "file").replace("\\", "/")

    @property
    def player(self) -> bool:
        return key(self.cell("role")) not in MODERATORS


def in_seat_order(rows: list[Row]) -> list[Row]:
    """Return a row for each person, clockwise."""
    games: set[tuple[str, str]] = set()
    people: dict[str, Row] = {}
    for row in rows:
        if (key(row.label.game), key(row.id)) in games:
            raise UserError(f'{row.label.place}: "{row.id}" has two rows in this game')
        games.add((key(row.label.game), key(row.id)))
        people.setdefault(key(row.id), row)
    seats = numbers(list(people.values()), "seat") or [0] * len(people)
    order = np.argsort(np.array(seats, float), kind="stable")  # someone with no seat comes last
    return [[*people.values()][index] for index in order]


def numbers(rows: list[Row], title: str) -> list[int | None] | None:
    """Return a column that gives each player a number of their own, or None if it is empty."""
    if not any(row.cell(title) for row in rows):
        return None
    found: list[int | None] = []
    for row in rows:
        value = number(row.cell(title), f'{row.label.place}, column "{title}"')
        if math.isnan(value) and not row.player:
            found.append(None)
        elif value.is_integer() and value not in found:
            found.append(int(value))
        else:
            raise UserError(f'{row.label.place}: give each person their own number in "{title}"')
    return found


def meeting_of(
    name: str, rows: list[Row], root: Path, files: dict[Path, Words], listed: Collection[str]
) -> Meeting:
    """`listed` are the files that the whole sheet names."""
    seated = in_seat_order(rows)
    people = [
        Participant(id=row.id, name=row.cell("name") or None, player=row.player) for row in seated
    ]
    meeting = Meeting(id=name, participants=people, deceivers=_deceivers(rows))
    sheets = [f for f in files if f.suffix.lower() in (".csv", ".tsv", *WORKBOOKS)]
    if marks := _best([f for f in sheets if "marks" in files[f]], "", "sheets of marks"):
        meeting.marks = str(marks)
    kinds = {file: kind_of(file) for file in files}
    media = {file: files[file] for file in chaptered(files, listed) if kinds[file] == "seat"}
    filmed = {file: own for file, own in media.items() if file.suffix.lower() in VIDEOS}
    own = [_own_file(row, root, files, filmed or media) for row in seated]
    if len(set(own) - {None}) > 1 or len(own) - own.count(None) == 1:
        _give_each_their_own(people, own)
    elif shared := next(filter(None, own), None) or _best(filmed, "gallery", "videos"):
        meeting.video, meeting.layout = str(shared), "call"
    elif table := _best([f for f in files if kinds[f] == "whole"], "", "look-at tables"):
        if table.name.lower().endswith(SUFFIXES):
            raise UserError(f"{table} needs no meeting file; give its folder to `study --labels`")
        meeting.looks = str(table)
    elif not marks:
        raise UserError('no folder or video is named for it; give its files in a column "video"')
    for part in (meeting, *people):
        part.chapters = _chapters(Path(part.video), listed) if part.video else []
    if turns := _best([f for f in files if f.suffix.lower() in TURNS], "transcript", "transcripts"):
        speech_by_second(turns, people)  # a speaker's name that matches nobody is best told now
        meeting.turns = str(turns)
    return meeting


def _chapters(video: Path, listed: Collection[str]) -> list[str]:
    chapters = chaptered(video.parent.iterdir(), listed).get(video, [])
    if chapters:
        log.info(f"{video} goes on in {', '.join(file.name for file in chapters)}")
    return list(map(str, chapters))


def _own_file(
    row: Row, root: Path, files: Collection[Path], media: dict[Path, Words]
) -> Path | None:
    if not (given := row.file):
        return person_file((row.id, row.cell("name"), row.label.person or ""), media)
    found = [file for file in files if file.match(glob.escape(given))]
    if len(found) != 1 and not (root / given).is_file():
        raise UserError(f"{row.label.place}: no file {root / given}")
    return found[0] if len(found) == 1 else root / given


def _give_each_their_own(people: list[Participant], files: list[Path | None]) -> None:
    for person, file in zip(people, files, strict=True):
        if file is None and person.player:
            raise UserError(f'no video is named for "{person.id}"; give it in a column "video"')
        if file and files.count(file) > 1:
            raise UserError(f'{file} fits two people; give each their own in a column "video"')
        if file and file.name.lower().endswith(SHEETS):
            person.openface = str(file)
        elif file:
            person.video = str(file)


def _best(files: Collection[Path], word: str, what: str) -> Path | None:
    """Return the only file, or the only one with the word that Zoom puts in its name."""
    found = [file for file in files if word in file.name.casefold()] or list(files)
    if len(found) > 1:
        raise UserError(f"it has several {what}, such as {found[0]} and {found[1].name}; keep one")
    return found[0] if found else None


def _deceivers(rows: list[Row]) -> int | None:
    """Return how many deceive, if every player's role is known and all games have as many."""
    games: defaultdict[str, list[bool | None]] = defaultdict(list)
    for row in rows:
        if row.player:
            games[key(row.label.game)].append(row.label.deceiver)
    counts = {
        None if None in roles or all(roles) else roles.count(True) for roles in games.values()
    }
    return (counts.pop() or None) if len(counts) == 1 else None
