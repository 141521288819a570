"""All that the service publishes about one meeting for its subscribers."""

import math
import time
from collections import deque
from collections.abc import Iterable

from msgspec.structs import asdict

from analyzer.live.history import Historian
from bridge.client import Client
from bridge.limits import MAX_SECOND
from bridge.messages import Frame, GameLog, Mark, PersonalScore, Pulse, Receipt, Roster, State
from bridge.topics import MeetingKind, topic

PULSE_S = 1.0
ECHOES = 16  # rosters that may be on their way back from the broker


class Announcer:
    def __init__(self, client: Client, roster: Roster, marks: Iterable[Mark]) -> None:
        self.historian = Historian(client, roster)
        self._client, self._meeting, self._session = client, roster.meeting, roster.session
        self._file_marks = list(marks)
        self._waiting = deque(sorted(self._file_marks, key=_due))  # heard when they are due
        self._retained: dict[MeetingKind, State | GameLog] = {}
        self._echoes: deque[Roster] = deque(maxlen=ECHOES)
        self._pulse_s = -math.inf

    def forget(self) -> None:
        """The broker may have lost what it retained, so everything is to be said again."""
        self._retained.clear()
        self._echoes.clear()

    def is_echo(self, message: Mark | Roster) -> bool:
        """Tell whether the broker is only sending back what this service published."""
        if isinstance(message, Mark):
            return message in self._file_marks
        if found := message in self._echoes:
            self._echoes.remove(message)
        return found

    def roster(self, roster: Roster) -> None:
        self._echoes.append(roster)
        self._client.publish(topic(self._meeting, "roster"), roster, retain=True)

    def retain(self, kind: MeetingKind, message: State | GameLog) -> None:
        if self._retained.get(kind) != message:
            self._retained[kind] = message
            self._client.publish(topic(self._meeting, kind), message, retain=True)

    def pulse(self, time_s: float | None) -> bool:
        """Say that the service is alive if that is due, and return whether it was."""
        if due := self._client.connected and time.monotonic() - self._pulse_s >= PULSE_S:
            self._pulse_s = time.monotonic()
            pulse = Pulse(session=self._session, time=time.time(), time_s=time_s)
            self._client.publish(topic(self._meeting, "pulse"), pulse, retain=True)
        return due

    def receipt(self, receipt: Receipt) -> None:
        self._client.publish(topic(self._meeting, "receipts"), receipt)

    def marks(self, second: int = MAX_SECOND) -> bool:
        """Publish the file's marks that are due, and return whether there were any."""
        before = len(self._waiting)
        while self._waiting and _due(self._waiting[0]) <= second:
            self._client.publish(topic(self._meeting, "marks"), self._waiting.popleft())
        return len(self._waiting) < before

    def frame(self, frame: Frame) -> None:
        self._client.publish(topic(self._meeting, "dashboard"), frame)
        for id_, score in frame.participants.items():
            part = PersonalScore(
                meeting=self._meeting, participant=id_, second=frame.second, **asdict(score)
            )
            self._client.publish(topic(self._meeting, "scores", id_), part)

    def end(self, ever_seated: Iterable[str]) -> None:
        """Leave nothing about any person retained."""
        for id_ in ever_seated:
            self._client.clear(topic(self._meeting, "status", id_))
        for kind in ("roster", "game", "pulse"):
            self._client.clear(topic(self._meeting, kind))


def _due(mark: Mark) -> int:
    return max(mark.second or 0, mark.late_until or 0)
