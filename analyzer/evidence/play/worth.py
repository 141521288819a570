"""What the shipped model's scores are worth at each stage of a game, as it was measured."""

from functools import cache
from typing import Literal

import msgspec

from analyzer.common.paths import MODELS
from analyzer.engine import rules
from bridge.messages import Board, ModelSummary

ACCURACY = MODELS / "play.json"
END = "at the end"

Entry = Literal["everything", "no votes", "teams that went"]  # what the host enters
Accuracy = dict[Entry, dict[str, ModelSummary]]  # then by stage


def after(missions: int) -> str:
    if missions == 0:
        return "before any mission"
    return f"after {missions} mission{'s' * (missions > 1)}"


def stage(board: Board) -> str:
    played = board.mission - 1
    return END if board.winner or played >= rules.MISSIONS else after(played)


def entry(board: Board) -> Entry:
    """Tell from the board so far how much the host enters."""
    closed = board.proposals[: -1 if board.expects == "vote" else None]
    if 2 * sum(proposal.approve is not None for proposal in closed) >= len(closed):
        return "everything"
    return "no votes" if any(proposal.fails is None for proposal in closed) else "teams that went"


def worth(board: Board) -> ModelSummary:
    return _measured()[entry(board)][stage(board)]


@cache
def _measured() -> Accuracy:
    return msgspec.json.decode(ACCURACY.read_bytes(), type=Accuracy)
