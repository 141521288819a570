"""Opens whatever a user gives as SOURCE."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from analyzer.engine.course import without_briefing
from analyzer.feed import Feed
from analyzer.meeting import Meeting, Participant
from analyzer.meeting_file import TABLE_ASSUMED, checked, files_of, read_meeting
from analyzer.replay import recording, snap
from analyzer.replay.marks import read_marks
from analyzer.replay.turns import Unobserved, WithTurns, speech_by_second
from analyzer.sheets import WORKBOOKS, find_header
from bridge.errors import UserError
from bridge.limits import MAX_PARTICIPANTS
from bridge.messages import Mark, Roster

log = logging.getLogger(__name__)

TABLES = (".csv", ".tsv", ".txt", ".gz", *WORKBOOKS)


@dataclass
class Source:
    """A meeting, ready to run. A participant may have no feed, as a moderator with no camera."""

    meeting: Meeting
    roster: Roster
    feeds: list[Feed]
    marks: list[Mark]  # each with its second, in order
    files: list[Path]  # everything that it reads

    @property
    def seconds(self) -> int | None:
        """The expected length, if every feed knows its own."""
        lengths = [feed.seconds for feed in self.feeds]
        return None if None in lengths else max(filter(None, lengths), default=0)


def open_source(paths: Sequence[str | Path], **settings: Any) -> Source:
    """Open a meeting file, videos, a look-at table, OpenFace CSVs or a recording.

    `settings` are the meeting file's top-level ones, and win over it unless they are None.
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
        place, (meeting, assumption) = str(first), read_meeting(first)
    else:
        meeting = Meeting(id="meeting", participants=[_seat(file) for file in files])
        place = "the files given"
        assumption = f"{TABLE_ASSUMED} (--layout call if they are not in one room)"
    source = meeting_source(replace(meeting, **given), place, files)
    if assumption and "layout" not in given:
        log.info(assumption)
    return source


def meeting_source(meeting: Meeting, place: str, files: Sequence[Path] = ()) -> Source:
    """Open a meeting's media and tables. `place` names it in errors."""
    checked(meeting, place)
    for whose, file in files_of(meeting):
        if not file.is_file():
            raise UserError(
                f"{place}: {whose}no file {file} (paths are relative to the meeting file)"
            )
    feeds: list[Feed] = []
    if meeting.looks:
        feeds.append(_listed(snap.read_looks(Path(meeting.looks)), meeting, place))
    elif any(part.video or part.audio for part in (meeting, *meeting.participants)):
        from analyzer.capture.feeds import capture_feeds, prepare

        meeting = prepare(meeting)
        feeds += capture_feeds(meeting)
    if tracked := [person for person in meeting.participants if person.openface]:
        from analyzer.replay.openface import openface_feed

        feeds += [openface_feed(person) for person in tracked]
    if not feeds and not meeting.turns:
        raise UserError(f"{place}: nobody has a video or audio source")
    return _source(meeting, feeds, files)


def stem(path: Path) -> str:
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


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
    from analyzer.replay.public_games import fetch_game

    return fetch_game(name)


def _is_table(path: Path) -> bool:
    return path.suffix.lower() in TABLES


def _seat(file: Path) -> Participant:
    if file.name.lower().endswith((".toml", *recording.SUFFIXES)):
        raise UserError(f"{file}: holds a whole meeting, so give it alone")
    if file.suffix.lower() in (".rttm", ".vtt"):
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
    return source


def _source(
    meeting: Meeting, feeds: list[Feed], files: Sequence[Path], marks: Sequence[Mark] = ()
) -> Source:
    """Add the turns and marks. A marks spreadsheet replaces recorded marks, but for the roles."""
    if meeting.turns:
        speech = speech_by_second(Path(meeting.turns), meeting.participants)
        fed = {id_ for feed in feeds for id_ in feed.participants}
        if unfed := [id_ for id_ in speech if id_ not in fed]:
            feeds = [*feeds, Unobserved(unfed, max(map(len, speech.values())))]
        feeds = [WithTurns(feed, speech) for feed in feeds]
    if meeting.marks:
        kept = [mark for mark in marks if mark.kind in ("roles", "look")]
        marks = kept + read_marks(Path(meeting.marks), meeting.participants)
    read = [*files, *(file for _, file in files_of(meeting))]
    return Source(meeting, meeting.roster(), feeds, without_briefing(list(marks)), read)
