"""Each microphone's gain and noise floor, learnt from the conversation.

A microphone's gain shows in how loud it is, against the others, while its owner listens: the low
end of a histogram of its relative level.
"""

import numpy as np
from numpy.typing import NDArray

from analyzer.common.arrays import Floats

Indices = NDArray[np.intp]

FLOOR_RISE_DB = 0.05  # a second: the noise floor falls at once and creeps up
MAX_FLOOR_HINT_DB = 12.0  # a floor further from the others' shows noise suppression, not gain
EDGES_DB = np.arange(-48.0, 48.1, 0.5)
LISTENING_QUANTILE = 0.15
NEW_VOICE_SLOTS = 20.0  # a speaker's slots count ever less, so a lecture cannot fill the histogram
VOICE_FADING = 0.98  # of that count, for each slot that someone else speaks
MEMORY = 20.0  # in the sum of those weights: about two minutes of conversation
EVERYWHERE_DB = 2.0  # a sound this even over three microphones comes from none of their owners
TWO_VOICES_DB = 4.0  # relative levels that vary less than this have heard only one speaker


class Gains:
    """`seats` [m] are the people whose microphones work just now; levels are [m, slots]."""

    def __init__(self, n: int) -> None:
        self.gain_db = np.zeros(n)
        self.floor_db = np.full(n, np.nan)
        self._relative = np.zeros((n, len(EDGES_DB)))
        self.compared = False  # two voices have been heard, so the gains are more than a hint
        self._spoken = np.zeros(n + 1)  # the last is whoever has no microphone

    def hear_noise(self, seats: Indices, level_db: Floats) -> None:
        quiet = np.sort(level_db, axis=1)[:, 1]  # the quietest slot may be a drop-out
        self.floor_db[seats] = np.fmin(self.floor_db[seats] + FLOOR_RISE_DB, quiet)

    def hear_speech(self, seats: Indices, level_db: Floats) -> None:
        """Learn from slots that hold clear speech."""
        even = level_db - self.gain_db[seats, None]
        owned = np.ptp(even, axis=0) > EVERYWHERE_DB
        speaker = np.where(owned, seats[even.argmax(axis=0)], len(self.gain_db))
        slots = np.bincount(speaker, minlength=len(self._spoken))
        self._spoken = self._spoken * VOICE_FADING ** (len(speaker) - slots) + slots
        weights = 1 / (NEW_VOICE_SLOTS + self._spoken[speaker])
        bins = np.searchsorted(EDGES_DB[:-1], level_db - even.sum(axis=0) / len(seats))
        self._relative[seats] *= 1 - weights.sum() / MEMORY
        np.add.at(self._relative, (seats[:, None], bins), weights)

        shares = self._relative[seats].cumsum(axis=1)
        tail = LISTENING_QUANTILE * shares[:, -1:]
        low = EDGES_DB[(shares >= tail).argmax(axis=1)]
        high = EDGES_DB[(shares >= shares[:, -1:] - tail).argmax(axis=1)]
        self.compared = bool((high - low).max() >= TWO_VOICES_DB)
        if not self.compared:
            low = self._hint_db(seats)
        self.gain_db[seats] = low + (self.gain_db[seats] - low).sum() / len(seats)

    def _hint_db(self, seats: Indices) -> Floats:
        """Until two people have spoken, the best hint is the room's noise, which all hear alike."""
        floor = self.floor_db[seats]
        hint_db: Floats = (floor - np.median(floor)).clip(-MAX_FLOOR_HINT_DB, MAX_FLOOR_HINT_DB)
        return hint_db
