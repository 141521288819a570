"""A meeting's cameras, microphones, streams and files as feeds.

This module is light: FFmpeg and the models load only in the process that needs them.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from analyzer.perception.weights import ensure_weights
from analyzer.setup.meeting import Meeting
from analyzer.sources.feed import Feed, Link
from analyzer.sources.media.passwords import with_login
from analyzer.sources.media.source import MediaSource, grouped, meeting_sources
from bridge.errors import UserError
from bridge.messages import Event

PADDING_S = 0.1  # an encoder pads the sound by up to this much


@dataclass(repr=False)  # the meeting may hold a password
class CaptureFeed:
    meeting: Meeting
    sources: list[MediaSource]
    decodes = True

    @property
    def participants(self) -> list[str]:
        here = {person for source in self.sources for person in source.people}
        return [person.id for person in self.meeting.participants if person.id in here]

    @property
    def seconds(self) -> int | None:
        from analyzer.sources.media.containers import duration_s, open_file

        if any(source.live for source in self.sources):
            return None
        end_s = 0.0
        for source in self.sources:
            with open_file(source) as container:
                if (length_s := duration_s(container)) is None:
                    return None
                end_s = max(end_s, source.offset_s + length_s)
        return math.ceil(end_s - PADDING_S)

    def events(self, link: Link) -> Iterator[list[Event]]:
        from analyzer.sources.media.intake import MediaAnalyzer
        from analyzer.sources.media.seconds import observe

        intakes = [MediaAnalyzer(self.meeting, source, link) for source in self.sources]
        yield from observe(intakes, self.participants, link)


def capture_feeds(meeting: Meeting) -> list[Feed]:
    """Return one feed a participant, or one for all who share a picture or a sound interface."""
    sources = meeting_sources(meeting)
    for source in sources:
        if source.media is meeting and not source.seen:
            _drop_repeats(source, [other for other in sources if other is not source])
    feeds = [CaptureFeed(meeting, group) for group in grouped(_spread(sources))]
    order = [person.id for person in meeting.participants]
    return sorted(feeds, key=lambda feed: order.index(feed.participants[0]))


def _drop_repeats(room: MediaSource, others: list[MediaSource]) -> None:
    """Give the room's sound to one feed's seats, so that it does not tie all cameras together."""
    elsewhere = [set(other.people) for other in others]
    first: dict[int | None, str] = {}
    for person, channel in list(room.heard.items()):
        carrier = first.setdefault(channel, person)
        if person != carrier and any(person in p and carrier not in p for p in elsewhere):
            del room.heard[person]


def _spread(sources: list[MediaSource]) -> list[MediaSource]:
    """Let each seat read its own channel of a sound file, which unlike a device opens twice."""
    spread = []
    for source in sources:
        if source.live or source.seen or len(channels := dict.fromkeys(source.heard.values())) < 2:
            spread.append(source)
            continue
        for channel in channels:
            heard = {person: own for person, own in source.heard.items() if own == channel}
            spread.append(MediaSource(source.address, source.media, source.offset_s, heard=heard))
    return spread


def prepare(meeting: Meeting) -> Meeting:
    """Fail early on what cannot work, and settle what all workers must agree on."""
    sources = meeting_sources(meeting)
    if not sources:
        return meeting
    cameras = [source.address for source in sources if source.address.startswith("camera:")]
    for source in sources:
        probe(source)
        if cameras.count(source.address) > 1:
            raise UserError(
                f"{source.name}: a camera opens only once; for a picture that several people "
                "share, set `video` at the top of the meeting file"
            )
    ensure_weights(meeting.tracker, voices=sum(map(meeting.shares_sound, meeting.participants)) > 1)
    if any(source.address.startswith("mic:") for source in sources):
        from analyzer.sources.media.microphones import with_named_microphones

        meeting = with_named_microphones(meeting)
    return meeting


def probe(source: MediaSource) -> None:
    """Refuse a source that can never work. One that is only switched off may yet come."""
    if not source.live:
        from analyzer.sources.media.containers import open_file, wanted_streams

        with open_file(source) as container:
            wanted_streams(container, source)
    elif "://" in source.address:
        with_login(source.address, source.media)
    elif source.address.startswith("mic:") and source.seen:
        raise UserError(f"{source.name}: a microphone gives no pictures; set it as `audio`")
