"""Find each participant's face in each picture, with as little detection as will do."""

import logging
import math

from analyzer.perception import places
from analyzer.perception.enrolment import first_faces
from analyzer.perception.identity import HOME_RADIUS, Identities
from analyzer.perception.mesh import open_landmarker
from analyzer.perception.motion import STIR_S
from analyzer.perception.picture import Picture, Window
from analyzer.perception.tracks import CHEAP_PASSES, DEEPEST, HINT_ZOOM, FaceTrack, Tracks
from analyzer.setup.meeting import Meeting, Participant

EAGER_S = 1.0  # a face lost this recently is looked for in every picture
SEARCH_EVERY_S = 0.5  # and afterwards this often
DEEP_EVERY_S = 3.0  # small faces cost ten times more to look for
CHECK_EVERY_S = 0.45  # how often the look of a face that sits still is checked
PATIENCE_S = 10.0  # before saying that faces cannot be named
SPARE_TRACKS = 3  # unnamed faces that are followed, beyond one for each participant

log = logging.getLogger(__name__)


class Finder:
    def __init__(self, meeting: Meeting, people: list[Participant], *, shared: bool) -> None:
        self.landmarker = open_landmarker(meeting.tracker)
        self._ids = [person.id for person in people]
        self._regions = [person.region for person in people]
        # A tile of a call may show anyone next; a chair or a camera of one's own is kept.
        tiled = shared or (meeting.layout == "call" and any(self._regions))
        self._identities = Identities(
            len(people), fixed_seats=meeting.layout == "room" or not tiled
        )
        self._tracks = Tracks(self.landmarker)
        self._depth = DEEPEST if shared else 1
        self._complete_s = self._searched_s = self._deep_s = self._checked_s = -math.inf
        self._last_seen: Picture | None = None  # the latest that showed everyone
        self._size: tuple[float, float] | None = None
        self._warn_s: float | None = None

    def find(self, picture: Picture, time_s: float) -> list[FaceTrack | None]:
        """Return each participant's face, or None if it is not in view or not surely theirs."""
        tracks, identities = self._tracks, self._identities
        self._follow_size(picture)
        # A call can put one face exactly where another was, so there every frame is checked.
        wary = not identities.fixed_seats or time_s - self._checked_s >= CHECK_EVERY_S
        self._checked_s = time_s if wary else self._checked_s
        tracks.follow(picture, time_s, wary=wary)
        identities.release(tracks.alive)
        if not identities.complete:
            self._name(picture, time_s)
        if (not identities.complete or self._wandering()) and self._search_due(time_s):
            self._search(picture, time_s)
        identities.learn(tracks.alive, picture, time_s)
        for track in identities.unclaimed(tracks.alive):
            if None in identities.people and time_s - track.since_s < 1:
                track.unnamed.append((picture, track.mesh, time_s))
            else:
                track.unnamed.clear()
        self._drop_spare_tracks()

        if identities.complete:
            self._complete_s, self._last_seen = time_s, picture
        elif len(self._ids) > 1:
            self._warn_of_unnamed(time_s)
        return [person.track if person else None for person in identities.people]

    def _drop_spare_tracks(self) -> None:
        """Unnamed faces are worth following only while someone is missing."""
        if spare := self._identities.unclaimed(self._tracks.alive):
            spare.sort(key=lambda track: track.window.side, reverse=True)
            for track in spare[0 if self._identities.complete else len(self._ids) + SPARE_TRACKS :]:
                self._tracks.all.remove(track)

    def _wandering(self) -> bool:
        return any(p.track and not p.at_home(p.track) for p in self._identities.known)

    def _search_due(self, time_s: float) -> bool:
        eager = not self._identities.complete and time_s - self._complete_s <= EAGER_S
        return eager or time_s - self._searched_s >= SEARCH_EVERY_S

    def _search(self, picture: Picture, time_s: float) -> None:
        self._searched_s = time_s
        just_lost = self._deep_s <= self._complete_s
        deep = time_s - self._deep_s >= (EAGER_S if just_lost else DEEP_EVERY_S)
        passes = self._tracks.search(picture, time_s, self._hints(picture), self._depth * deep)
        for number, _ in enumerate(passes):
            if number >= CHEAP_PASSES:
                self._deep_s = time_s
            self._mark_bystanders(time_s)
            self._name(picture, time_s)
            if self._identities.complete or self._enough(time_s):
                break

    def _enough(self, time_s: float) -> bool:
        """Tell whether there is a new face for each who has had none, and it only has to move."""
        new = [track for track in self._tracks.alive if track.since_s == time_s]
        return not self._identities.known and len(new) >= len(self._ids)

    def _hints(self, picture: Picture) -> list[Window]:
        hints = []
        for region, person in zip(self._regions, self._identities.people, strict=True):
            if person and not (person.track and person.at_home(person.track)):
                hints.append(person.home)
            elif region and not person:
                hints.append(places.region_window(region, picture).zoomed(1 / HINT_ZOOM))
        return hints

    def _name(self, picture: Picture, time_s: float) -> None:
        identities, tracks = self._identities, self._tracks.alive
        identities.match(tracks, picture, time_s)
        # A face gets its first name once it has moved, and any found with it have had time to.
        unmoved = [track for track in identities.unclaimed(tracks) if track.motion.moved_s is None]
        if None in identities.people and all(time_s - t.since_s >= STIR_S for t in unmoved):
            moved = [track for track in tracks if track not in unmoved]
            chosen = first_faces(self._regions, identities, moved, picture, time_s)
            for index, track in chosen.items():
                identities.enrol(index, track, time_s)

    def _mark_bystanders(self, time_s: float) -> None:
        """A new face is not a lone person's if it was already there when they were last seen."""
        if len(self._ids) > 1 or not self._last_seen:
            return
        (person,) = self._identities.known
        for track in self._identities.unclaimed(self._tracks.all):
            if track.since_s == time_s and not (track.bystander or person.at_home(track)):
                earlier = self.landmarker.mesh(self._last_seen, track.window)
                place = earlier.next_window() if earlier else person.last
                track.bystander = place.apart(person.last) > HOME_RADIUS

    def _follow_size(self, picture: Picture) -> None:
        """Keep everyone's place when a stream changes its resolution."""
        if self._size and self._size != (picture.width, picture.height):
            across, down = picture.width / self._size[0], picture.height / self._size[1]
            self._tracks.rescale(across, down)
            for person in self._identities.known:
                person.home = person.home.rescaled(across, down)
                person.last = person.last.rescaled(across, down)
            self._last_seen = None
        self._size = picture.width, picture.height

    def _warn_of_unnamed(self, time_s: float) -> None:
        if self._warn_s is None:
            self._warn_s = time_s + PATIENCE_S
        if time_s >= self._warn_s and None in self._identities.people:
            self._warn_s = math.inf
            seen = zip(self._ids, self._identities.people, strict=True)
            log.warning(
                "%s: no face yet; the shared picture shows %d of %d people. If it is someone else "
                "who is missing, list them last, give each a `region`, or use `init VIDEO`",
                ", ".join(name for name, person in seen if not person),
                len(self._tracks.alive),
                len(self._ids),
            )
