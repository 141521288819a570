"""The course of play as the marks give it: games, rounds, pauses and players who are out."""

import bisect
from collections.abc import Iterable

from bridge.limits import MAX_SECOND
from bridge.messages import Mark
from bridge.messages.mark import PROMPT_S

MAX_WAITING_MARKS = 10_000


class Course:
    """With no marks, the whole meeting is game 1. The first `start` begins game 1 afresh."""

    def __init__(self) -> None:
        self.game = "1"
        self.round: str | None = None
        self.out: set[str] = set()
        self.roles: dict[str, Mark] = {}  # by game
        self.prompt: str | None = None
        self._games = 0
        self._rounds = 0
        self._paused = self._over = False
        self._prompt_until = 0
        self._waiting: list[Mark] = []

    @property
    def scored(self) -> bool:
        return not (self._paused or self._over or self.prompt)

    def add(self, mark: Mark) -> None:
        """Keep a mark for its second, which must be set. One delivered twice counts once."""
        if mark not in self._waiting[-1:] and len(self._waiting) < MAX_WAITING_MARKS:
            bisect.insort(self._waiting, mark, key=lambda waiting: waiting.second or 0)

    def advance(self, second: int) -> bool:
        """Apply the marks that are due, and tell whether a game began."""
        began = False
        while self._waiting and (self._waiting[0].second or 0) <= second:
            mark = self._waiting.pop(0)
            self._apply(mark, second)
            began |= mark.kind == "start"
        if second >= self._prompt_until:
            self.prompt = None
        return began

    def _apply(self, mark: Mark, second: int) -> None:
        match mark.kind:
            case "start":
                self._games += 1
                self.game = mark.label or str(self._games)
                self.round, self._rounds, self.out = None, 0, set()
                self._paused = self._over = False
            case "end":
                self._over, self._games = True, max(self._games, 1)
            case "round":
                self._rounds += 1
                self.round = mark.label or str(self._rounds)
            case "pause" | "resume":
                self._paused = mark.kind == "pause"
            case "out":
                self.out.add(mark.participant or "")
            case "roles":
                self.roles[self.game], self._games = mark, max(self._games, 1)
            case "look":
                self.prompt, self._prompt_until = mark.participant, second + PROMPT_S


def roles_by_game(marks: Iterable[Mark]) -> dict[str, Mark]:
    """Return the last `roles` mark of each game that has one."""
    course = Course()
    for mark in marks:
        course.add(mark)
    course.advance(MAX_SECOND)
    return course.roles


def without_briefing(marks: list[Mark]) -> list[Mark]:
    """Return marks in time order, with a pause over whatever precedes the first game's start."""
    marks = sorted(marks, key=lambda mark: mark.second or 0)
    first = next((mark for mark in marks if mark.kind in ("start", "end", "roles")), None)
    if first is None or first.kind != "start" or not first.second:
        return marks
    early = marks[: marks.index(first)]
    kept = [mark for mark in early if mark.kind != "resume"]
    return [Mark(kind="pause", second=0), *kept, *marks[len(early) :]]
