"""A phone as a feed. This module is light: WebRTC and the models load only in the worker."""

from collections.abc import Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from analyzer.setup.meeting import Meeting, Participant
from analyzer.sources.feed import Link
from analyzer.sources.media.source import MediaSource
from analyzer.sources.phones.line import LineEnd
from bridge.messages import Event


@dataclass(repr=False)  # the meeting may hold a password
class PhoneFeed:
    """It outlives the phone's connections, and observes nothing between them."""

    meeting: Meeting
    participant: str
    address: str  # of this machine; media uses no other
    line: LineEnd
    decodes = True
    seconds = None

    @property
    def participants(self) -> list[str]:
        return [self.participant]

    def events(self, link: Link) -> Iterator[list[Event]]:
        from analyzer.sources.media.intake import MediaAnalyzer
        from analyzer.sources.media.seconds import observe
        from analyzer.sources.phones.receiver import PhoneReader

        # A browser sends the front camera's picture upright and unmirrored.
        person = Participant(id=self.participant)
        source = MediaSource("phone://", person, seen=[person], heard={person.id: None})
        # Players are promised that their pictures are never saved.
        meeting = replace(self.meeting, participants=[person], keep_video=None)
        intake = MediaAnalyzer(meeting, source, link)
        yield from observe(
            [intake],
            self.participants,
            link,
            lambda _: PhoneReader(intake, self.address, self.line),
        )
