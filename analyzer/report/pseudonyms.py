"""Replaces ids and names before the engine sees them, so that no output can hold one."""

import csv
import secrets
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from analyzer.feed import Feed, Link, Wrapped
from analyzer.meeting import Meeting, Participant
from analyzer.replay.sources import Source
from analyzer.sheets import as_text, from_text, read_sheet
from bridge.errors import UserError
from bridge.messages import AWAY, SCREEN, Event, Mark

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
        scratch = self._path.with_name(f".{self._path.name}.writing")
        scratch.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch(mode=0o600)
        rows = [(kind, as_text(original), code) for (kind, original), code in self._codes.items()]
        with scratch.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows([KEY_COLUMNS, *rows])
        scratch.replace(self._path)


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
            code = self.codes.get(target, SCREEN if target == SCREEN else AWAY)
            looks[code] = min(looks.get(code, 0) + weight, 1)
        return replace(
            event,
            participant=self.codes[event.participant],
            session="",
            looks_at=None if event.looks_at is None else looks,
            face=event.face and replace(event.face, appearance=None),
            voice=event.voice and replace(event.voice, mfcc=None),
        )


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
    roster = replace(
        source.roster,
        meeting=key.pseudonym("meeting", source.roster.meeting),
        participants=[replace(seat, id=codes[seat.id], name=None) for seat in seats],
        session="",
        start_time=None,
        channels=[],
    )
    if source.meeting.live:
        raise UserError(f'meeting "{source.meeting.id}" has live sources; export its recording')
    meeting = Meeting(id=roster.meeting, participants=[Participant(id=id_) for id_ in roster.ids])
    feeds: list[Feed] = [Renamed(feed, codes) for feed in source.feeds]
    return Source(meeting, roster, feeds, [_mark(m, codes) for m in source.marks], source.files)


def _mark(mark: Mark, codes: dict[str, str]) -> Mark:
    return replace(
        mark,
        label=None,
        participant=mark.participant and codes.get(mark.participant, SCREEN),
        deceivers=[codes[id_] for id_ in mark.deceivers if id_ in codes],
    )
