"""Who speaks: from each person's microphone, from lips and a shared one, or from lips alone."""

from collections.abc import Sequence

import numpy as np

from analyzer.attention.lips import Lips
from analyzer.attention.microphones import Microphones
from analyzer.second import Bools, Floats
from bridge.messages import Event, Roster
from bridge.messages.event import VOICE_SLOTS

VOICED = 0.5  # the voice detector's usual threshold
PAUSE_SLOTS = 7  # a gap this short lies within a phrase
MURMUR_SLOTS = 30  # a turn goes on this long without clear words while the sound stays theirs
SLOTS = np.arange(VOICE_SLOTS)
NO_SOUND = [[np.nan] * VOICE_SLOTS] * 2


class SpeechReader:
    """The room's shared sound is one more microphone, in the last row of the arrays."""

    def __init__(self, roster: Roster) -> None:
        self._n = n = len(roster.participants)
        self._shared = np.array([seat.microphone == "shared" for seat in roster.participants])
        self._microphones = Microphones(n + 1)
        self._lips = Lips(n)
        self.rewind()

    def rewind(self) -> None:
        self._last_word = np.full((self._n + 1, 1), -np.inf)  # in slots from this second's start
        self._lips.rewind()

    def read(self, events: Sequence[Event | None], *, learn: bool) -> Floats:
        """Return [n] shares of the second; NaN where nothing tells."""
        voices = [event.voice if event else None for event in events]
        pairs = list(zip(voices, self._shared, strict=True))
        room = next((voice for voice, shared in pairs if voice and shared), None)
        microphones = [*(None if shared else voice for voice, shared in pairs), room]
        sound = np.array([(v.probability, v.level_db) if v else NO_SOUND for v in microphones])
        words, level_db = sound[:, 0] >= VOICED, sound[:, 1]
        heard = ~np.isnan(level_db[:, 0])
        own = self._microphones.sources(level_db, words, learn=learn)
        sharing = self._shared & heard[-1]
        if own is not None and self._microphones.alike:
            # The same sound is on every track, so it is the room's.
            sharing |= heard[:-1]
            own, words[-1], level_db[-1] = None, words.any(axis=0), np.fmax.reduce(level_db)
        shares = self._speech(words, own, learn=learn).sum(axis=1) / VOICE_SLOTS
        speaking = np.where(heard, shares, np.nan)[:-1]
        if sharing.sum() == 1:
            speaking[sharing], sharing[:] = shares[-1], False
        faces = [
            event.face if event and (shares_sound or np.isnan(share)) else None
            for event, shares_sound, share in zip(events, sharing, speaking, strict=True)
        ]
        if sharing.any() or any(faces):
            lips = self._lips if learn else Lips(self._n)
            seen = lips.read(faces, sharing, level_db[-1], shares[-1])
            speaking = np.where(sharing | np.isnan(speaking), seen, speaking)
        return speaking

    def _speech(self, words: Bools, own: Bools | None, *, learn: bool) -> Bools:
        """Return the slots within a turn. Nothing is added after its last sound."""
        if own is not None:
            words = words & own
        before = self._last_word if learn else -np.inf
        last = np.maximum.accumulate(np.where(words, SLOTS, before), axis=1)
        if learn:
            self._last_word = last[:, -1:] - VOICE_SLOTS
        following = np.minimum.accumulate(np.where(words, SLOTS, np.inf)[:, ::-1], axis=1)[:, ::-1]
        speech: Bools = following - last <= PAUSE_SLOTS + 1
        if own is not None:
            speech |= own & (np.minimum(SLOTS - last, following - SLOTS) <= MURMUR_SLOTS)
        return speech
