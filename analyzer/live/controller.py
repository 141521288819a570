"""What the service tells a meeting's workers: acknowledgements, the time, and how far to go."""

import math
from collections import deque
from collections.abc import Iterable
from typing import Any

from bridge.client import Client
from bridge.limits import MAX_KEPT_S
from bridge.messages import Channel, Control, Hello, Roster
from bridge.topics import topic

AHEAD_S = 3  # of real time, that a replay's workers may run ahead
AHEAD_EVENTS = 512  # half of what Mosquitto queues for a client by default


class Controller:
    """Every message acknowledges events, so the recording must be flushed before one is sent."""

    def __init__(
        self, client: Client, roster: Roster, channels: Iterable[Channel], speed: float | None
    ) -> None:
        self._client, self._meeting, self._session = client, roster.meeting, roster.session
        self._channels = sorted({*roster.channels, *channels})
        most = AHEAD_EVENTS // max(len(roster.participants), 1)
        ahead_s = min(most, math.ceil(AHEAD_S * speed)) if speed else most
        self._ahead_s = None if roster.live else ahead_s
        self._unacknowledged: dict[str, deque[int]] = {}  # for those who say hello
        self._prompt: str | None = None
        self._open_second = self._told_second = 0

    def acknowledge_later(self, participant: str, second: int) -> None:
        if participant in self._unacknowledged:
            self._unacknowledged[participant].append(second)

    def follow(self, open_second: int, prompt: str | None) -> bool:
        """Note where the meeting has come to, and return whether workers need to hear of it."""
        ahead_s, self._open_second = self._ahead_s, open_second
        may_go_on = ahead_s is not None and open_second - self._told_second >= ahead_s // 2
        changed, self._prompt = prompt != self._prompt, prompt
        return may_go_on or changed

    def tell(self, participants: Iterable[str], **fields: Any) -> None:
        self._told_second = self._open_second
        for participant in participants:
            self._send(participant, **fields)

    def answer(self, hello: Hello, roster: Roster, time_s: float | None) -> None:
        self._unacknowledged.setdefault(hello.participant, deque(maxlen=MAX_KEPT_S))
        self._send(hello.participant, echo_s=hello.sent_s, roster=roster, time_s=time_s)

    def _send(self, participant: str, **fields: Any) -> None:
        seconds = self._unacknowledged.get(participant, deque())
        control = Control(
            session=self._session,
            ack=list(seconds),
            channels=self._channels,
            prompt=self._prompt,
            until=None if self._ahead_s is None else self._open_second + self._ahead_s,
            **fields,
        )
        seconds.clear()
        self._client.publish(topic(self._meeting, "control", participant), control)


def turn_away(client: Client, meeting: str, hello: Hello, refusal: str | None = None) -> None:
    """Answer a hello with a refusal or, with none, say that its session is over."""
    control = Control(
        session=hello.session, echo_s=hello.sent_s, refusal=refusal, ended=not refusal
    )
    client.publish(topic(meeting, "control", hello.participant), control)
