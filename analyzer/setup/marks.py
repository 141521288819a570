"""A spreadsheet of marks: the course of each game, its play and its roles."""

import itertools
import math
import re
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from analyzer.engine.board import PLAY_KINDS, Referee
from analyzer.engine.game_state import GameMarks, games
from analyzer.setup.mark_roles import MarkRow, roles_marks
from analyzer.setup.mark_times import mark_times
from analyzer.setup.meeting import Participant
from analyzer.setup.meeting_file import ids_by_key, suggest
from analyzer.setup.sheets import BLANKS, from_text, key, number, read_sheet
from bridge.errors import UserError
from bridge.limits import MAX_SECOND
from bridge.messages import Mark, Roster, Seat

# The columns that each mark reads. Its first must be in the sheet.
COLUMNS = {
    "out": ("participant", "role"),
    "roles": ("participant", "role"),
    "team": ("team", "participant"),
    "vote": ("approve",),
    "mission": ("fails",),
}
KINDS = {
    **{kind: kind for kind in ("start", "end", "round", "pause", "resume", *COLUMNS)},
    "game_start": "start",
    "start_game": "start",
    "game_end": "end",
    "end_game": "end",
    "player_out": "out",
}
ROLES = {
    **dict.fromkeys(("deceiver", "spy", "evil"), "deceiver"),
    **dict.fromkeys(("loyal", "resistance", "good"), "loyal"),
}
SLACK_S = 2  # people round a time at the very end of a recording
FINAL_SLACK_S = 60  # for a last `end` or `pause`, which changes nothing out there


def read_marks(
    path: Path,
    people: Sequence[Participant],
    *,
    deceivers: int | None = None,
    length_s: float | None = None,
) -> list[Mark]:
    """Return the marks in time order. One that cannot be true is refused with its line.

    `deceivers` is the meeting's number of them, and `length_s` its recording's length, if known.
    """
    ids = ids_by_key(people)
    records = list(read_sheet(path, ("time", "mark")).records())
    untimed = [MarkRow(place, _mark(record, ids, place)) for place, record in records]
    play = 2 * sum(row.mark.kind in PLAY_KINDS for row in untimed) > len(untimed)
    times = mark_times([(place, record["time"]) for place, record in records], length_s, play=play)
    rows = _in_time(untimed, times, length_s)
    course = [row for row in rows if row.mark.kind != "roles"]
    played = games(replace(row.mark, id=str(index)) for index, row in enumerate(course))
    seats = [Seat(id=person.id, name=person.name, player=person.player) for person in people]
    roster = Roster(meeting="sheet", participants=seats, deceivers=deceivers, open=True)
    for game in played:
        _check(game, roster, course)
    marks = [row.mark for row in course] + roles_marks(rows, played, deceivers)
    return sorted(marks, key=lambda mark: mark.second or 0)


def _mark(record: dict[str, str], ids: dict[str, str], place: str) -> Mark:
    if (kind := KINDS.get(key(record["mark"]))) is None:
        raise UserError(f'{place}: no mark "{record["mark"]}"; {suggest(record["mark"], KINDS)}')
    cells = {column: from_text(cell) for column, cell in record.items()}
    fields: dict[str, object] = {"kind": kind, "label": cells.get("label") or None}
    if kind in COLUMNS:
        fields |= _details(kind, cells, ids, place)
    try:
        return msgspec.convert(fields, Mark)
    except msgspec.ValidationError as error:
        raise UserError(f"{place}: {error}") from None


def _details(
    kind: str, cells: dict[str, str], ids: dict[str, str], place: str
) -> dict[str, object]:
    def people(column: str) -> list[str]:
        return _people(cells.get(column, ""), ids, f'{place}, column "{column}"')

    def filled(column: str) -> bool:
        return key(cells.get(column, "")) not in BLANKS

    own = COLUMNS[kind]
    if own[0] not in cells:
        raise UserError(f'{place}: the mark "{kind}" needs a column "{own[0]}"; add it')
    strays = [column for column in itertools.chain(*COLUMNS.values()) if column not in own]
    strays += ["label"] * (kind == "roles" and key(cells.get("label", "")) in ids)
    if stray := next(filter(filled, strays), None):
        raise UserError(
            f'{place}: the mark "{kind}" takes nothing in the column "{stray}"; give each mark its '
            "own row, and put quotes round a list of names"
        )
    if kind == "vote":
        return {"approve": people("approve")}
    if kind == "mission":
        fails = number(cells["fails"], f'{place}, column "fails"')
        if not (fails >= 0 and fails.is_integer()):
            raise UserError(f'{place}: write the number of fail cards, or 0, in the column "fails"')
        return {"fails": int(fails)}
    named = people("participant")
    if (len(named) > 1 and kind != "roles") or not (named or kind == "team"):
        wanted = "the deceivers" if kind == "roles" else "one player"
        raise UserError(f'{place}: name {wanted} in the column "participant"')
    if kind == "team":
        return {"participant": next(iter(named), None), "team": people("team")}
    role = ROLES.get(key(cells.get("role", "")))
    if role is None and filled("role"):
        raise UserError(f'{place}: no role "{cells["role"][:40]}"; write deceiver or loyal')
    if kind == "out":
        return {"participant": named[0], "role": role}
    return {"deceivers": named, "role": role, "game": cells.get("game") or None}


def _people(cell: str, ids: dict[str, str], place: str) -> list[str]:
    """Read ids or names between commas. Spaces, "and" or "&" will do where no name has them."""
    found = []
    for part in [cell] if key(cell) in ids else re.split("[,;\n]", cell):
        if key(part) in ids:
            found.append(ids[key(part)])
        elif key(part) not in (*BLANKS, "nobody"):
            words = [key(word) for word in re.split(r"\band\b|[\s&+/]", part) if word]
            if not all(word in ids for word in words):
                raise UserError(
                    f'{place}: no participant "{part.strip()[:40]}"; '
                    f"use one of {', '.join(dict.fromkeys(ids.values()))}"
                )
            found += [ids[word] for word in words]
    return found


def _in_time(rows: list[MarkRow], times: list[float], length_s: float | None) -> list[MarkRow]:
    """Give each mark its second. Rows with one time keep their order."""
    timed, second = [], 0
    for time, (place, mark) in sorted(zip(times, rows, strict=True), key=lambda pair: pair[0]):
        if time > MAX_SECOND:
            raise UserError(f"{place}: too late; the limit is {MAX_SECOND // 86_400} days")
        # A second that is only partly play stays unscored: it may hold the start of the reveal.
        whole = math.ceil if mark.kind in ("start", "resume") else math.floor
        if length_s is not None and mark.kind != "roles":
            final = mark.kind in ("end", "pause")
            if time > length_s + (FINAL_SLACK_S if final else SLACK_S):
                raise UserError(
                    f"{place}: this mark is at {time:g} s, but the recording ends at "
                    f"{length_s:.0f} s; write times from the recording's start, as minutes:seconds"
                )
            if not final:
                time = min(time, math.ceil(length_s) - 1)
        second = max(second, whole(time))
        timed.append(MarkRow(place, replace(mark, second=second)))
    return timed


def _check(game: GameMarks, roster: Roster, rows: list[MarkRow]) -> None:
    """Refuse the first of a game's marks that cannot be true. A mark's id is its row's index."""
    referee = Referee(roster)
    for mark in game.marks:
        why = referee.objection(mark)
        if mark.kind in PLAY_KINDS and game.end_s is not None and (mark.second or 0) > game.end_s:
            why = f"this {mark.kind} comes after the game's end; add a start, or move the end"
        if why:
            raise UserError(f"{rows[int(mark.id or 0)].place}: {why}")
        referee.add(mark)
