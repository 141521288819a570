"""What a survey found: who is in the picture and where, and each one's face second by second."""

from collections.abc import Iterator

import numpy as np

from analyzer.common.arrays import Floats
from analyzer.perception import places
from analyzer.perception.observer import Observer
from analyzer.perception.picture import Picture, Window
from analyzer.perception.readings import PLACE, TIME
from analyzer.perception.survey.people import Person, find_people
from analyzer.sources.discovery.stretches import Survey
from bridge.limits import MAX_PARTICIPANTS
from bridge.messages import Face
from bridge.messages.roster import Layout

PANORAMA_ASPECT = 3.8  # wider than two screens side by side
BACKGROUND = 0.3  # in a room, a face this much smaller than the others is no part of the meeting
CROSSING, PANNED = 0.4, 2  # a pan carries so many faces across this share of the picture
TOGETHER_S = 2.5  # the search may take this long to find everyone in one picture


def layout_of(survey: Survey, picture: Picture) -> Layout:
    """People who are never seen together, nor panned over, may be anywhere, as in a call."""
    crossings = sum(abs(s.last.x - s.first.x) > CROSSING * picture.width for s in survey.stints)
    if survey.tiled[False] + (crossings >= PANNED) <= survey.tiled[True]:
        return "call"
    return "panorama" if picture.width >= PANORAMA_ASPECT * picture.height else "room"


def people_in(survey: Survey, picture: Picture) -> list[Person]:
    """Return them in reading order if all are ever seen at once, or else as they appear."""
    people = find_people(survey.stints, survey.length_s)[:MAX_PARTICIPANTS]
    if layout_of(survey, picture) != "call":
        people = [p for p in people if not _in_background(p, people)]
    people.sort(key=lambda person: person.stints[0].start_s)
    for time_s in sorted({stint.start_s for person in people for stint in person.stints}):
        if len(at := _places(people, time_s, 0)) == len(people):
            return [at[face] for face in places.reading_order(list(at), picture)]
    ordered: list[Person] = []
    while later := [person for person in people if person not in ordered]:
        at = _places(later, later[0].stints[0].start_s, TOGETHER_S)
        at = {face: p for face, p in at.items() if p is later[0] or p.meets(later[0])}
        ordered += [at[face] for face in places.reading_order(list(at), picture)]
    return ordered


def faces_by_second(
    survey: Survey, people: list[Person]
) -> Iterator[tuple[int, list[Face | None]]]:
    """Yield each second's count of frames, and each person's face."""
    observers = [Observer() for _ in people]
    owners = {
        stint.number: (index, stint.measured_until_s or 0)
        for index, person in enumerate(people)
        for stint in person.stints
    }
    for second, (frames, readings) in enumerate(survey.seconds()):
        parts: list[list[Floats]] = [[] for _ in people]
        for number, rows in readings.items():
            index, until_s = owners.get(number, (0, -1))
            if second <= until_s and len(rows):
                parts[index].append(rows)
        pairs = zip(observers, parts, strict=True)
        yield frames, [seer.face(second, _joined(own)) if own else None for seer, own in pairs]


def _joined(parts: list[Floats]) -> Floats:
    """Put rows in order of time. Of a face that is shown twice at once, keep the larger."""
    rows = np.concatenate(sorted(parts, key=lambda part: part[0, PLACE][2]))
    return rows[np.unique(rows[:, TIME], return_index=True)[1]]


def _in_background(person: Person, people: list[Person]) -> bool:
    others = [other.side for other in people if other is not person and other.meets(person)]
    return person.side < BACKGROUND * max(others, default=0)


def _places(people: list[Person], time_s: float, within_s: float) -> dict[Window, Person]:
    """Return where each is who is in view at a time, or comes into view soon after."""
    at = {}
    for person in people:
        stints = (s for s in person.stints if s.start_s - within_s <= time_s <= s.end_s)
        if stint := next(stints, None):
            at[stint.first] = person
    return at
