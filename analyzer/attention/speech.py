"""Who speaks: from each person's microphone, from lips and a shared one, or from lips alone."""

from collections.abc import Sequence

import numpy as np

from analyzer.attention.microphones import Microphones
from analyzer.second import Bools, Floats
from bridge.messages import Event, Roster
from bridge.messages.event import VOICE_SLOTS

VOICED = 0.5  # the voice detector's usual threshold
PAUSE_SLOTS = 10
NO_SOUND = [[np.nan] * VOICE_SLOTS] * 2


class SpeechReader:
    def __init__(self, roster: Roster) -> None:
        self._n = len(roster.participants)
        self._microphones = Microphones(self._n)
        self.rewind()

    def rewind(self) -> None:
        self._quiet_slots = np.full(self._n, np.inf)

    def read(self, events: Sequence[Event | None], *, learn: bool) -> Floats:
        voices = [event and event.voice for event in events]
        sound = np.array([(v.probability, v.level_db) if v else NO_SOUND for v in voices])
        voiced, level_db = sound[:, 0] >= VOICED, sound[:, 1]
        own = self._microphones.nearest(level_db, voiced, learn=learn)
        speech = self._held(own & voiced, own, learn=learn)
        return np.where(np.isnan(level_db[:, 0]), np.nan, speech.mean(axis=1))

    def _held(self, speech: Bools, own: Bools, *, learn: bool) -> Bools:
        slots = np.arange(VOICE_SLOTS)
        before = -1 - self._quiet_slots[:, None] if learn else -np.inf
        last = np.maximum.accumulate(np.where(speech, slots, before), axis=1)
        if learn:
            self._quiet_slots = slots[-1] - last[:, -1]
        return own & (slots - last <= PAUSE_SLOTS)
