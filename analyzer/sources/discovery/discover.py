"""Find the people in one video or sound file, and measure them, from one decoding."""

import dataclasses
import itertools
import math
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from analyzer.common.arrays import Floats
from analyzer.common.progress import track
from analyzer.common.spool import Spool
from analyzer.perception.contact import faces_in
from analyzer.perception.picture import Picture
from analyzer.perception.survey.people import Person
from analyzer.perception.weights import ensure_weights
from analyzer.setup.meeting import Meeting, Participant
from analyzer.sources.discovery import words
from analyzer.sources.discovery.faces import faces_by_second, layout_of, people_in
from analyzer.sources.discovery.found import Found, MeasuredFeed, Portrait
from analyzer.sources.discovery.looking import picture_at
from analyzer.sources.discovery.stretches import Survey
from analyzer.sources.feed import Link
from analyzer.sources.media import hearing
from analyzer.sources.media.containers import audio_stream, duration_s, open_file, video_stream
from analyzer.sources.media.feeds import CaptureFeed, capture_feeds, probe
from analyzer.sources.media.source import meeting_sources
from bridge.errors import UserError
from bridge.messages import Event, Face

INDEXED = {"mp4", "matroska"}  # containers in which a time leads straight to its picture
LARGE_FACE = 0.2  # of the picture's height: the blocks of an unfiltered picture do not matter


def discover(
    alone: Meeting, stated: set[str], limit_s: int | None = None, *, progress: bool = False
) -> Found:
    """`alone` is the meeting that the file would be if it showed one person.

    Its `stated` settings are kept, and the others are chosen to suit what is found.
    """
    (person,) = alone.participants
    file = _File(alone, limit_s)
    people = file.survey(progress=progress)
    if len(people) == 1:
        events = Spool(list[Event], _events([person.id], file.faces(people), None, file.metered()))
        if alone.turns or not hearing.others_speak(event for (event,) in events):
            feed = MeasuredFeed([person.id], events, again=capture_feeds(alone)[0])
            return Found(alone, feed, "", *file.describe([person.id], people, ()))

    faces = Spool(tuple[int, list[Face | None]], file.faces(people))
    heard = None if alone.turns and people else file.heard()
    lips = (second for _, second in faces)
    speaking = hearing.who_spoke(heard, lips, len(people)) if heard else None
    voices = 0 if speaking is None else speaking.shape[1] - len(people)
    if not people and not voices:
        raise UserError(words.nobody(file.name, video=file.has_video, sound=file.has_sound))

    ids = [f"P{n + 1}" for n in range(len(people))] + [f"V{n + 1}" for n in range(voices)]
    layout = layout_of(*file.seen) if file.seen and len(people) > 1 else "call"
    layout = alone.layout if "layout" in stated else layout
    meeting = replace(
        alone,
        participants=[Participant(id=id_) for id_ in ids],
        video=file.path if file.has_video else None,
        audio=None if file.has_video else file.path,
        layout=layout,
        order_stated=True,  # one picture shows where everyone is
        screens=alone.screens if "screens" in stated else layout == "call",
    )
    sound = file.metered() if alone.turns else ()  # it tells whose each label of the turns is
    events = Spool(list[Event], _events(ids, faces, speaking, sound))
    notice = words.assumed(file.name, len(people), voices, meeting, stated)
    unseen = () if speaking is None else speaking.T[len(people) :]
    return Found(meeting, MeasuredFeed(ids, events), notice, *file.describe(ids, people, unseen))


class _File:
    """Decodes the pictures once, and meanwhile the sound in the way that will likely be needed."""

    def __init__(self, alone: Meeting, limit_s: int | None) -> None:
        self._alone, self._limit_s = alone, limit_s
        (self._source,) = meeting_sources(alone)
        self.path = self._source.address
        self.name = Path(self.path).name
        with open_file(self.path) as container:
            self.has_video = video_stream(container) is not None
            self.has_sound = audio_stream(container) is not None
            self._length_s = duration_s(container) or 0.0
            self._indexed = not INDEXED.isdisjoint(container.format.name.split(","))
        if self.has_video or not self.has_sound:
            probe(self._source)
        ensure_weights(alone.tracker)
        self.seen: tuple[Survey, Picture] | None = None
        self.heard = cache(lambda: hearing.listen(self.path, limit_s))
        self.metered = cache(self._meter)

    def survey(self, *, progress: bool) -> list[Person]:
        if not self.has_video:
            return []
        length_s = min(self._length_s, self._limit_s or math.inf)
        sample = picture_at(self.path, length_s / 2 * self._indexed, exact=False)
        heights = [face.region[3] for face in faces_in(sample, depth=1)] if sample else []
        lone = len(heights) == 1
        small_faces = not lone and min(heights, default=0) < LARGE_FACE
        source = dataclasses.replace(self._source, shared=small_faces, heard={})
        survey = Survey(self._alone, source, length_s * self._indexed, self._limit_s, lone=lone)
        with ThreadPoolExecutor(1) as pool, survey:
            steps = survey.progress()
            if progress:
                steps = track(steps, "Seconds searched for people", math.ceil(length_s) or None)
            finished = pool.submit(deque, steps, 0)
            if lone or self._alone.turns:
                self.metered()
            else:
                self.heard()
            finished.result()
        if not (picture := sample or picture_at(self.path, 0)):
            return []
        self.seen = survey, picture
        return people_in(survey, picture)

    def describe(
        self, ids: list[str], people: list[Person], voices: Iterable[Floats]
    ) -> tuple[dict[str, str], dict[str, Portrait]]:
        faces = [words.face(person, self.seen[1]) for person in people] if self.seen else []
        whereabouts = zip(ids, [*faces, *map(words.voice, voices)], strict=True)
        portraits = zip(ids, (Portrait(*person.portrait) for person in people), strict=False)
        return dict(whereabouts), dict(portraits)

    def faces(self, people: list[Person]) -> Iterator[tuple[int, list[Face | None]]]:
        return faces_by_second(self.seen[0], people) if self.seen else iter(())

    def _meter(self) -> Spool[list[Event]]:
        sound = CaptureFeed(self._alone, [dataclasses.replace(self._source, seen=[])])
        return Spool(list[Event], itertools.islice(sound.events(Link()), self._limit_s))


def _events(
    ids: list[str],
    faces: Iterable[tuple[int, list[Face | None]]],
    speaking: Floats | None,
    sound: Iterable[list[Event]],
) -> Iterator[list[Event]]:
    shares = () if speaking is None else speaking
    for second, (seen, spoken, heard) in enumerate(itertools.zip_longest(faces, shares, sound)):
        voice = heard[0].voice if heard else None
        events = [Event(participant=id_, second=second, voice=voice) for id_ in ids]
        for event, face in zip(events, seen[1] if seen else (), strict=False):
            event.frames, event.face = seen[0], face
        for event, share in zip(events, () if spoken is None else spoken.tolist(), strict=False):
            event.speaking = None if math.isnan(share) else round(share, 2)
        yield events
