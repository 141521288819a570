"""Whose sound it is, from microphones of unknown gain that each hear everyone.

With the gains taken out, the speaker's microphone is the loudest. Someone else speaks too if their
microphone is louder than that speaker's voice usually makes it.
"""

from collections import deque

import numpy as np

from analyzer.common.arrays import Bools, Floats
from analyzer.engine.attention.gains import Gains, Indices
from bridge.messages.event import VOICE_SLOTS

MUTED_DB = -90.0  # digital silence, which says nothing of a microphone's gain
LOUDEST_DB = 20.0
AUDIBLE_DB = 3.0  # above the noise floor
CLEAR_DB = 12.0  # speech this far above the floor is clear enough to learn from
EVERYWHERE_DB = 2.0  # a sound this even over three microphones comes from none of their owners
ALIKE_SHARE, ALIKE_FADING = 0.05, 0.99  # over the last hundred seconds of speech or so
OVERLAP_DB = 1.5  # a second voice adds at least this to the leak ...
OVERLAP_SPREADS = 3.0  # ... and this many times what the leak varies as the speaker moves
FIRST_SPREAD_DB = 2.0
LEAK_MEMORY_S = 20
# An owner's voice is far louder on their microphone than on the farthest. While somebody has no
# microphone, speech with less than this share of that contrast is taken to be theirs.
OWNERS_SHARE, OWNERS_QUANTILE, CONTRAST_MEMORY_S = 0.6, 0.9, 300
# Three slots together ride out echoes and files that are a little out of step.
SMOOTHING = sum(np.eye(VOICE_SLOTS, k=k) for k in (-1, 0, 1)) / np.r_[2, [3] * (VOICE_SLOTS - 2), 2]


class Microphones:
    def __init__(self, n: int) -> None:
        self._gains = Gains(n)
        self._leak_db = np.full((n, n), np.nan)  # the column's level minus the speaking row's
        self._spread_db = np.full(n, FIRST_SPREAD_DB)
        self._leak_seconds = np.zeros(n)
        self._told_apart = self._compared = 0.0  # slots of clear speech, fading
        self._contrasts_db: deque[float] = deque(maxlen=CONTRAST_MEMORY_S)
        self.foreign = True  # the latest speech is from somebody with no microphone

    @property
    def alike(self) -> bool:
        """Whether the microphones hear everyone alike, as when one sound is on every track."""
        return self._told_apart < ALIKE_SHARE * self._compared

    def sources(self, level_db: Floats, voiced: Bools, *, learn: bool, gaps: bool) -> Bools | None:
        """Tell in which [n, VOICE_SLOTS] a sound comes from the microphone's owner.

        A level of NaN is no microphone. Return None if there are not two to compare. With `gaps`,
        somebody in the room has no microphone that works.
        """
        seats = np.flatnonzero(level_db.max(axis=1) > MUTED_DB)
        if len(seats) < 2:
            return None
        level = level_db[seats].clip(MUTED_DB, LOUDEST_DB)
        smooth = 10 * np.log10(10 ** (level / 10) @ SMOOTHING)
        if learn:
            self._gains.hear_noise(seats, level)
        floor = np.fmin(self._gains.floor_db[seats], level.max(axis=1))[:, None]
        clear = (voiced[seats] & (level > floor + CLEAR_DB)).any(axis=0)
        if gaps:
            even = smooth[:, clear] - self._gains.cautious_db(seats)[:, None]
            if self._is_foreign(np.ptp(even, axis=0), learn=learn):
                return np.zeros(level_db.shape, bool)
        if learn := learn and bool(clear.any()):
            self._gains.hear_speech(seats, smooth[:, clear])

        even = smooth - self._gains.gain_db[seats, None]
        audible = (smooth > floor + AUDIBLE_DB) | voiced[seats]
        first = np.where(audible, even, -np.inf).argmax(axis=0)
        loudest = first, np.arange(VOICE_SLOTS)
        leak = smooth[loudest] + self._leak_db[seats[first], seats[:, None]]
        excess = smooth - 10 * np.log10(10 ** (leak / 10) + 10 ** (floor / 10))
        excess[loudest] = np.nan
        if len(seats) > 2:  # a second voice leaks too, and raises every microphone
            excess -= np.maximum(np.fmin.reduce(excess), 0)
        margin = np.maximum(OVERLAP_DB, OVERLAP_SPREADS * self._spread_db[seats[first]])
        own: Bools = excess > np.maximum(margin, np.fmax.reduce(excess) / 2)
        own &= (smooth > floor + 2 * AUDIBLE_DB) & voiced[seats]
        own[loudest] = True
        own &= audible
        apart = even[loudest] - even.min(axis=0) > EVERYWHERE_DB
        if len(seats) > 2:
            own &= apart
        if learn:
            self._told_apart = self._told_apart * ALIKE_FADING + (apart & clear).sum()
            self._compared = self._compared * ALIKE_FADING + clear.sum()
            speaker = np.bincount(first[clear]).argmax()
            self._hear_leak(seats, speaker, smooth[:, clear & (first == speaker)])
        sources = np.zeros(level_db.shape, bool)
        sources[seats] = own
        return sources

    def _is_foreign(self, contrast_db: Floats, *, learn: bool) -> bool:
        """Judge a second by its slots of clear speech. One with none is like the last."""
        if not len(contrast_db):
            return self.foreign
        typical_db = float(np.median(contrast_db))
        owners_db = np.quantile([*self._contrasts_db, typical_db], OWNERS_QUANTILE)
        foreign = bool(typical_db < max(OWNERS_SHARE * owners_db, EVERYWHERE_DB))
        if learn:
            self.foreign = foreign
            if not foreign:
                self._contrasts_db.append(typical_db)
        return foreign

    def _hear_leak(self, seats: Indices, speaker: np.intp, level_db: Floats) -> None:
        """Follow the leak from one speaker with steps too short for an overlap to drag it."""
        seat = seats[speaker]
        heard = np.sort(level_db - level_db[speaker], axis=1)[:, (level_db.shape[1] - 1) // 2]
        known = self._leak_db[seat, seats]
        known = np.where(np.isnan(known), heard, known)
        self._leak_seconds[seat] = seconds = min(self._leak_seconds[seat] + 1, LEAK_MEMORY_S)
        spread = self._spread_db[seat]
        miss = heard - known
        self._leak_db[seat, seats] = known + np.minimum(miss, 2 * spread) / min(seconds, 5)
        typical = np.sort(np.abs(miss))[(len(seats) + 1) // 2]  # the speaker's own is always 0
        self._spread_db[seat] += (min(typical, 2 * spread + 0.2) - spread) / (seconds / 2 + 2)
