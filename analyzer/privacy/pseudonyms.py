"""Replaces ids and names before the engine sees them, so that no output can hold one."""

import csv
import secrets
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from analyzer.analysis.roles import label_games
from analyzer.common.outputs import whole_file
from analyzer.engine.game_state import games
from analyzer.engine.timeline import Span, timeline_of
from analyzer.privacy.marks import plain_marks, with_people
from analyzer.setup.labels import Label
from analyzer.setup.meeting import Meeting, Participant
from analyzer.setup.sheets import as_text, from_text, read_sheet
from analyzer.sources.feed import Feed, Link, Wrapped
from analyzer.sources.opening import Source
from bridge.errors import UserError
from bridge.messages import AWAY, SCREEN, Event, Mark, Roster

KEY_COLUMNS = ["kind", "original", "pseudonym"]
LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # no vowels, so no words, and no digits, so no dates
CODE_LETTERS = 6


class Key:
    """Random pseudonyms. With a file, each original keeps its pseudonym from export to export."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._codes: dict[tuple[str, str], str] = {}
        if path and path.exists():
            sheet = read_sheet(path, KEY_COLUMNS)
            if sheet.keys != KEY_COLUMNS:
                raise UserError(f"{path}: a key has just the columns {', '.join(KEY_COLUMNS)}")
            for _, row in sheet.records():
                self._codes[row["kind"], from_text(row["original"])] = row["pseudonym"]

    def pseudonym(self, kind: str, original: str) -> str:
        while (kind, original.strip()) not in self._codes:
            code = "".join(secrets.choice(LETTERS) for _ in range(CODE_LETTERS))
            if code not in self._codes.values():
                self._codes[kind, original.strip()] = code
        return self._codes[kind, original.strip()]

    def save(self) -> None:
        if self._path is None:
            return
        if self._path.suffix.lower() != ".csv":
            raise UserError(f"{self._path}: the key is a CSV file; name it .csv")
        self._path.parent.mkdir(parents=True, exist_ok=True)
        rows = [(kind, as_text(original), code) for (kind, original), code in self._codes.items()]
        with whole_file(self._path) as new:
            new.touch(mode=0o600)
            with new.open("w", encoding="utf-8-sig", newline="") as file:
                csv.writer(file).writerows([KEY_COLUMNS, *rows])


@dataclass
class Renamed(Wrapped):
    """A feed under other ids, without the channels that could identify someone."""

    codes: dict[str, str]

    @property
    def participants(self) -> list[str]:
        return [self.codes[id_] for id_ in self.feed.participants]

    def events(self, link: Link) -> Iterator[list[Event]]:
        for events in self.feed.events(link):
            yield [self._renamed(event) for event in events]

    def _renamed(self, event: Event) -> Event:
        looks: dict[str, float] = {}
        for target, weight in (event.looks_at or {}).items():
            code = self.codes.get(target, target if target in (SCREEN, AWAY) else "stranger")
            looks[code] = min(looks.get(code, 0) + weight, 1)
        return replace(
            event,
            participant=self.codes[event.participant],
            session="",
            looks_at=None if event.looks_at is None else looks,
            face=event.face and replace(event.face, appearance=None),
            voice=event.voice and replace(event.voice, mfcc=None),
        )


def check_export(folder: Path, formats: Collection[str], key: Path | None) -> None:
    """Refuse an export in which something would undo the pseudonyms."""
    if "video" in formats:
        raise UserError("the video shows faces, so it cannot have pseudonyms; export it by itself")
    if key and key.resolve().is_relative_to(folder.resolve()):
        raise UserError(f"{key}: the key undoes the pseudonyms, so keep it outside {folder}")
    if folder.is_dir() and any(folder.iterdir()):
        raise UserError(f"{folder}: its other files may hold names; choose an empty folder")


def pseudonymised(source: Source, key: Key) -> Source:
    """Return the source with pseudonyms, numbered games and rounds, and no date or file names."""
    seats = source.roster.participants
    # A name follows someone from game to game; an id is often just their seat.
    names = Counter(seat.name for seat in seats)
    codes = {
        seat.id: key.pseudonym("person", seat.name)
        if seat.name and names[seat.name] == 1
        else key.pseudonym("id", seat.id)
        for seat in seats
    }
    meeting_id = key.pseudonym("meeting", source.roster.meeting)

    def renamed(roster: Roster) -> Roster:
        people = [replace(s, id=codes[s.id], name=None, consent=None) for s in roster.participants]
        return replace(
            roster,
            meeting=meeting_id,
            participants=people,
            session="",
            start_time=None,
            channels=[],
        )

    if source.meeting.live:
        raise UserError(f'meeting "{source.meeting.id}" has live sources; export its recording')
    meeting = Meeting(id=meeting_id, participants=[Participant(id=c) for c in codes.values()])
    feeds: list[Feed] = [Renamed(feed, codes) for feed in source.feeds]
    numbers = _numbers(source)
    marks = [_mark(mark, codes, numbers) for mark in plain_marks(source.marks)]
    seatings = [renamed(seating) for seating in source.seatings]
    return Source(meeting, renamed(source.roster), feeds, marks, source.files, seatings)


def pseudonymous_labels(labels: list[Label], named: Source, renamed: Source) -> list[Label]:
    """Match a sheet's rows to the real names and games, and return them under the pseudonyms."""
    outline = timeline_of(named.roster, [], [])
    outline.games = [
        Span(game.name, None, outline.index, marks=tuple(game.marks)) for game in games(named.marks)
    ]
    label_games(outline, named, labels)
    codes, numbers = dict(zip(named.roster.ids, renamed.roster.ids, strict=True)), _numbers(named)
    return [
        Label("the labels", f"{renamed.meeting.id}/{numbers[game.game]}", codes[id_], deceiver)
        for game in outline.games
        for id_, deceiver in game.roles.items()
    ]


def _numbers(source: Source) -> dict[str, str]:
    """Return what each game is called once its name is gone."""
    return {game.name: str(number) for number, game in enumerate(games(source.marks), start=1)}


def _mark(mark: Mark, codes: dict[str, str], numbers: dict[str, str]) -> Mark:
    return with_people(mark, codes, game=mark.game and numbers.get(mark.game, "unknown"))
