"""What the topics have said about each meeting."""

import time

from bridge.connection import Delivery
from bridge.dashboard.history import History
from bridge.limits import MAX_MEETINGS, MAX_PARTICIPANTS
from bridge.messages import Frame, Mark, Roster, State, Status
from bridge.messages.control import MeetingState
from bridge.messages.mark import PROMPT_S
from bridge.topics import Kind, parse, topic
from bridge.wire import read

KINDS: tuple[Kind, ...] = ("roster", "state", "status", "marks", "dashboard")
FILTERS = [topic(None, kind) for kind in KINDS]
REPEAT_S = 60  # QoS 1 repeats only recent frames; a longer step back is another run
QUIET_S = 10  # a meeting with no frame for this long no longer holds the screen
MAX_DEALS = 200  # start and roles marks that are kept


class Board:
    """The latest run of one meeting."""

    def __init__(self, meeting: str) -> None:
        self.meeting = meeting
        self.roster: Roster | None = None
        self.statuses: dict[str, Status] = {}
        self.changes = 0
        self.session = ""
        self.state: MeetingState | None = None
        self._begin("")

    @property
    def ids(self) -> list[str]:
        if self.frame:
            return list(self.frame.participants)
        return self.roster.ids if self.roster else []

    @property
    def age_s(self) -> float:
        return time.monotonic() - self._frame_at

    @property
    def active(self) -> bool:
        return self.state != "ended" and self.frame is not None and self.age_s < QUIET_S

    @property
    def prompt(self) -> str | None:
        """The target of a guided look. The state topic says it too, but only once it is past."""
        target, until = self._prompt
        return target if time.monotonic() < until else None

    @property
    def roles(self) -> Mark | None:
        """The present game's roles, once their time has come."""
        now = self.frame.second + 1 if self.frame else 0
        due = [mark for mark in self._deals if (mark.second or 0) <= now]
        return due[-1] if due and due[-1].kind == "roles" else None

    def take(self, message: Roster | State | Status | Mark | Frame) -> None:
        self.changes += 1
        if isinstance(message, Roster):
            self._join(message.session)
            self.roster = message
        elif isinstance(message, State):
            if self.state == "ended" and message.state != "ended":
                self._begin(self.session)
            self._join(message.session)
            self.state, self.recording = message.state, message.recording
        elif isinstance(message, Status):
            self.statuses.pop(message.participant, None)
            self.statuses[message.participant] = message
            if len(self.statuses) > MAX_PARTICIPANTS:
                del self.statuses[next(iter(self.statuses))]
        elif isinstance(message, Mark):
            self._mark(message)
        else:
            self._show(message)

    def _begin(self, session: str) -> None:
        self.session, self.state, self.recording = session, None, False
        self.frame: Frame | None = None
        self.history = History()
        self._frame_at = time.monotonic()
        self._deals: list[Mark] = []
        self._prompt: tuple[str | None, float] = None, 0

    def _join(self, session: str) -> None:
        if session and self.session and session != self.session:
            self._begin(session)
            self.statuses = {id_: s for id_, s in self.statuses.items() if s.session == session}
        self.session = session or self.session

    def _mark(self, mark: Mark) -> None:
        if mark.kind == "look" and mark.second is None:
            self._prompt = mark.participant, time.monotonic() + PROMPT_S
        elif mark.kind in ("start", "roles"):
            self._deals = [*self._deals[-MAX_DEALS:], mark]

    def _show(self, frame: Frame) -> None:
        if last := self.frame:
            if 0 <= last.second - frame.second < REPEAT_S and self.state != "ended":
                return
            if frame.second <= last.second:
                self._begin(self.session)
            elif list(frame.participants) != self.ids:
                self.history = History()  # as suspicion does, for a new table
        self.frame, self._frame_at = frame, time.monotonic()
        self.history.add(frame)


class Boards(dict[str, Board]):
    """By meeting id, the one that was heard from longest ago first."""

    def take(self, delivery: Delivery) -> Board | None:
        """Take any message, and return the board that it changed."""
        if (where := parse(delivery.topic)) is None or where.kind not in KINDS:
            return None
        if where.kind == "roster" and not delivery.payload:
            self._forget(where.meeting)
        if (message := _decode(where.kind, delivery.payload)) is None:
            return None
        board = self.pop(where.meeting) if where.meeting in self else Board(where.meeting)
        self[where.meeting] = board
        board.take(message)
        if len(self) > MAX_MEETINGS:
            del self[next(iter(self))]
        return board

    def foremost(self, current: Board | None = None) -> Board | None:
        """Return the meeting to show when none was chosen. It stays on one that is under way."""
        if current and current.active:
            return current
        return max(self.listed(), default=None, key=_prominence)

    def listed(self) -> list[Board]:
        return sorted((board for board in self.values() if board.ids), key=lambda b: b.meeting)

    def _forget(self, meeting: str) -> None:
        if meeting in self and self[meeting].frame is None:
            del self[meeting]


def _decode(kind: Kind, payload: bytes) -> Roster | State | Status | Mark | Frame | None:
    match kind:
        case "roster":
            return read(payload, Roster)
        case "state":
            return read(payload, State)
        case "status":
            return read(payload, Status)
        case "marks":
            return read(payload, Mark)
    frame = read(payload, Frame)
    return frame if frame and len(frame.participants) <= MAX_PARTICIPANTS else None


def _prominence(board: Board) -> tuple[bool, bool, float]:
    return board.active, board.state != "ended", (board.roster and board.roster.start_time) or 0
