"""What all of one dashboard's pages share."""

import time
from dataclasses import dataclass, field

from bridge.client import Client
from bridge.dashboard.links import Link
from bridge.dashboard.meetings import KnownMeeting, KnownMeetings
from bridge.dashboard.phones import PhoneEntrance
from bridge.messages.history import Recall
from bridge.topics import topic

RECALL_S = 3.0  # between requests for a meeting's history


@dataclass
class Site:
    client: Client
    tokens: dict[Link, str]
    phones: PhoneEntrance | None = None
    phone_link: str | None = None  # the host's, at the address that phones reach
    meetings: KnownMeetings = field(default_factory=KnownMeetings)

    def phones_at(self, known: KnownMeeting) -> PhoneEntrance | None:
        at_table = self.phones and self.phones.meeting == known.meeting
        return self.phones if at_table and not known.ended else None

    def tell_phones(self, known: KnownMeeting) -> None:
        if phones := self.phones_at(known):
            phones.revealed = known.shown_to == "players"

    def fill_history(self, known: KnownMeeting) -> None:
        due = time.monotonic() - known.recalled_at > RECALL_S
        if known.has_gaps and known.running and due and self.client.connected:
            known.recalled_at = time.monotonic()
            self.client.publish(topic(known.meeting, "recall"), Recall())
