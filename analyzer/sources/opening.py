"""Opens whatever a user gives as SOURCE."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from analyzer.engine.board import PLAY_KINDS
from analyzer.engine.game_state import final_marks, standing
from analyzer.engine.rules import deceiver_count
from analyzer.setup.marks import read_marks
from analyzer.setup.meeting import Meeting, Participant
from analyzer.setup.meeting_file import TABLE_ASSUMED, checked, files_of, read_meeting
from analyzer.setup.sheets import WORKBOOKS, find_header
from analyzer.sources.discovery.found import Found, relisted
from analyzer.sources.feed import Feed
from analyzer.sources.formats import recording, snap, transcripts
from analyzer.sources.formats.turns import Unobserved, with_turns
from bridge.errors import UserError
from bridge.limits import MAX_ID_CHARS, MAX_PARTICIPANTS
from bridge.messages import Mark, Roster
from bridge.messages.base import AWAY, SCREEN
from bridge.messages.roster import Input

log = logging.getLogger(__name__)

TABLES = (".csv", ".tsv", ".txt", ".gz", *WORKBOOKS)
PRINTS: tuple[Input, ...] = ("appearance", "mfcc")  # which finding people does not keep


@dataclass
class Source:
    """A meeting, ready to run. A participant may have no feed, as a moderator with no camera."""

    meeting: Meeting
    roster: Roster
    feeds: list[Feed]
    marks: list[Mark]  # each with its second, in order
    files: list[Path]  # everything that it reads
    seatings: list[Roster] = field(default_factory=list)  # a recording's changes of seats
    notices: list[str] = field(default_factory=list)  # what had to be assumed, as sentences
    found: Found | None = None  # the people of a bare file

    @property
    def inputs(self) -> list[Roster | Mark]:
        """What the engine is given before the first event."""
        return [*self.seatings, *self.marks]

    @property
    def seconds(self) -> int | None:
        """The expected length, if every feed knows its own."""
        return _seconds(self.feeds)


def open_source(
    paths: Sequence[str | Path],
    *,
    find_people: bool = True,
    limit_s: int | None = None,
    progress: bool = False,
    **settings: Any,
) -> Source:
    """Open a meeting file, videos, a look-at table, OpenFace CSVs or a recording.

    `settings` are the meeting file's top-level ones, and win over it unless they are None.
    One video or sound file is measured at once, up to `limit_s`, to find who is in it. Without
    `find_people` it is one person's camera.
    """
    files = _existing(paths)
    given = {
        name: str(value) if isinstance(value, Path) else value
        for name, value in settings.items()
        if value is not None
    }
    first = files[0]
    if len(files) == 1 and first.name.lower().endswith(recording.SUFFIXES):
        return _recorded(first, given)
    if len(files) == 1 and _is_table(first) and find_header(first, snap.is_header):
        table = snap.read_looks(first)
        people = [Participant(id=id_) for id_ in table.participants]
        meeting = replace(Meeting(id=stem(first), participants=people, looks=str(first)), **given)
        return _source(checked(meeting, str(first)), [table], files)
    if len(files) == 1 and first.suffix.lower() == ".toml":
        place, (meeting, assumption) = str(first), read_meeting(first, **given)
    else:
        seats = [_seat(file) for file in files]
        if len(seats) == 1 and (seats[0].id in (SCREEN, AWAY) or len(seats[0].id) > MAX_ID_CHARS):
            seats[0].id = "P1"  # the file's name cannot be an id
        meeting = replace(Meeting(id="meeting", participants=seats, order_stated=False), **given)
        place = "the files given"
        if len(seats) == 1 and seats[0].video and find_people:
            return _discovered(checked(meeting, place), set(given), limit_s, progress=progress)
        assumption = f"{TABLE_ASSUMED} (--layout call if they are not in one room)"
    source = meeting_source(meeting, place, files)
    if assumption and "layout" not in given:
        log.info(assumption)
    return source


def _discovered(alone: Meeting, stated: set[str], limit_s: int | None, *, progress: bool) -> Source:
    from analyzer.sources.discovery.discover import discover

    _check_files(alone, "the files given")
    found = discover(alone, stated, limit_s, progress=progress)
    source = _source(checked(found.meeting, "the files given"), [found.feed], [], whole=not limit_s)
    source.found = found
    if found.notice:
        source.notices = [found.notice, *source.notices]
        source.roster.lacks = sorted({*source.roster.lacks, *PRINTS})
        log.info("\n  ".join([found.notice, *map(": ".join, found.whereabouts.items())]))
    return source


def meeting_source(meeting: Meeting, place: str, files: Sequence[Path] = ()) -> Source:
    """Open a meeting's media and tables. `place` names it in errors."""
    checked(meeting, place)
    if meeting.measured:
        return _measured(meeting, Path(meeting.measured), place, files)
    _check_files(meeting, place)
    feeds: list[Feed] = []
    notices: list[str] = []
    if meeting.looks:
        feeds.append(_listed(snap.read_looks(Path(meeting.looks)), meeting, place))
    elif any(part.video or part.audio for part in (meeting, *meeting.participants)):
        from analyzer.sources.media.feeds import capture_feeds, prepare

        meeting = prepare(meeting)
        if meeting.align or not meeting.live:
            from analyzer.sources.media.align import align

            meeting, notices = align(meeting)
        feeds += capture_feeds(meeting)
    if tracked := [person for person in meeting.participants if person.openface]:
        from analyzer.sources.formats.openface import openface_feed

        feeds += [openface_feed(person) for person in tracked]
    if not (feeds or meeting.turns or meeting.marks or meeting.live):
        if not (meeting.game or meeting.deceivers):
            raise UserError(
                f"{place}: nobody has a video or audio source; "
                'to score play alone, set game = "resistance" or "avalon"'
            )
        return Source(meeting, replace(meeting.roster(), live=True), [], [], list(files))
    return _source(meeting, feeds, files, notices=notices)


def _measured(meeting: Meeting, path: Path, place: str, files: Sequence[Path]) -> Source:
    """Open what was measured earlier. The video is not read, and need not be there."""
    _check_files(replace(meeting, video=None, audio=None, participants=[]), place)
    source = _source(meeting, [relisted(recording.read_recording(path), meeting, place)], files)
    source.roster.lacks = sorted({*source.roster.lacks, *PRINTS})
    return source


def _check_files(meeting: Meeting, place: str) -> None:
    for whose, file in files_of(meeting):
        if not file.is_file():
            raise UserError(
                f"{place}: {whose}no file {file} (paths are relative to the meeting file)"
            )


def stem(path: Path) -> str:
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


def _seconds(feeds: list[Feed]) -> int | None:
    lengths = [feed.seconds for feed in feeds]
    return None if None in lengths else max(filter(None, lengths), default=0)


def _existing(paths: Sequence[str | Path]) -> list[Path]:
    if not 0 < len(paths) <= MAX_PARTICIPANTS:
        raise UserError(f"{len(paths)} sources were given; give 1 to {MAX_PARTICIPANTS}")
    files = [_fetched(str(path)) if str(path).startswith("snap:") else Path(path) for path in paths]
    for file in files:
        if file.parts and file.parts[0].endswith(":") and not file.exists():
            # The address stays out of the message: it may hold a password.
            raise UserError("a stream's address goes in a meeting file, for `run`")
        if file.is_dir():
            raise UserError(f"{file}: is a folder; give the meeting file or the videos in it")
        if not file.exists():
            raise UserError(f"{file}: no such file")
    return files


def _fetched(name: str) -> Path:
    from analyzer.sources.formats.public_games import fetch_game

    return fetch_game(name)


def _is_table(path: Path) -> bool:
    return path.suffix.lower() in TABLES


def _seat(file: Path) -> Participant:
    if file.name.lower().endswith((".toml", *recording.SUFFIXES)):
        raise UserError(f"{file}: holds a whole meeting, so give it alone")
    if file.suffix.lower() in transcripts.SUFFIXES:
        raise UserError(f"{file}: give speaker turns with --turns")
    if not _is_table(file):
        return Participant(id=stem(file), video=str(file.absolute()))
    if find_header(file, snap.is_header):
        raise UserError(f"{file}: holds a whole meeting, so give it alone")
    if not find_header(file, lambda keys: "timestamp" in keys):
        raise UserError(
            f"{file}: neither a look-at table (TIME, P1_TO_LAPTOP ...) "
            "nor OpenFace output (timestamp, pose_Rx ...)"
        )
    return Participant(id=stem(file), openface=str(file.absolute()))


def _listed(table: snap.LookTable, meeting: Meeting, place: str) -> snap.LookTable:
    listed = {person.id for person in meeting.participants}
    if missing := [id_ for id_ in table.participants if id_ not in listed]:
        raise UserError(f'{place}: {meeting.looks} has "{missing[0]}", who is not a participant')
    return table


def _recorded(path: Path, given: dict[str, Any]) -> Source:
    feed = recording.read_recording(path)
    roster = feed.roster
    people = [
        Participant(
            id=seat.id,
            name=seat.name,
            player=seat.player,
            position=seat.position,
            camera_position=seat.camera,
        )
        for seat in roster.participants
    ]
    shared = set(Meeting.__struct_fields__) & set(Roster.__struct_fields__) - {"participants"}
    recorded = {name: getattr(roster, name) for name in shared}
    meeting = Meeting(id=roster.meeting, participants=people, **recorded)
    source = _source(checked(replace(meeting, **given), str(path)), [feed], [path], feed.marks)
    source.roster.participants = roster.participants
    source.roster.lacks = roster.lacks
    source.roster.open = roster.open
    source.seatings = [
        replace(old, layout=given.get("layout", old.layout)) for old in feed.seatings
    ]
    return source


def _source(
    meeting: Meeting,
    feeds: list[Feed],
    files: Sequence[Path],
    marks: Sequence[Mark] = (),
    *,
    whole: bool = True,
    notices: Sequence[str] = (),
) -> Source:
    """Add the turns and marks. A marks sheet replaces recorded marks, but for roles and play.

    Feeds that are not `whole` stop before the recording does.
    """
    if meeting.turns:
        feeds, about_turns = with_turns(meeting, feeds)
        notices = [*notices, *about_turns]
    for notice in notices:
        log.info(notice)
    if meeting.marks:
        sheet = read_marks(
            Path(meeting.marks),
            meeting.participants,
            deceivers=deceiver_count(meeting.roster()),
            length_s=_seconds(feeds) or None if whole else None,
        )
        playing = any(mark.kind in PLAY_KINDS for mark in sheet)
        kept = ("roles", "look", *(() if playing else PLAY_KINDS))
        marks = final_marks([mark for mark in standing(marks) if mark.kind in kept] + sheet)
        if not (feeds or meeting.live):  # the sheet is the whole meeting
            last = max((mark.second or 0 for mark in sheet), default=0)
            feeds = [Unobserved([person.id for person in meeting.participants], last + 1)]
    read = [*files, *(file for _, file in files_of(meeting))]
    return Source(meeting, meeting.roster(), feeds, list(marks), read, notices=list(notices))
