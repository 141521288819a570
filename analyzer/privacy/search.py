"""Finds the seats of the one person whom a request means."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from analyzer.setup.sheets import from_text, key, read_sheet
from analyzer.sources.opening import stem
from bridge.errors import UserError
from bridge.messages import Roster, Seat

# Such an id names a chair, which has someone else in it the next week.
CHAIR = re.compile(
    r"(p|v|player|participant|person|seat|cam|camera|face|voice|speaker)?[\W_]*\d+"
    r"|(seat|player|cam)?[\W_]*[a-z]|left|right|middle|north|east|south|west"
)


@dataclass
class LabelRow:
    """A row of a labels sheet."""

    lines: range
    recording: str
    participant: str
    person: str


def label_rows(path: Path) -> list[LabelRow]:
    sheet = read_sheet(path, ["game"])
    rows = []
    for (line, cells), (_, record) in zip(sheet.rows, sheet.records(), strict=True):
        game, participant, person = (
            key(from_text(record.get(title, ""))) for title in ("game", "participant", "person")
        )
        lines = range(line - 1 - sum(cell.count("\n") for cell in cells), line)
        rows.append(LabelRow(lines, game.rpartition("/")[0] or game, participant, person))
    return rows


def names_of(file: Path, roster: Roster) -> set[str]:
    """Return the names by which labels may mean a recording."""
    return set(map(key, (stem(file), file.name, file.parent.name, roster.meeting)))


def rows_by_recording(
    rosters: Mapping[Path, Roster], rows: list[LabelRow]
) -> dict[Path, list[LabelRow]]:
    """Return the rows that can mean each recording and no other."""
    names = {file: names_of(file, roster) for file, roster in rosters.items()}
    counts = Counter(name for own in names.values() for name in own)
    return {
        file: [row for row in rows if row.recording in own and counts[row.recording] == 1]
        for file, own in names.items()
    }


def called(seat: Seat, who: str) -> bool:
    return key(who) in (key(seat.id), key(seat.name or seat.id))


def matching(who: str, rows: list[LabelRow], roster: Roster) -> list[Seat]:
    """Return the seats that a person of the labels, an id or a name can mean, in that order."""
    people, theirs = roster.participants, [row for row in rows if row.person == key(who)]
    return (
        [seat for seat in people if any(called(seat, row.participant) for row in theirs)]
        or [seat for seat in people if seat.id == who]
        or [seat for seat in people if called(seat, who)]
    )


def seats_meant(
    who: str,
    rosters: Mapping[Path, Roster],
    rows: Mapping[Path, list[LabelRow]],
    chosen: Collection[Path],
) -> dict[Path, Seat]:
    """Return the person's seat in each file. The user named the `chosen` files one by one."""
    seats, identities = {}, {}
    for file, roster in rosters.items():
        found = matching(who, rows[file], roster)
        if len(found) > 1:
            ids = " or ".join(seat.id for seat in found)
            raise UserError(f'{file}: "{who}" could be {ids}; give this file alone, with the id')
        if found and len(roster.participants) == 1:
            raise UserError(f'{file}: holds nobody but "{who}"; delete it, then run this again')
        if found:
            seats[file] = seat = found[0]
            labelled = (row.person for row in rows[file] if called(seat, row.participant))
            name = seat.name if seat.name and key(seat.name) != key(seat.id) else ""
            identities[file] = next(filter(None, labelled), ""), name
    persons, names = ({key(own[i]) for own in identities.values()} for i in (0, 1))
    if len(persons) == 1 and "" not in persons:
        return seats
    meetings = {(rosters[f].meeting, rosters[f].session or f) for f in seats}
    unsure = "" in names and CHAIR.fullmatch(key(who)) and not set(seats) <= set(chosen)
    if len(persons - {""}) > 1 or len(names - {""}) > 1 or (unsure and len(meetings) > 1):
        choices = [
            f"  {file}: {', '.join(filter(None, own)) or 'no name'}"
            for file, own in identities.items()
        ]
        raise UserError(
            f'"{who}" may be different people in these files, so nothing was changed; give the '
            "name, the person in labels.csv, or just that person's files:\n" + "\n".join(choices)
        )
    return seats
