"""One browser. It gets the present state whenever it asks, so it has no queue to fill."""

import asyncio
import time

import msgspec

from bridge.client import Client
from bridge.dashboard.boards import Board, Boards
from bridge.dashboard.worth import worth
from bridge.messages import DISCLAIMER
from bridge.messages.mark import PROMPT_S

POLL_S = 0.1  # also the least time between updates, however fast a replay runs
BEAT_S = 2.0  # the most time between updates, by which a page knows that the server is there


class Viewer:
    def __init__(self, boards: Boards, client: Client, meeting: str | None) -> None:
        self._boards, self._client, self._meeting = boards, client, meeting
        self._board: Board | None = None
        self._sent: object = None
        self._points: list[msgspec.Raw] = []
        self._count = 0

    async def changed(self) -> None:
        deadline = time.monotonic() + BEAT_S
        while self._sent and time.monotonic() < deadline:
            await asyncio.sleep(POLL_S)
            if self._look() != self._sent:
                return

    def update(self) -> str:
        """Return everything that the page draws, but only the history that it lacks."""
        self._sent = self._look()
        board = self._board or Board("")
        kept = self._count if board.history.points is self._points else 0
        self._points, self._count = board.history.points, len(board.history.points)
        statuses = board.statuses.items()
        update = {
            "broker": self._client.connected,
            "meetings": [{"id": b.meeting, "state": b.state} for b in self._boards.listed()],
            "meeting": board.meeting or self._meeting,
            "ids": board.ids,  # JavaScript reorders an object's keys if they look like numbers
            "roster": board.roster,
            "state": board.state,
            "recording": board.recording,
            "statuses": {id_: s for id_, s in statuses if s.session in ("", board.session)},
            "frame": board.frame,
            "age_s": board.age_s,
            "roles": board.roles,
            "prompt": board.prompt,
            "prompt_s": PROMPT_S,
            "worth": board.frame and worth(board.frame.model)._asdict(),
            "disclaimer": DISCLAIMER,
            "kept": kept,
            "points": self._points[kept:],
        }
        return msgspec.json.encode(update).decode()

    def _look(self) -> object:
        """Find the board, and return a value that differs whenever the page should."""
        boards = self._boards
        board = boards.get(self._meeting) if self._meeting else boards.foremost(self._board)
        self._board = board
        return board, board and (board.changes, board.prompt), len(boards), self._client.connected
