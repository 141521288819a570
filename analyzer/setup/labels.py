"""Who had which role: our labels.csv, or the SNAP release's node_role.csv."""

import logging
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from analyzer.setup.sheets import BLANKS, find_header, from_text, key, read_sheet
from bridge.errors import UserError

log = logging.getLogger(__name__)

YES = frozenset({"1", "true", "yes", "y"})
NO = frozenset({"0", "false", "no", "n"})
# A role list is needed only for roles outside these.
DECEIVING = frozenset({"deceiver", "deceptive", "spy"})
TRUTHFUL = frozenset({"non-deceiver", "truthful", "villager", "resistance"})
FLAGS = ("deceiver", "deceptive")
OURS = frozenset({"game", "participant", *FLAGS, "person", "outcome"})
DECEIVERS_WON = frozenset({"dw", "deceivers", "deceivers_won", "deceivers_win", "spies"})
DECEIVERS_LOST = frozenset({"dl", "non-deceivers", "deceivers_lost", "deceivers_lose", "villagers"})


@dataclass(frozen=True)
class Label:
    place: str  # for error messages
    game: str
    participant: str  # may be empty where a game has one speaker
    deceiver: bool | None
    person: str | None = None  # the same in all games of one human being
    deceivers_won: bool | None = None
    columns: dict[str, str] = field(default_factory=dict)  # the user's own, by title


def is_snap(keys: Collection[str]) -> bool:
    return {"id", "node", "role"}.issubset(keys)


def read_labels(path: Path, deceiving: Collection[str] = ()) -> list[Label]:
    """Read a labels sheet. `deceiving` lists the deceiving values of its column "role"."""
    if find_header(path, is_snap):
        return [_snap_label(place, row) for place, row in read_sheet(path, is_snap).records()]
    sheet = read_sheet(
        path,
        lambda keys: "game" in keys and not {*FLAGS, "role", "participant"}.isdisjoint(keys),
        expected="the columns game, participant, and deceiver or role",
    )
    rows = list(sheet.records())
    flag = next((name for name in FLAGS if name in sheet.keys), None)
    roles = {_word(row.get("role", "")) for _, row in rows} - BLANKS
    wanted = {_word(role) for text in deceiving for role in text.split(",")} - {""}
    if wanted and not wanted & roles:
        raise UserError(f'{path}: nobody has the role "{min(wanted)}"; they have {_listed(roles)}')
    if not wanted and not flag and not roles <= DECEIVING | TRUTHFUL:
        raise UserError(f"{path}: say with --deceiving which roles deceive: {_listed(roles)}")
    if wanted:  # a misspelt role would pass for an honest one
        log.info(f"{path}: these roles do not deceive: {_listed(roles - wanted)}")
    wanted = wanted or (set() if flag else set(DECEIVING))
    own = {key(title): title for title in sheet.titles if key(title) not in OURS}
    return [_label(place, row, flag, wanted, roles, own) for place, row in rows]


def _label(
    place: str,
    row: dict[str, str],
    flag: str | None,
    deceiving: set[str],
    roles: set[str],
    own: dict[str, str],
) -> Label:
    if not row["game"]:
        raise UserError(f'{place}: the column "game" is empty; name the game on every row')
    if deceiving or not flag:
        role = _word(row.get("role", ""))
        deceiver = None if role in BLANKS else role in deceiving
    else:
        deceiver = _choice(row[flag], YES | DECEIVING, NO | TRUTHFUL, place, "1 or 0")
    won, lost = DECEIVERS_WON | roles & deceiving, DECEIVERS_LOST | roles - deceiving
    outcome = _choice(
        row.get("outcome", ""),
        won,
        lost,
        place,
        'the outcome as "deceivers won" or "deceivers lost"',
    )
    person = row.get("person", "")
    return Label(
        place,
        from_text(row["game"]),
        from_text(row.get("participant", "")),
        deceiver,
        None if key(person) in BLANKS else from_text(person),
        outcome,
        {title: row[name] for name, title in own.items()},
    )


def _snap_label(place: str, row: dict[str, str]) -> Label:
    deceiver = _choice(row["role"], ["2"], ["1"], place, "the role as 1 (villager) or 2 (spy)")
    return Label(place, f"network{_word(row['id'])}", row["node"], deceiver)


def _word(cell: str) -> str:
    """Return the cell's key, with a whole number as a spreadsheet may have saved it made plain."""
    return re.sub(r"^(\d+)(?:[.,]0*)?(?:e\+0+)?$", r"\1", key(cell))


def _choice(
    cell: str, yes: Collection[str], no: Collection[str], place: str, cure: str
) -> bool | None:
    word = _word(cell)
    if word in BLANKS:
        return None
    if word not in yes and word not in no:
        raise UserError(f'{place}: cannot read "{cell[:40]}"; write {cure}')
    return word in yes


def _listed(roles: set[str]) -> str:
    return ", ".join(sorted(roles)[:20]) or "none"
