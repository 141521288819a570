"""What the topics have said about each meeting."""

import math
import time
from typing import Any

from bridge.connection import Delivery
from bridge.dashboard.history import ScoreHistory
from bridge.dashboard.links import Link
from bridge.limits import MAX_MEETINGS, MAX_PARTICIPANTS
from bridge.messages import Frame, GameLog, Mark, Message, Pulse, Receipt, Roster, State, Status
from bridge.messages.history import History
from bridge.messages.mark import PROMPT_S
from bridge.topics import Kind, parse
from bridge.wire import read

KINDS: dict[Kind, type[Message]] = {
    "roster": Roster,
    "state": State,
    "pulse": Pulse,
    "status": Status,
    "marks": Mark,
    "receipts": Receipt,
    "game": GameLog,
    "dashboard": Frame,
    "history": History,
}
REPEAT_S = 60  # QoS 1 repeats only recent frames; a longer step back is another run
GONE_S = 5  # a service sends its pulse every second or two
MAX_RECEIPTS = 50


class KnownMeeting:
    """The latest run of one meeting."""

    def __init__(self, meeting: str) -> None:
        self.meeting = meeting
        self.roster: Roster | None = None
        self.changes = 0
        # Retained messages come in any order, so these may be those of another run.
        self._statuses: dict[str, Status] = {}
        self._log: GameLog | None = None
        self._pulse: Pulse | None = None
        self._pulse_at = -math.inf
        self._begin("")

    def _begin(self, session: str) -> None:
        self.session, self.state = session, State(state="waiting")
        self.frame: Frame | None = None
        self.receipts: dict[str, Receipt] = {}
        self.history = ScoreHistory()
        self.has_gaps = False  # in its history, which the service can fill
        self.recalled_at = -math.inf
        self._frame_at = -math.inf
        self._shown_to: Link | None = None
        self._prompt: tuple[str | None, float] = None, 0

    @property
    def ids(self) -> list[str]:
        if self.roster:
            return self.roster.ids
        return list(self.frame.participants) if self.frame else []

    @property
    def ended(self) -> bool:
        return self.state.state == "ended"

    @property
    def statuses(self) -> dict[str, Status]:
        return {id_: s for id_, s in self._statuses.items() if s.session in ("", self.session)}

    @property
    def log(self) -> GameLog | None:
        return self._log if self._log and self._log.session == self.session else None

    @property
    def pulse(self) -> Pulse | None:
        return self._pulse if self._pulse and self._pulse.session == self.session else None

    @property
    def age_s(self) -> float | None:
        """The time since the latest frame came."""
        return time.monotonic() - self._frame_at if self.frame else None

    @property
    def silent_s(self) -> float | None:
        """The time since the service was last heard, if it ever was."""
        ages = [self.age_s, time.monotonic() - self._pulse_at if self.pulse else None]
        return min((age for age in ages if age is not None), default=None)

    @property
    def gone(self) -> bool:
        return not self.ended and (self.silent_s or 0) > GONE_S

    @property
    def running(self) -> bool:
        return not (self.ended or self.gone or self.silent_s is None)

    @property
    def now_s(self) -> float | None:
        """A live meeting's clock, which runs on while the service is away."""
        if not (self.roster and self.roster.live and self.pulse and self.pulse.time_s is not None):
            return None
        return self.pulse.time_s + time.monotonic() - self._pulse_at

    @property
    def prompt(self) -> str | None:
        """The target of a guided look. The state topic says it too, but only once it is past."""
        target, until = self._prompt
        return target if time.monotonic() < until and self.running else None

    @property
    def deal(self) -> str:
        """A value that changes whenever a game starts."""
        if self.log and self.log.games:
            return f"{self.session} {len(self.log.games)} {self.log.games[-1].start_second}"
        return f"{self.session} {self.frame.game if self.frame else 1} 0"

    @property
    def shown_to(self) -> Link:
        """The least link that gets scores. Real people's live game starts with the host alone."""
        harmless = self.roster and (self.roster.simulated or not self.roster.live)
        return self._shown_to or ("audience" if harmless else "host")

    def show_to(self, link: Link) -> None:
        self._shown_to = link
        self.changes += 1

    def take(self, message: Message, *, retained: bool = False) -> None:
        deal = self.deal
        self.changes += not isinstance(message, Pulse)
        match message:
            case Roster():
                self._seat(message)
            case State():
                if self.ended and message.state != "ended":
                    self._begin(message.session)
                self._join(message.session)
                self.state = message
            case Pulse():
                late_s = max(0, time.time() - message.time) if retained else 0
                self._pulse, self._pulse_at = message, time.monotonic() - late_s
            case Status():
                _keep(self._statuses, message.participant, message, MAX_PARTICIPANTS)
            case Receipt():
                _keep(self.receipts, message.id, message, MAX_RECEIPTS)
            case GameLog():
                self._log = message
            case Mark(kind="look", second=None):
                self._prompt = message.participant, time.monotonic() + PROMPT_S
            case History() if message.session == self.session and self.has_gaps:
                self.history, self.has_gaps = self.history.after(message), False
            case Frame() if len(message.participants) <= MAX_PARTICIPANTS:
                self._show(message)
        if self.deal != deal and self._shown_to != "host":
            self._shown_to = None

    def _join(self, session: str) -> None:
        if session and self.session and session != self.session:
            self._begin(session)
        self.session = session or self.session

    def _seat(self, roster: Roster) -> None:
        if roster.session or not self.running:  # else it only asks the service for new seats
            self._join(roster.session)
            self.roster = roster

    def _show(self, frame: Frame) -> None:
        if last := self.frame:
            if 0 <= last.second - frame.second < REPEAT_S and not self.ended:
                return
            if frame.second <= last.second:
                self._begin(self.session)
        self.has_gaps |= frame.second != (self.frame.second + 1 if self.frame else 0)
        self.frame, self._frame_at = frame, time.monotonic()
        self.history.add(frame)


class KnownMeetings(dict[str, KnownMeeting]):
    """By meeting id, the one that was heard from longest ago first."""

    def take(self, delivery: Delivery) -> KnownMeeting | None:
        """Take any message, and return the meeting that it is about."""
        if (where := parse(delivery.topic)) is None or where.kind not in KINDS:
            return None
        known = self.get(where.meeting) or KnownMeeting(where.meeting)
        if where.kind == "roster" and not (delivery.payload or known.frame or known.log):
            self.pop(where.meeting, None)
        if (message := read(delivery.payload, KINDS[where.kind])) is None:
            return None
        _keep(self, where.meeting, known, MAX_MEETINGS)
        known.take(message, retained=delivery.retained)
        return known

    def foremost(self, shown: KnownMeeting | None = None) -> KnownMeeting | None:
        """Return the meeting for a page that pins none. It stays through an outage."""
        best = max(self.listed(), default=None, key=_prominence)
        if shown is None or best is None:
            return best
        if shown.ended or not shown.session:
            return best if _prominence(best)[:2] > _prominence(shown)[:2] else shown
        # A `run` that has died never resumes, and one that began later takes its place.
        died = shown.gone and shown.roster and shown.roster.hosted
        return best if died and _began(best) > time.time() - (shown.silent_s or 0) else shown

    def listed(self) -> list[KnownMeeting]:
        seated = (known for known in self.values() if known.roster or known.frame)
        return sorted(seated, key=lambda known: known.meeting)


def _keep(latest: dict[str, Any], key: str, value: object, most: int) -> None:
    latest.pop(key, None)
    latest[key] = value
    if len(latest) > most:
        del latest[next(iter(latest))]


def _began(known: KnownMeeting) -> float:
    return (known.roster and known.roster.start_time) or 0


def _prominence(known: KnownMeeting) -> tuple[bool, bool, float]:
    return known.running, not (known.ended or known.gone), _began(known)
