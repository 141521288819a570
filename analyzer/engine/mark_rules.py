"""Which marks make sense when. The service asks before it records one."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from msgspec.structs import replace

from analyzer.engine import rules
from analyzer.engine.board import PLAY_KINDS, Referee
from analyzer.engine.game_state import GameState, games, standing, state_at
from bridge.messages import Mark, Roster
from bridge.messages.game import Outcome, Phase
from bridge.messages.mark import MarkKind

DOUBLE_TAP_S = 1  # no round is as short as this

ALWAYS: tuple[MarkKind, ...] = ("start", "roles", "look", "undo")
IN_A_GAME: tuple[MarkKind, ...] = (*ALWAYS, "end", "round", "out")
ACCEPTED: dict[Phase, tuple[MarkKind, ...]] = {
    "before": (*IN_A_GAME, "pause"),
    "playing": (*IN_A_GAME, "pause"),
    "paused": (*IN_A_GAME, "resume"),
    "over": ALWAYS,
}
WRONG_PHASE: dict[Phase, str] = {
    "before": "scoring is not paused",
    "playing": "scoring is not paused",
    "paused": "scoring is paused already",
    "over": "the game has ended; start the next one, or undo its end",
}


class Ruling(NamedTuple):
    outcome: Outcome
    reason: str | None = None
    marks: Sequence[Mark] = ()  # what to record


def accepted(roster: Roster, state: GameState) -> list[MarkKind]:
    play = [] if state.phase == "over" else Referee(roster, state.marks).board().accepts
    return [*ACCEPTED[state.phase], *(play if roster.game else ())]


def judge(roster: Roster, earlier: Sequence[Mark], mark: Mark) -> Ruling:
    """Rule on a mark that has its id and second, given all that were recorded before it."""
    if mark.kind == "undo":
        return _undo(standing(earlier), mark)
    if mark.replaces:
        return _correction(roster, earlier, mark)
    state = state_at(earlier, mark.second or 0)
    # A game's name is fixed now, so that undoing an earlier start cannot move its roles.
    if mark.kind == "start":
        mark = replace(mark, label=mark.label or state.next_name(None))
    elif mark.kind == "roles":
        mark = replace(mark, game=mark.game or state.game.name)
    if reason := _refusal(roster, state, mark):
        return Ruling("refused", reason)
    if not mark.confirmed and (reason := _question(roster, state, mark)):
        return Ruling("questioned", reason)
    return Ruling("applied", marks=[mark])


def _refusal(roster: Roster, state: GameState, mark: Mark) -> str | None:
    if mark.kind not in ACCEPTED[state.phase] + (PLAY_KINDS if state.phase != "over" else ()):
        return WRONG_PHASE[state.phase]
    last = state.marks[-1] if state.marks else None
    match mark.kind:
        case "round" if last and (last.kind, last.label) == ("round", mark.label):
            if (mark.second or 0) - (last.second or 0) <= DOUBLE_TAP_S:
                return f"round {state.round} has only just begun"
        case "out" if mark.participant in state.out and not mark.role:
            return "that player is out already"
        case "roles" if mark.game not in state.games:
            return f'there is no game "{mark.game}"; use one of {", ".join(state.games)}'
    return Referee(roster, state.marks).objection(mark)


def _question(roster: Roster, state: GameState, mark: Mark) -> str | None:
    if mark.kind == "start" and not (state.briefing or state.phase == "over"):
        return f"Game {state.game.name} has not ended. End it, and start a new one with no scores?"
    usual, named = rules.deceiver_count(roster), len(set(mark.deceivers))
    if mark.kind == "roles" and usual and named and named != usual:
        return f"This table has {usual} deceivers, and you named {named}. Save these roles anyway?"
    return None


def _undo(marks: list[Mark], undo: Mark) -> Ruling:
    """A team takes its vote and its mission with it, or they would fall to the team before."""
    ids = [mark.id for mark in marks]
    if undo.undoes not in ids:
        return Ruling("refused", "that mark does not stand, so there is nothing to undo")
    target, *later = marks[ids.index(undo.undoes) :]
    its = takewhile(lambda mark: mark.kind not in ("team", "start"), later)
    also = [mark for mark in its if target.kind == "team" and mark.kind in PLAY_KINDS]
    return Ruling("applied", marks=[*(replace(undo, id=None, undoes=m.id) for m in also), undo])


def _correction(roster: Roster, earlier: Sequence[Mark], mark: Mark) -> Ruling:
    old = next((old for old in standing(earlier) if old.id == mark.replaces), None)
    if old is None or old.kind != mark.kind:
        return Ruling("refused", f"no such {mark.kind} stands, so there is nothing to correct")
    mark = replace(
        mark, second=old.second, label=mark.label or old.label, game=mark.game or old.game
    )
    referee = Referee(roster)
    played = (game.marks for game in games([*earlier, mark]))
    for each in next((marks for marks in played if mark in marks), []):
        if reason := referee.objection(each):
            return Ruling("refused", reason)
        referee.add(each)
    return Ruling("applied", marks=[mark])
