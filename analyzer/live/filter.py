"""Lets in a meeting's valid messages, and counts the rest by reason."""

import logging
import time
from collections import Counter

import msgspec

from bridge.limits import MAX_MESSAGE_BYTES, MAX_MESSAGES_PER_S
from bridge.messages import Event, Hello, Mark, Roster, Status
from bridge.messages.control import Drop
from bridge.topics import Topic
from bridge.wire import UNREADABLE

Incoming = Event | Hello | Mark | Roster | Status

_DECODERS: dict[str, msgspec.json.Decoder[Incoming]] = {
    "events": msgspec.json.Decoder(Event),
    "hello": msgspec.json.Decoder(Hello),
    "marks": msgspec.json.Decoder(Mark),
    "roster": msgspec.json.Decoder(Roster),
    "status": msgspec.json.Decoder(Status),
}
_EXPLAINED: dict[Drop, str] = {
    "malformed": "that is malformed",
    "oversized": f"larger than {MAX_MESSAGE_BYTES:,} bytes",
    "version": "of another format version",
    "future": "for a second far in the future",
    "stranger": "about someone who is not on the roster, or not on its topic",
    "session": "from another run of the meeting",
    "rate": f"that came too fast (the limit is {MAX_MESSAGES_PER_S:,} a second on one topic)",
}

log = logging.getLogger(__name__)


class MessageFilter:
    def __init__(self, place: str) -> None:
        self.dropped: Counter[Drop] = Counter()
        self._place = place
        self._rates: Counter[Topic] = Counter()
        self._rated_second = 0

    def admit(self, where: Topic, payload: bytes) -> Incoming | None:
        if not payload:  # a retained message was cleared
            return None
        if len(payload) > MAX_MESSAGE_BYTES:
            self.drop("oversized")
        elif self._too_fast(where):
            self.drop("rate")
        elif (message := self._decoded(where, payload)) and not _belongs(message, where):
            self.drop("stranger")
        else:
            return message
        return None

    def drop(self, reason: Drop, detail: str = "") -> None:
        if not self.dropped[reason]:
            log.warning(
                f"{self._place}: dropped a message {_EXPLAINED[reason]}{detail}; "
                "more of the kind are only counted"
            )
        self.dropped[reason] += 1

    def _too_fast(self, where: Topic) -> bool:
        if (second := int(time.monotonic())) != self._rated_second:
            self._rated_second = second
            self._rates.clear()
        self._rates[where] += 1
        return self._rates[where] > MAX_MESSAGES_PER_S

    def _decoded(self, where: Topic, payload: bytes) -> Incoming | None:
        try:
            return _DECODERS[where.kind].decode(payload)
        except UNREADABLE as error:
            reason: Drop = "version" if str(error).endswith("`$.v`") else "malformed"
            self.drop(reason, f" ({where.kind}: {str(error)[:200]!r})")
            return None


def _belongs(message: Incoming, where: Topic) -> bool:
    """A broker's ACL guards only the topic, so the payload must agree with it."""
    if isinstance(message, Roster):
        return message.meeting == where.meeting
    if isinstance(message, Hello) and message.roster and message.roster.meeting != where.meeting:
        return False
    return isinstance(message, Mark) or message.participant == where.participant
