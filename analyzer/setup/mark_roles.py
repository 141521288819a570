"""Which game each `roles` row of a marks sheet means, and what several rows for one game say."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from analyzer.engine.game_state import GameMarks
from analyzer.setup.meeting_file import suggest
from analyzer.setup.sheets import key
from bridge.errors import UserError
from bridge.messages import Mark

log = logging.getLogger(__name__)


class MarkRow(NamedTuple):
    place: str  # the file and the line
    mark: Mark


def roles_marks(
    rows: Sequence[MarkRow], games: Sequence[GameMarks], deceivers: int | None
) -> list[Mark]:
    """Return one mark for each game with roles, from all of a sheet's rows in time order."""
    marks = []
    for index, own in _by_game(rows, games).items():
        named = _deceivers(own, games[index].name, deceivers)
        if deceivers and len(named) != deceivers:
            log.warning(
                f"{own[-1].place}: the roles name {len(named)} deceivers, "
                f"but the scores assume {deceivers}"
            )
        second = max(own[-1].mark.second or 0, games[index].start_s)
        marks.append(Mark(kind="roles", second=second, deceivers=named, game=games[index].name))
    return marks


def _by_game(rows: Sequence[MarkRow], games: Sequence[GameMarks]) -> dict[int, list[MarkRow]]:
    """Roles follow their game, unless the sheet begins by giving them just before the start."""
    numbers = {key(game.name): index for index, game in enumerate(games)}
    current = len(games) - 1 - sum(row.mark.kind == "start" for row in rows)  # -1 in a briefing
    found: dict[int, list[MarkRow]] = defaultdict(list)
    waiting: list[MarkRow] = []
    dealt_first = False
    for row in rows:
        if row.mark.kind == "roles" and row.mark.game:
            if key(row.mark.game) not in numbers:
                cure = suggest(row.mark.game, (game.name for game in games))
                raise UserError(f'{row.place}: no game "{row.mark.game[:40]}"; {cure}')
            found[numbers[key(row.mark.game)]].append(row)
        elif row.mark.kind == "roles":
            waiting.append(row)
            dealt_first |= current < 0
        else:
            starts = row.mark.kind == "start"
            if waiting:
                found[max(current + (starts and dealt_first), 0)] += waiting
            current, waiting = current + starts, []
    if waiting:
        found[current] += waiting
    return found


def _deceivers(rows: list[MarkRow], game: str, expected: int | None) -> list[str]:
    """Several rows may repeat one list, or each give a part of it. Anything else is a conflict."""
    lists = [row.mark.deceivers for row in rows if row.mark.role != "loyal"]
    named = list(dict.fromkeys(id_ for own in lists for id_ in own))
    loyal = {id_ for row in rows if row.mark.role == "loyal" for id_ in row.mark.deceivers}
    repeated = all(set(own) == set(named) for own in lists)
    apart = sum(map(len, lists)) == len(named)
    together = len({row.mark.second for row in rows}) == 1 or all(len(own) == 1 for own in lists)
    parts = apart and (len(named) == expected if expected else together)
    if not named:
        raise UserError(f'{rows[-1].place}: no row names a deceiver of game "{game}"; add them')
    if loyal.intersection(named) or not (repeated or parts):
        raise UserError(
            f'{rows[-1].place}: game "{game}" already has other roles, from '
            f"{rows[0].place.rpartition(': ')[2]}; keep one row that names all of its deceivers, "
            'or name each row\'s game in a column "game"'
        )
    return named
