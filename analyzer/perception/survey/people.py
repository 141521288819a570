"""Gather stints into people: the most alike first, and never two faces that were seen at once."""

import bisect
import heapq
import itertools
from collections.abc import Sequence
from statistics import median

import numpy as np

from analyzer.perception.motion import STIR_S
from analyzer.perception.picture import Window
from analyzer.perception.prints import SAME_PERSON, SAME_PLACE, SAME_VIEW, unlikeness
from analyzer.perception.survey.stints import Stint

GLIMPSE = 0.05  # more unlikeness is allowed in too few frames to be a person of their own
TWICE_SCALE = 1.7  # a call may show its speaker twice, once large and once small
GAP_S, NEAR, NEAR_SCALE = 2.0, 0.6, 1.5  # what "just ended" and "where" mean; NEAR is in sides

RIGID_S = 1.5

TICKS = 10  # a second
OVERLAP_TICKS = 3  # a fade shows a face in two places for a moment
VIEWS = 24  # compared of each person
BATCH, KEPT = 50, 80  # stints join so many at a time, and the groups seen longest go on

# A person is in view for some seconds, or a share of a long video, or much of a short one.
MIN_S, MAX_MIN_S, LONG_SHARE, SHORT_SHARE = 2.0, 15.0, 0.005, 0.4


class Person:
    def __init__(self, stints: list[Stint], ticks: int, neighbours: frozenset[int]) -> None:
        self.stints = sorted(stints, key=lambda stint: stint.start_s)
        self.ticks = ticks  # a bit for each in which they were seen
        self.neighbours = neighbours  # the stints that end or begin where theirs begin or end
        self.numbers = frozenset(stint.number for stint in stints)
        self.seen_s = ticks.bit_count() / TICKS
        # Each view stands for a share of its stint, and the root gives brief stints a say too.
        views = [(view, s) for s in self.stints for view in s.views]
        weights = np.cumsum([(s.end_s - s.start_s + 0.1) ** 0.5 / len(s.views) for _, s in views])
        picks = np.unique(weights.searchsorted((np.arange(VIEWS) + 0.5) / VIEWS * weights[-1]))
        self.views = np.array([views[pick][0] for pick in picks])
        self.side: float = median(views[pick][1].first.side for pick in picks)

    @property
    def portrait(self) -> tuple[float, Window]:
        """When and where their face is clearest, among the longer stints."""
        longest_s = max(map(_span_s, self.stints))
        return max(s.portrait for s in self.stints if 2 * _span_s(s) >= longest_s)[1:]

    def __or__(self, other: Person) -> Person:
        return Person(
            self.stints + other.stints, self.ticks | other.ticks, self.neighbours | other.neighbours
        )

    def meets(self, other: Person) -> bool:
        """Tell whether both were in view at once."""
        return (self.ticks & other.ticks).bit_count() > OVERLAP_TICKS


def find_people(stints: Sequence[Stint], length_s: float) -> list[Person]:
    """Return those who were seen for long enough, and were no photograph, the longest first."""
    min_s = min(max(MIN_S, LONG_SHARE * length_s), MAX_MIN_S, SHORT_SHARE * length_s)
    groups: list[Person] = []
    for batch in itertools.batched(_alone(stints), BATCH, strict=False):
        groups = _merged(groups, batch, min_s)[:KEPT]
    people = [person for person in groups if min(person.seen_s, _astir_s(person)) >= min_s]
    lively = [person for person in people if _lively(person)]
    # With nobody livelier, a face that only sways is taken for a person.
    return lively or [p for p in people if any(s.moved_s is not None for s in p.stints)]


def _astir_s(person: Person) -> float:
    """Leave out the time after the last move. A still may stir at first, as a codec sharpens it."""
    ends_s = ((s, s.start_s if s.moved_s is None else s.moved_s) for s in person.stints)
    return sum(min(_span_s(stint), end_s + STIR_S - stint.start_s) for stint, end_s in ends_s)


def _lively(person: Person) -> bool:
    """Tell a person from a photograph before a moving camera. A brief stint may prove nothing."""
    rigid_s = (_span_s(stint) for stint in person.stints if not stint.lively)
    lively_s = sum(_span_s(stint) for stint in person.stints if stint.lively)
    return lively_s > sum(span_s for span_s in rigid_s if span_s > RIGID_S) / 2


def _span_s(stint: Stint) -> float:
    return stint.end_s - stint.start_s + 1 / TICKS


def _alone(stints: Sequence[Stint]) -> list[Person]:
    """Return a person for each stint that is no photograph."""
    stints = sorted(
        (s for s in stints if s.measured_until_s is not None), key=lambda stint: stint.start_s
    )
    starts = [stint.start_s for stint in stints]
    neighbours: dict[int, set[int]] = {stint.number: set() for stint in stints}
    for stint in stints:
        first, last = (bisect.bisect(starts, stint.end_s + gap_s) for gap_s in (0, GAP_S))
        for later in stints[first:last]:
            scale = later.first.side / stint.last.side
            if later.first.apart(stint.last) < NEAR and 1 / NEAR_SCALE < scale < NEAR_SCALE:
                neighbours[stint.number].add(later.number)
                neighbours[later.number].add(stint.number)
    return [
        Person(
            [stint],
            (2 << round(stint.end_s * TICKS)) - (1 << round(stint.start_s * TICKS)),
            frozenset(neighbours[stint.number]),
        )
        for stint in stints
    ]


def _merged(settled: list[Person], new: Sequence[Person], min_s: float) -> list[Person]:
    groups, order = dict.fromkeys(settled), itertools.count()
    pairs: list[tuple[float, int, Person, Person]] = []

    def add(person: Person) -> None:
        for other in groups:
            if (excess := _excess(person, other, min_s)) < 0:
                heapq.heappush(pairs, (excess, next(order), person, other))
        groups[person] = None

    for person in new:
        add(person)
    while pairs:
        *_, first, second = heapq.heappop(pairs)
        if first in groups and second in groups:
            del groups[first], groups[second]
            add(first | second)
    return sorted(groups, key=lambda person: -person.seen_s)


def _excess(first: Person, second: Person, min_s: float) -> float:
    """Return how far two groups are past the limit for being one person."""
    if first.meets(second):
        if max(first.side, second.side) < TWICE_SCALE * min(first.side, second.side):
            return 1.0
        limit = SAME_VIEW
    else:
        limit = SAME_PLACE if first.neighbours & second.numbers else SAME_PERSON
        limit += GLIMPSE * (
            min(first.seen_s, second.seen_s) < min_s <= max(first.seen_s, second.seen_s)
        )
    return unlikeness(first.views, second.views) - limit
