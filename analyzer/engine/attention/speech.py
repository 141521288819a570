"""Who speaks: from each person's microphone, from lips and a shared one, or from lips alone."""

from collections.abc import Sequence

import numpy as np

from analyzer.common.arrays import Bools, Floats
from analyzer.engine.attention.delays import Delays
from analyzer.engine.attention.lips import LipReader, LipsAlone
from analyzer.engine.attention.microphones import Microphones
from analyzer.engine.attention.speech_unheard import DeadMicrophones
from analyzer.engine.attention.voices import ANYONE, VoiceTies
from bridge.messages import Event, Roster
from bridge.messages.event import VOICE_SLOTS, Voices

VOICED = 0.5  # the voice detector's usual threshold
PAUSE_SLOTS = 7  # a gap this short lies within a phrase
MURMUR_SLOTS = 30  # a turn goes on this long without clear words while the sound stays theirs
SLOTS = np.arange(VOICE_SLOTS)
NO_SOUND = [[np.nan] * VOICE_SLOTS] * 2


class SpeechReader:
    """The room's shared sound is one more microphone, in the last row of the arrays."""

    def __init__(self, roster: Roster) -> None:
        self._n = n = len(roster.participants)
        self._shared = np.array([seat.microphone == "shared" for seat in roster.participants], bool)
        self._one_room = roster.layout != "call"
        self._microphones, self._dead = Microphones(n + 1), DeadMicrophones(roster)
        self._delays = Delays(n)
        self._lips_alone, self._ties = LipsAlone(n), VoiceTies(n)
        self.rewind()

    @property
    def notices(self) -> list[str]:
        return self._dead.notices

    def rewind(self) -> None:
        self._last_word = np.full((self._n + 1, 1), -np.inf)  # in slots from this second's start
        self._lips = LipReader(self._n)
        self._ties.settle(self._shared)

    def read(self, events: Sequence[Event | None], *, learn: bool) -> Floats:
        """Return [n] shares of the second; NaN where nothing tells."""
        voices = [event.voice if event else None for event in events]
        pairs = list(zip(voices, self._shared, strict=True))
        room = next((voice for voice, shared in pairs if voice and shared), None)
        microphones = [*(None if shared else voice for voice, shared in pairs), room]
        sound = np.array([(v.probability, v.level_db) if v else NO_SOUND for v in microphones])
        if self._one_room:
            sound[:-1] = self._delays.in_step(sound[:-1], learn=learn)
            if self._delays.jumped:
                self._microphones = Microphones(self._n + 1)
        words, level_db = sound[:, 0] >= VOICED, sound[:, 1]
        filmed = np.array([bool(event and event.frames) for event in events])
        heard = self._dead.working(level_db, filmed, learn=learn)
        sharing = self._shared & heard[-1]
        unheard = ~(heard[:-1] | sharing) & self._one_room & heard.any()
        sources = self._microphones.sources(
            level_db, words, learn=learn, gaps=bool(unheard.any()), in_step=self._delays.exact
        )
        own, doubtful, foreign = sources or (None, False, False)
        alike = own is not None and self._microphones.alike and not unheard.any()
        lone = (unheard & filmed).any() and (heard & ~self._dead.gated).sum() == heard.sum() == 1
        if alike or lone:
            # The same sound is on every track, or there is no other, so it is the room's.
            sharing |= heard[:-1] | (unheard & filmed)
            own, words[-1], level_db[-1] = None, words.any(axis=0), np.fmax.reduce(level_db)
        shares = self._speech(words, own, learn=learn)[:, self._delays.slots].mean(axis=1)
        shares[doubtful & words.any(axis=1)] = np.nan
        speaking = np.where(heard, shares, np.nan)[:-1]
        if sharing.sum() == 1:
            speaking[sharing], sharing[:] = shares[-1], False
        faces = [
            event.face if event and (shares_sound or np.isnan(share)) else None
            for event, shares_sound, share in zip(events, sharing, speaking, strict=True)
        ]
        if sharing.any() or any(faces):
            cues = (self._lips if learn else LipReader(self._n)).read(faces, level_db[-1])
            seen = self._lips_alone.read(np.where(sharing, np.nan, cues.movement), learn=learn)
            if unheard.any() and own is not None:
                speech = words.any(axis=0).mean()
                found = self._dead.speaking(cues, speech, unheard & foreign, learn=learn)
                seen = np.where(unheard, found, seen)
            speaking = np.where(np.isnan(speaking), seen, speaking)
            if sharing.any():
                unsplit = {ANYONE: shares[-1]} if shares[-1] else {}
                split = shares_of(room.voices) if room and room.voices is not None else unsplit
                speaking[sharing] = self._ties.read(cues, split, sharing, learn=learn)[sharing]
        return np.where(self._stays_unknown(events), np.nan, speaking)

    def _stays_unknown(self, events: Sequence[Event | None]) -> Bools:
        """Lips do not fill in what a transcript, or a reading of a whole file, left open."""
        ready = np.array([event is not None and event.speaking is not None for event in events])
        mute = np.array([event is None or event.voice is None for event in events])
        left_open = self._shared & mute.all() & (ready & self._shared).any()
        return left_open | [event is not None and event.speech_unknown for event in events]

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


def shares_of(voices: Voices) -> dict[int, float]:
    return {voice: sum(slots) / VOICE_SLOTS for voice, slots in voices.items() if any(slots)}
