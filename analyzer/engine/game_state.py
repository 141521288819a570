"""The state of the game as the marks give it: games, rounds, pauses and players who are out."""

import itertools
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from msgspec.structs import replace

from bridge.limits import MAX_SECOND
from bridge.messages import Mark
from bridge.messages.game import Phase
from bridge.messages.mark import PROMPT_S

# Time before the first start is a briefing, unless one of these shows that people were playing.
SIGNS_OF_PLAY = ("end", "roles", "round", "out", "team")


@dataclass
class GameMarks:
    """One game, with its standing marks. Its roles may be given during a later game."""

    name: str
    start_s: int = 0
    end_s: int | None = None
    marks: list[Mark] = field(default_factory=list)
    roles: Mark | None = None


class GameState:
    """Follows standing marks through time. With no marks, the whole meeting is game 1."""

    def __init__(self, marks: Iterable[Mark] = ()) -> None:
        self.game = GameMarks("1")
        self.games = {self.game.name: self.game}
        self.marks: tuple[Mark, ...] = ()  # of this game so far
        self.round: str | None = None
        self.out: set[str] = set()
        self.prompt: str | None = None
        self.briefing = True  # nothing shows yet that a game has begun
        self._rounds, self._round_s = 1, 0
        self._paused = False
        self._prompt_until = 0
        self._waiting = deque(marks)

    @property
    def phase(self) -> Phase:
        if self.game.end_s is not None:
            return "over"
        return "paused" if self._paused else "before" if self.briefing else "playing"

    @property
    def scored(self) -> bool:
        return self.phase in ("before", "playing") and not self.prompt

    def advance(self, second: int) -> bool:
        """Apply the marks that are due, and tell whether a game began."""
        due = []
        while self._waiting and (self._waiting[0].second or 0) <= second:
            due.append(mark := self._waiting.popleft())
            self._apply(mark, mark.second or 0)
            self.game.marks.append(mark)
        if due:
            self.marks = tuple(self.game.marks)
        if second >= self._prompt_until:
            self.prompt = None
        return any(mark.kind == "start" for mark in due)

    def next_name(self, label: str | None) -> str:
        """Return the name of a game that starts now. A second game "A" is called "A (2)"."""
        taken = () if self.briefing else self.games
        if label is None:
            names = map(str, itertools.count(len(taken) + 1))
            return next(name for name in names if name not in taken)
        numbered = (f"{label} ({number})" for number in itertools.count(2))
        return next(name for name in itertools.chain([label], numbered) if name not in taken)

    def _apply(self, mark: Mark, second: int) -> None:
        match mark.kind:
            case "start":
                self._start(self.next_name(mark.label), second)
            case "end" if self.game.end_s is None:
                self.game.end_s = second
            case "round":
                # A sheet's row in the second at which a round begins only names that round.
                self._rounds += bool(mark.id) or second > self._round_s
                self.round, self._round_s = mark.label or str(self._rounds), second
            case "pause" | "resume":
                self._paused = mark.kind == "pause"
            case "out":
                self.out.add(mark.participant or "")
            case "roles" if game := self.games.get(mark.game or self.game.name):
                game.roles = mark if mark.deceivers else None
            case "look":
                self.prompt, self._prompt_until = mark.participant, second + PROMPT_S
        self.briefing &= mark.kind not in SIGNS_OF_PLAY

    def _start(self, name: str, second: int) -> None:
        if self.briefing:
            self.games.clear()
        elif self.game.end_s is None:
            self.game.end_s = second
        self.games[name] = self.game = GameMarks(name, second)
        self.round, self._rounds, self._round_s, self.out = "1", 1, second, set()
        self.briefing = self._paused = False


def standing(marks: Iterable[Mark]) -> list[Mark]:
    """Return the marks that count, in time order: undone ones go, and corrections take over."""
    kept: dict[int, Mark] = {}
    places: dict[str | None, int] = {}  # by id
    undone = set()
    for number, mark in enumerate(marks):
        if mark.kind == "undo":
            undone.add(mark.undoes)
            continue
        place = places.get(mark.replaces, number)
        kept[place] = replace(mark, second=kept.get(place, mark).second, late_until=None)
        if mark.id:
            places[mark.id] = place
    left = (mark for mark in kept.values() if mark.id not in undone)
    return sorted(left, key=lambda mark: mark.second or 0)


def state_at(marks: Iterable[Mark], second: int) -> GameState:
    state = GameState(standing(marks))
    state.advance(second)
    return state


def games(marks: Iterable[Mark]) -> list[GameMarks]:
    """Cut a meeting's marks into games, each with its roles. A briefing is no game."""
    return list(state_at(marks, MAX_SECOND).games.values())


def final_marks(marks: Iterable[Mark]) -> list[Mark]:
    """Return the standing marks as hindsight has them, with a pause over any briefing."""
    marks = standing(marks)
    first = next((mark for mark in marks if mark.kind in ("start", *SIGNS_OF_PLAY)), None)
    if first is None or first.kind != "start" or not first.second:
        return marks
    early = marks[: marks.index(first)]
    kept = [mark for mark in early if mark.kind not in ("pause", "resume")]
    return [Mark(kind="pause", second=0), *kept, *marks[len(early) :]]
