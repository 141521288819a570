"""The service's account of the marks: it rules on each, and says what stands."""

import secrets
from collections.abc import Collection

from msgspec.structs import replace

from analyzer.engine.board import board
from analyzer.engine.game_state import standing, state_at
from analyzer.engine.mark_rules import Ruling, accepted, judge
from bridge.limits import MAX_MARKS
from bridge.messages import SCREEN, GameLog, GameRecord, Mark, Roster

LISTED = 200  # marks in the log; more than a game has


class MarkBook:
    def __init__(self) -> None:
        self._marks: list[Mark] = []
        self._ids: set[str | None] = set()
        self._repeat: tuple[Mark, Mark] | None = None  # the last mark with no id, and its stamp

    def add(self, mark: Mark) -> None:
        """Take a mark that is recorded."""
        self._marks.append(mark)
        self._ids.add(mark.id)

    def stamp(self, mark: Mark, now: int, open_second: int) -> Mark:
        """Give a mark its id and second. It keeps the time at which it was made."""
        second = now if mark.second is None else mark.second
        if mark.id:
            second = min(second, now)  # a page's idea of the time may run a little ahead
        if mark.kind == "look":
            second = max(second, open_second)  # people cannot be asked to look in the past
        mark = replace(mark, second=second, late_until=None)
        if mark.id:
            return mark
        # A broker may deliver a mark twice, and a sender with no ids cannot answer questions.
        if not (self._repeat and self._repeat[0] == mark):
            self._repeat = mark, replace(mark, id=secrets.token_hex(8), confirmed=True)
        return self._repeat[1]

    def rule(self, roster: Roster, mark: Mark, ever_seated: Collection[str]) -> Ruling:
        if mark.session not in ("", roster.session):
            return Ruling("refused", "it was made in another run of the meeting")
        if mark.id in self._ids:
            return Ruling("applied")
        if unknown := strangers(roster, mark, ever_seated):
            return Ruling("refused", f'there is no participant "{min(unknown)}"')
        if len(self._marks) >= MAX_MARKS:
            return Ruling("refused", f"the limit is {MAX_MARKS:,} marks in one meeting")
        return judge(roster, self._marks, replace(mark, session=""))

    def log(self, roster: Roster, now: int) -> GameLog:
        marks = [mark for mark in self._marks if (mark.late_until or 0) <= now]
        state = state_at(marks, now)
        return GameLog(
            session=roster.session,
            phase=state.phase,
            game=state.game.name,
            round=state.round,
            out=sorted(state.out),
            accepts=accepted(roster, state),
            marks=[mark for mark in standing(marks) if (mark.second or 0) <= now][-LISTED:],
            games=[
                GameRecord(
                    name=game.name,
                    start_second=game.start_s,
                    end_second=game.end_s,
                    deceivers=game.roles.deceivers if game.roles else None,
                    deceivers_won=game.roles.deceivers_won if game.roles else None,
                )
                for game in state.games.values()
            ],
            board=board(roster, state.marks) if roster.game else None,
        )


def strangers(roster: Roster, mark: Mark, ever_seated: Collection[str]) -> set[str]:
    """Return the unknown names in a mark. An earlier game's roles may name people who left."""
    known = ever_seated if mark.kind == "roles" else roster.ids
    return mark.named - {*known, *([SCREEN] if mark.kind == "look" else ())}
