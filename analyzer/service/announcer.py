"""All that the service publishes about one meeting."""

from collections import deque
from collections.abc import Iterable
from typing import Any

from msgspec.structs import asdict

from bridge.client import Client
from bridge.limits import MAX_KEPT_S, MAX_SECOND
from bridge.messages import Control, Frame, Hello, Mark, PersonalScore, Roster, State
from bridge.topics import topic


class Announcer:
    def __init__(self, client: Client, roster: Roster, marks: Iterable[Mark]) -> None:
        self.roster = roster
        self._client = client
        self._marks = deque(marks)  # from a file; subscribers hear each when it is due
        self._meeting = roster.meeting
        self._seated = set(roster.ids)  # at any time
        self._state: State | None = None
        self._owed: dict[str, deque[int]] = {}  # acknowledgements, for those who say hello

    def seat(self, roster: Roster) -> None:
        self.roster = roster
        self._seated.update(roster.ids)

    def publish_roster(self) -> None:
        self._client.publish(topic(self._meeting, "roster"), self.roster, retain=True)

    def state(self, state: State, *, again: bool = False) -> None:
        if again or state != self._state:
            self._state = state
            self._client.publish(topic(self._meeting, "state"), state, retain=True)

    def frame(self, frame: Frame) -> None:
        self._publish_marks(frame.second)
        self._client.publish(topic(self._meeting, "dashboard"), frame)
        for id_, score in frame.participants.items():
            part = PersonalScore(
                meeting=self._meeting, participant=id_, second=frame.second, **asdict(score)
            )
            self._client.publish(topic(self._meeting, "scores", id_), part)

    def owe(self, participant: str, second: int) -> None:
        if participant in self._owed:
            self._owed[participant].append(second)

    def control(self, participant: str, **fields: Any) -> None:
        """Send a control message, with every acknowledgement that is owed."""
        owed = self._owed.get(participant, deque())
        control = Control(session=self.roster.session, ack=list(owed), **fields)
        owed.clear()
        self._client.publish(topic(self._meeting, "control", participant), control)

    def answer(self, hello: Hello, **fields: Any) -> None:
        self._owed.setdefault(hello.participant, deque(maxlen=MAX_KEPT_S))
        self.control(hello.participant, echo_s=hello.sent_s, roster=self.roster, **fields)

    def end(self) -> None:
        """Tell the workers, and leave nothing about any person retained."""
        self._publish_marks(MAX_SECOND)  # roles may come after the last frame
        for id_ in self._seated:
            self.control(id_, ended=True)
            self._client.clear(topic(self._meeting, "status", id_))
        self._client.clear(topic(self._meeting, "roster"))

    def _publish_marks(self, second: int) -> None:
        while self._marks and (self._marks[0].second or 0) <= second:
            self._client.publish(topic(self._meeting, "marks"), self._marks.popleft())


def turn_away(client: Client, meeting: str, hello: Hello, refusal: str | None = None) -> None:
    """Answer a hello with a refusal or, with none, say that its session is over."""
    control = Control(
        session=hello.session, echo_s=hello.sent_s, refusal=refusal, ended=not refusal
    )
    client.publish(topic(meeting, "control", hello.participant), control)
