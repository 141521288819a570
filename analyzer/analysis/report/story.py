"""A game's story: its board, and the marks that moved the scores."""

from collections.abc import Sequence
from typing import NamedTuple

from analyzer.engine.board import board
from analyzer.evidence.play.story import Move, moves
from bridge.messages import Board, Mark, Roster

LEAST_MOVE = 0.03  # a game has dozens of votes, and most move each score by less


class Story(NamedTuple):
    board: Board
    turns: list[tuple[Move, list[str]]]  # with the ids that it moved, from the most raised
    least_move: float = LEAST_MOVE


def story(roster: Roster, marks: Sequence[Mark]) -> Story | None:
    """Return the story of one game's standing marks, if they hold any play."""
    told = Story(board(roster, marks), [])
    for move in moves(roster, marks):
        changes = {id_: after - move.before[id_] for id_, after in move.after.items()}
        if moved := [id_ for id_, change in changes.items() if abs(change) >= LEAST_MOVE]:
            told.turns.append((move, sorted(moved, key=lambda id_: -changes[id_])))
    return told if told.board.proposals or told.turns else None
