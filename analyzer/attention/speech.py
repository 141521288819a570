"""Who speaks: from each person's microphone, from lips and a shared one, or from lips alone."""

from collections.abc import Sequence

import numpy as np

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
    def __init__(self, roster: Roster) -> None:
        self._n = len(roster.participants)
        self._microphones = Microphones(self._n)
        self.rewind()

    def rewind(self) -> None:
        self._last_word = np.full((self._n, 1), -np.inf)  # in slots from the start of this second

    def read(self, events: Sequence[Event | None], *, learn: bool) -> Floats:
        voices = [event and event.voice for event in events]
        sound = np.array([(v.probability, v.level_db) if v else NO_SOUND for v in voices])
        probability, level_db = sound[:, 0], sound[:, 1]
        words = probability >= VOICED
        own = self._microphones.sources(level_db, words, learn=learn)
        if own is not None:
            words &= own
        before = self._last_word if learn else -np.inf
        last = np.maximum.accumulate(np.where(words, SLOTS, before), axis=1)
        if learn:
            self._last_word = last[:, -1:] - VOICE_SLOTS
        following = np.minimum.accumulate(np.where(words, SLOTS, np.inf)[:, ::-1], axis=1)[:, ::-1]
        speech = following - last <= PAUSE_SLOTS + 1
        if own is not None:
            speech |= own & (np.minimum(SLOTS - last, following - SLOTS) <= MURMUR_SLOTS)
        return np.where(np.isnan(level_db[:, 0]), np.nan, speech.sum(axis=1) / VOICE_SLOTS)
