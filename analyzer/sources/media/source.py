"""Which file, device or stream shows and hears whom."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from analyzer.setup.meeting import Media, Meeting, Participant, is_live
from analyzer.sources.media.passwords import redact


@dataclass
class MediaSource:
    """One thing to open."""

    address: str = field(repr=False)  # it may hold a password
    media: Media = field(repr=False)  # the settings that go with it
    offset_s: float = 0.0
    seen: list[Participant] = field(default_factory=list, repr=False)
    shared: bool = False  # the picture holds several people
    heard: dict[str, int | None] = field(default_factory=dict)  # id -> channel; None mixes all

    @property
    def name(self) -> str:
        """The address as it may be shown."""
        return redact(self.address)

    @property
    def people(self) -> list[str]:
        return list(dict.fromkeys([*(person.id for person in self.seen), *self.heard]))

    @property
    def live(self) -> bool:
        return is_live(self.address)


def meeting_sources(meeting: Meeting) -> list[MediaSource]:
    """Return every source, with each device and each shared picture or sound listed once."""
    people = [person for person in meeting.participants if not person.openface]
    found: list[MediaSource] = []
    if meeting.video and (group := [person for person in people if not person.video]):
        several = len(meeting.participants) > 1
        found.append(MediaSource(meeting.video, meeting, meeting.offset_s, group, shared=several))
    found += [MediaSource(p.video, p, p.offset_s, [p]) for p in people if p.video]

    for person in people:
        if person.audio is False:
            continue
        own = person.audio or (person.video and not meeting.audio)
        media = person if own else meeting
        if media.audio is not False and (address := media.audio or media.video):
            source = _sound_source(found, address, media)
            source.heard[person.id] = person.audio_channel or media.audio_channel
    return found


def _sound_source(found: list[MediaSource], address: str, media: Media) -> MediaSource:
    offset_s = media.offset_s if media.audio_offset_s is None else media.audio_offset_s
    for source in found:
        # A microphone can be opened only once, and a stream carries its sound with its pictures.
        same = source.media is media and (source.live or source.offset_s == offset_s)
        if source.address == address and (same or address.startswith("mic:")):
            return source
    found.append(MediaSource(address, media, offset_s))
    return found[-1]


def amended(meeting: Meeting, changes: Callable[[Media], dict[str, Any]]) -> Meeting:
    """Return the meeting with the changes made to its own settings and to each person's."""
    people = [replace(person, **changes(person)) for person in meeting.participants]
    return replace(meeting, participants=people, **changes(meeting))


def grouped(sources: list[MediaSource]) -> list[list[MediaSource]]:
    """Gather the sources that have a person in common, since one event holds face and voice."""
    groups: list[list[MediaSource]] = []
    for source in sources:
        people = set(source.people)
        linked = [g for g in groups if any(people.intersection(other.people) for other in g)]
        groups = [group for group in groups if all(group is not other for other in linked)]
        groups.append([*(other for group in linked for other in group), source])
    return groups
