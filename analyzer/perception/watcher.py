"""Pictures in, one Face a second for each person out."""

import math

from analyzer.perception.appearance import Describer, describer
from analyzer.perception.finder import Finder
from analyzer.perception.observer import Observer
from analyzer.perception.picture import Picture
from analyzer.perception.readings import FaceReader
from analyzer.setup.meeting import Meeting, Participant
from bridge.messages import Channel, Face


class FaceWatcher:
    """Watches one source: a person's own camera, or a `shared` picture of several people."""

    def __init__(self, meeting: Meeting, people: list[Participant], *, shared: bool) -> None:
        self.channels: frozenset[Channel] = frozenset(meeting.channels)
        self._finder = Finder(meeting, people, shared=shared)
        self._readers = [FaceReader(self._finder.landmarker) for _ in people]
        self._observers = [Observer() for _ in people]
        self._appearance_model = meeting.appearance_model
        self._describe: Describer | None = None
        self._appearances: dict[tuple[int, int], list[float]] = {}  # by second and person

    def see(self, picture: Picture, time_s: float) -> None:
        """Analyse a picture. Times are the meeting's, and rise."""
        for index, track in enumerate(self._finder.find(picture, time_s)):
            if not track:
                continue
            for frame in (*track.unnamed, (picture, track.mesh, time_s)):
                self._readers[index].add(*frame)
            track.unnamed.clear()
            key = math.floor(time_s), index
            if "appearance" in self.channels and key not in self._appearances:
                self._describe = self._describe or describer(self._appearance_model)
                self._appearances[key] = self._describe(picture, track.mesh)

    def take(self, second: int) -> list[Face | None]:
        """Return what each person's face did in a second, and forget it."""
        pairs = zip(self._observers, self._readers, strict=True)
        faces = [observer.face(second, reader.take(second)) for observer, reader in pairs]
        for index, face in enumerate(faces):
            if face and "appearance" in self.channels:
                face.appearance = self._appearances.get((second, index))
        self._appearances = {key: v for key, v in self._appearances.items() if key[0] > second}
        return faces

    def close(self) -> None:
        """Free the networks."""
        self._finder.landmarker.close()
        del self._finder
        self._describe = None
