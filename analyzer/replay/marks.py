"""Game boundaries from a spreadsheet with the columns time, mark, participant and label."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

import msgspec

from analyzer.meeting import Participant
from analyzer.meeting_file import ids_by_key, suggest
from analyzer.sheets import from_text, key, read_sheet, time_s
from bridge.errors import UserError
from bridge.messages import Mark

KINDS = {
    **{kind: kind for kind in ("start", "end", "round", "pause", "resume", "out", "roles")},
    "game_start": "start",
    "start_game": "start",
    "game_end": "end",
    "end_game": "end",
    "player_out": "out",
}


def read_marks(path: Path, people: Sequence[Participant]) -> list[Mark]:
    ids = ids_by_key(people)
    records = read_sheet(path, ("time", "mark")).records()
    return [_mark(record, ids, place) for place, record in records]


def _mark(record: dict[str, str], ids: dict[str, str], place: str) -> Mark:
    if (kind := KINDS.get(key(record["mark"]))) is None:
        raise UserError(f'{place}: no mark "{record["mark"]}"; {suggest(record["mark"], KINDS)}')
    # A second that is only partly play stays unscored: it may hold the start of the reveal.
    whole = math.ceil if kind in ("start", "resume") else math.floor
    fields = {"kind": kind, "second": whole(time_s(record["time"], place))}
    fields["label"] = from_text(record.get("label", "")) or None
    if kind in ("out", "roles"):
        cell = from_text(record.get("participant", ""))
        names = [cell] if kind == "out" or key(cell) in ids else re.split("[,;]", cell)
        if unknown := [name for name in names if key(name) not in ids]:
            raise UserError(
                f'{place}: no participant "{unknown[0].strip()}" in the column "participant"; '
                f"use one of {', '.join(dict.fromkeys(ids.values()))}"
            )
        named = [ids[key(name)] for name in names]
        fields |= {"participant": named[0]} if kind == "out" else {"deceivers": named}
    try:
        return msgspec.convert(fields, Mark)
    except msgspec.ValidationError as error:
        raise UserError(f"{place}: {error}") from None
