"""Decide which face is whose. In doubt, a face is nobody's: a gap is better than a swap."""

import math
from collections import deque

import numpy as np

from analyzer.perception import places
from analyzer.perception.network import Singles
from analyzer.perception.picture import Picture, Window
from analyzer.perception.prints import SAME_PLACE, Sight, person_print, unlikeness
from analyzer.perception.signature import FAINT, LIKELY, NOVEL, SURE, Memory, Scene
from analyzer.perception.tracks import FaceTrack

HOME_RADIUS = 0.5  # in sides of the window: a face this near its usual place is in its seat
HOME_SCALE = 1.6  # and is at most this much larger or smaller
HOME_FOLLOWS = 0.1  # each second, the usual place moves this share of the way to the face
HOME_FAVOUR = 0.85  # scales the distance to a person whose seat the face is in
CLEAR = 0.75  # a match must be this much nearer than every rival
OVERRULE = 0.5  # a match this much nearer ends even a steady track, as after a cross-fade
CROWDED = 0.8  # in sides: a face this near is in the crop, so the look is not learnt
COVERED = 0.5  # and one this near may hide theirs, so no print is made
PASSING_S = 4.0  # looks learnt this lately may be of someone who passed in front
NEWLY_MET_S = 1.5  # every frame is learnt for this long, since the first may be blurred or covered
# Where seats are fixed, a face that matches nobody is taken to be the seat's owner after a while,
# since the light or the camera may have changed. A neighbour who leans in is gone by then.
ADOPT_S = 5.0
BUMP_S = 0.6  # a face that appears this soon after another vanished was moved, not replaced
# A camera's first face may be of whoever set it up. Any other face takes over when it has outstayed
# the first: soon if that was a glimpse, and otherwise after three times as long, and at least 20 s.
GLIMPSE_S, OUTSTAY, OUTSTAY_S = 2.0, 3, 20.0
CENTRAL = 0.3  # of the way from the picture's middle to its edge
VIEWS, NEW_VIEW = 40, 0.15  # prints kept of each person in a shared picture, and how unlike
# A stranger may come to a person's very place, so a face must be this like their prints. Where
# light and cameras make everyone alike, it must also be this much nearer than to the others'.
RECOGNISED, DISTINCT = 0.4, 0.7
DISTINCT_AT_HOME = 0.95  # its own seat speaks for a face that has only turned


class Known:
    """Someone who has been seen."""

    def __init__(self, track: FaceTrack, time_s: float) -> None:
        self.track: FaceTrack | None = track
        self.previous: FaceTrack | None = None  # their track in the last picture
        self.memory = Memory(track.look)
        self.home = self.last = track.window  # where they usually are, and were last seen
        self.scene: Scene | None = None
        self.views: deque[Singles] = deque(maxlen=VIEWS)
        self.sight: Sight | None = None  # the latest that could be trusted
        self.met_s = self.learnt_s = self.seen_s = time_s

    def at_home(self, track: FaceTrack) -> bool:
        scale = track.window.side / self.home.side
        return track.window.apart(self.home) < HOME_RADIUS and 1 / HOME_SCALE < scale < HOME_SCALE

    def remember(self) -> None:
        """Keep a print of the latest sight, if it shows something new."""
        if self.sight:
            view, self.sight = person_print(self.sight), None
            if self.unlikeness(view) > NEW_VIEW:
                self.views.append(view)

    def unlikeness(self, view: Singles) -> float:
        return unlikeness(view[None], np.array(self.views)) if self.views else 1.0

    def distance(self, track: FaceTrack) -> float:
        far = min(self.memory.distance(track.look), track.step if track is self.previous else 1)
        return far * HOME_FAVOUR if self.at_home(track) else far


class Identities:
    """`people` has a place for each participant, filled when they are first seen."""

    def __init__(self, count: int, *, fixed_seats: bool) -> None:
        self.people: list[Known | None] = [None] * count
        self.known: list[Known] = []
        self.fixed_seats = fixed_seats
        self._shared = count > 1 or not fixed_seats
        self._views: dict[FaceTrack, Singles] = {}  # of this picture, made when first needed

    @property
    def complete(self) -> bool:
        return all(person and person.track for person in self.people)

    def enrol(self, index: int, track: FaceTrack, time_s: float) -> None:
        self.people[index] = person = Known(track, time_s)
        self.known.append(person)

    def unclaimed(self, tracks: list[FaceTrack]) -> list[FaceTrack]:
        claimed = {person.track for person in self.known}
        return [track for track in tracks if track not in claimed]

    def view(self, track: FaceTrack, picture: Picture) -> Singles:
        if track not in self._views:
            self._views[track] = person_print(Sight(picture, track.window, track.mesh))
        return self._views[track]

    def release(self, tracks: list[FaceTrack]) -> None:
        """Take from each person a track that is lost, or that may have jumped to another face."""
        self._views.clear()
        for person in self.known:
            person.previous = track = person.track
            if track and not (track.step < SURE and track in tracks):
                person.track = None
                person.remember()

    def match(self, tracks: list[FaceTrack], picture: Picture, time_s: float) -> None:
        """Give unclaimed faces to missing people, where each is clearly the other's best match."""
        self._reclaim_seats(tracks, time_s - PASSING_S)
        while pair := self._clear_pair(self.unclaimed(tracks), picture):
            self._give(*pair)
        for person in self.known:
            if not person.track:
                free = self.unclaimed(tracks)
                heirs = [track for track in free if self._inherits(person, track, picture, time_s)]
                if heirs:
                    heir = max(heirs, key=lambda track: places.prominence(track.window, picture))
                    self._give(person, heir)
                    person.home = heir.window

    def learn(self, tracks: list[FaceTrack], picture: Picture, time_s: float) -> None:
        """Remember the faces that are in their seats, and once a second check each identity."""
        for person in self.known:
            if not (track := person.track):
                continue
            person.last, person.seen_s, track.since_s = track.window, time_s, time_s
            gaps = (other.window.apart(track.window) for other in tracks if other is not track)
            room = min(gaps, default=math.inf) if person.at_home(track) else 0
            if trusted := room >= CROWDED:
                person.memory.latest = track.look
            if self._shared and (room >= COVERED or not person.views):
                person.sight = Sight(picture, track.window, track.mesh)
            if time_s - person.learnt_s < 1 and time_s - person.met_s > NEWLY_MET_S:
                continue
            person.learnt_s = time_s
            if self._overruled(person, track):
                person.track, person.sight, person.memory.latest = None, None, person.memory.first
                continue
            person.remember()
            if trusted:
                person.memory.learn(track.look, time_s)
                person.scene = None if self.fixed_seats else Scene(picture, track.window)
            moved = zip(person.home, track.window, strict=True)
            person.home = Window(*(old + HOME_FOLLOWS * (new - old) for old, new in moved))

    def _may_be(self, person: Known, track: FaceTrack, picture: Picture) -> bool:
        """Tell the person from a stranger."""
        if not person.views:
            return True
        own = person.unlikeness(view := self.view(track, picture))
        others = (other.unlikeness(view) for other in self.known if other is not person)
        limit = SAME_PLACE if track is person.previous and track.step < LIKELY else RECOGNISED
        distinct = DISTINCT_AT_HOME if person.at_home(track) else DISTINCT
        return own < limit and all(own < distinct * other for other in others)

    def _overruled(self, person: Known, track: FaceTrack) -> bool:
        others = [p.memory.settled_distance(track.look) for p in self.known if p is not person]
        own = person.memory.settled_distance(track.look) if others else 0
        return own > SURE and min(others) < OVERRULE * own

    def _reclaim_seats(self, tracks: list[FaceTrack], before_s: float) -> None:
        """Undo a track that was carried off by someone who passed in front."""
        for person in self.known:
            if person.track and not person.at_home(person.track):
                own = max(person.memory.settled_distance(person.track.look, before_s), SURE)
                for track in filter(person.at_home, self.unclaimed(tracks)):
                    if person.memory.settled_distance(track.look, before_s) < min(own, LIKELY):
                        person.track = track
                        person.memory.forget(before_s)

    def _clear_pair(
        self, tracks: list[FaceTrack], picture: Picture
    ) -> tuple[Known, FaceTrack] | None:
        missing = [person for person in self.known if not person.track]
        if not missing or not tracks:
            return None
        far = {(person, track): person.distance(track) for person in self.known for track in tracks}
        pairs = [(p, t) for p, t in far if not p.track and far[p, t] < self._limit(p, t)]
        pairs = [(person, track) for person, track in pairs if self._may_be(person, track, picture)]
        for person, track in sorted(pairs, key=far.__getitem__):
            # Someone who is tracked elsewhere is a weaker rival, but a call may show them twice.
            likely, others = far[person, track] < LIKELY, [p for p in self.known if p is not person]
            rivals = [far[p, track] * (1 if p.track and likely else CLEAR) for p in others]
            rivals += [far[p, t] * CLEAR for p, t in pairs if p is person and t is not track]
            if all(far[person, track] < rival for rival in rivals):
                return person, track
        return None

    def _limit(self, person: Known, track: FaceTrack) -> float:
        """With nobody else to compare with, only a sure match counts far from a person's place."""
        if track.bystander:
            return NOVEL
        if len(self.known) > 1:
            return FAINT
        near = person.at_home(track) or track.window.apart(person.last) < 1
        return LIKELY if near or track.since_s - person.seen_s < BUMP_S else SURE

    def _inherits(self, person: Known, track: FaceTrack, picture: Picture, time_s: float) -> bool:
        """Tell whether a face that matches nobody must be the person's all the same."""
        seated, own = person.at_home(track), person.distance(track)
        waited_s, known_s = time_s - track.since_s, person.seen_s - person.met_s
        lone = self.fixed_seats and len(self.people) == 1
        patience_s = GLIMPSE_S if known_s < NEWLY_MET_S else max(OUTSTAY * known_s, OUTSTAY_S)
        if lone and waited_s >= patience_s:
            return True
        if track.bystander or any(p.distance(track) < min(own, LIKELY) for p in self.known):
            return False
        if not self._may_be(person, track, picture):
            return False
        if not self.fixed_seats:
            return seated and person.scene is not None and person.scene.unchanged(picture)
        if seated:
            return waited_s >= ADOPT_S or time_s - person.met_s <= NEWLY_MET_S
        plausible = own < LIKELY or places.off_centre(track.window, picture) < CENTRAL
        return lone and plausible and waited_s >= ADOPT_S

    def _give(self, person: Known, track: FaceTrack) -> None:
        if not person.at_home(track) and not self.fixed_seats:
            person.home = track.window  # a call has moved their tile
        person.track, track.bystander = track, False
