"""The whole table's attention, second by second."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from analyzer.common.arrays import Floats
from analyzer.engine.attention import notices
from analyzer.engine.attention.fixations import fixations, longest
from analyzer.engine.attention.looks import LookReader
from analyzer.engine.attention.ready import ready_looks, ready_speaking, strangers
from analyzer.engine.attention.speech import SpeechReader
from analyzer.engine.attention.tour import Tour
from bridge.messages import AWAY, SCREEN, Event, Face, Roster
from bridge.messages.calibration import Calibration, Outcome, Verdict

MAX_STRANGERS = 3  # unknown targets that are named in notices


class Reading(NamedTuple):
    looks: Floats  # [n, n + 2]
    speaking: Floats  # [n]
    calibration: Floats  # [n]


@dataclass
class Readers:
    """What reads the seconds of one seating plan."""

    plan: object
    speech: SpeechReader
    looks: LookReader | None = None  # a meeting with no faces does not pay for it
    seconds: int = 0
    second_pass: bool = False


class TableAttention:
    """Looks and speech that arrive ready are taken as they are; the rest is estimated."""

    def __init__(self, roster: Roster) -> None:
        self.verdicts: list[Verdict] = []  # of the latest guided calibration
        self._first_roster = roster
        self._longest: Readers | None = None  # a second pass takes these up again
        self._seat(roster, {})

    def _seat(self, roster: Roster, learnt: dict[str, Calibration]) -> None:
        self.roster = roster
        self._columns = {target: i for i, target in enumerate([*roster.ids, SCREEN, AWAY])}
        longest, plan = self._longest, _plan(roster)
        again = longest and longest.second_pass and longest.plan == plan
        self._readers = longest if longest and again else Readers(plan, SpeechReader(roster))
        self._earlier = {s.id: s.calibration for s in roster.participants if s.calibration} | learnt
        self._tour: Tour | None = None
        self._strangers: set[str] = set()
        self._calibration: Floats = np.full(len(roster.participants), np.nan)

    def reseat(self, roster: Roster) -> None:
        """Follow a new roster. What was learnt of each person and their camera is kept."""
        if _plan(roster) == self._readers.plan:
            self.roster = roster
            return
        self._remember()
        self.verdicts = []
        self._seat(roster, self.calibrations() if roster.layout == self.roster.layout else {})

    def read(self, events: Sequence[Event | None], prompt: str | None = None) -> Reading:
        """Read the next second and learn from it. `prompt` is a target all were asked to watch."""
        faces = self._faces(events)
        self._readers.seconds += 1
        if any(faces) and not self._looks:
            self._readers.looks = self._new_look_reader()
        self._guide(faces, None if prompt == AWAY else self._columns.get(prompt or ""))
        looks, speaking = self._ready(events, learn=True)
        if self._looks and any(faces):
            shown = np.array([face is not None for face in faces])
            read = self._looks.reread if self._tour else self._looks.read
            looks[shown] = read(faces, speaking)[shown]
            self._calibration = np.where(shown, self._looks.settled(), self._calibration)
        return Reading(looks, speaking, self._calibration.copy())

    def reread(self, events: Sequence[Event | None]) -> Reading:
        """Read an earlier second that a late event has completed, and learn nothing."""
        looks, speaking = self._ready(events, learn=False)
        if any(faces := self._faces(events)):
            shown = np.array([face is not None for face in faces])
            reader = self._looks or self._new_look_reader()
            looks[shown] = reader.reread(faces, speaking)[shown]
        return Reading(looks, speaking, self._calibration.copy())

    def rewind(self) -> None:
        """Start the same meeting again with what was learnt, for a second pass."""
        longest = self._remember()
        longest.speech.rewind()
        if longest.looks:
            longest.looks.rewind()
        longest.second_pass = True
        self._seat(self._first_roster, self.calibrations())

    def calibrations(self) -> dict[str, Calibration]:
        """Return what is known so far of each person whose face has been seen, by id."""
        learnt = self._looks.calibrations() if self._looks else []
        seen = zip(self.roster.ids, learnt, ~np.isnan(self._calibration), strict=False)
        return self._earlier | {id_: found for id_, found, shown in seen if shown}

    @property
    def notices(self) -> list[str]:
        """What has been corrected, or found wrong and left unknown, in plain sentences."""
        found = [*self._readers.speech.notices, *notices.about_strangers(self._strangers)]
        if self._looks:
            seats = zip(self.roster.participants, self._looks.unsettled, strict=True)
            found += notices.about_seating(self.roster, self._looks.seating)
            found += notices.about_unsettled([seat for seat, unsettled in seats if unsettled])
        return found

    @property
    def proposed_order(self) -> list[str] | None:
        """The clockwise order that the looks show, if it is not the roster's."""
        seating = self._looks.seating if self._looks else None
        if seating and seating.reordered:
            return [seat.id for seat in notices.clockwise(self.roster, seating)]
        return None

    @property
    def _looks(self) -> LookReader | None:
        return self._readers.looks

    def _new_look_reader(self) -> LookReader:
        return LookReader(self.roster, [self._earlier.get(id_) for id_ in self.roster.ids])

    def _remember(self) -> Readers:
        """Keep the readers that have read the most, and return them."""
        if not self._longest or self._readers.seconds > self._longest.seconds:
            self._longest = self._readers
        return self._longest

    def _faces(self, events: Sequence[Event | None]) -> list[Face | None]:
        """Return the faces from which looks are to be estimated."""
        wanted = self.roster.layout != "call"
        return [
            e.face if wanted and e and e.looks_at is None and e.face and e.face.yaw_deg else None
            for e in events
        ]

    def _ready(self, events: Sequence[Event | None], *, learn: bool) -> tuple[Floats, Floats]:
        """Return the looks that came ready, and the speech."""
        looks, speaking = ready_looks(events, self._columns), ready_speaking(events)
        for event, unknown in zip(events, np.isnan(looks[:, 0]), strict=True):
            if unknown and event and event.looks_at and len(self._strangers) < MAX_STRANGERS:
                self._strangers.update(sorted(strangers(event.looks_at, self._columns))[:1])
        if any(e and e.speaking is None and (e.voice or e.face) for e in events):
            heard = self._readers.speech.read(events, learn=learn)
            speaking = np.where(np.isnan(speaking), heard, speaking)
        return looks, speaking

    def _guide(self, faces: Sequence[Face | None], target: int | None) -> None:
        if target is not None and not self._tour:
            self._tour, self.verdicts = Tour(len(faces)), []
        if not self._tour:
            return
        self._tour.see([longest(fixations(face)) if face else None for face in faces], target)
        if self._tour.over:
            unseen: list[Outcome] = ["unseen"] * len(faces)
            outcomes = self._looks.finish(self._tour) if self._looks else unseen
            self.verdicts = list(
                map(notices.verdict, self.roster.participants, outcomes, strict=True)
            )
            self._tour = None


def _plan(roster: Roster) -> object:
    """Return what the reading of looks and speech depends on."""
    seats = [(s.id, s.position, s.camera, s.microphone) for s in roster.participants]
    return seats, roster.layout, roster.order_stated
