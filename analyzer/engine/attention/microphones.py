"""Whose sound it is, from microphones of unknown gain that each hear everyone.

With the gains taken out, the speaker's microphone is the loudest. Someone else speaks too if their
microphone is louder than that speaker's voice usually makes it.
"""

from typing import NamedTuple

import numpy as np

from analyzer.common.arrays import Bools, Floats
from analyzer.engine.attention.gains import EVERYWHERE_DB, Gains, Indices
from analyzer.engine.attention.owners import Claims, Owners
from bridge.messages.event import VOICE_SLOTS

MUTED_DB = -90.0  # digital silence, which says nothing of a microphone's gain
LOUDEST_DB = 20.0
AUDIBLE_DB = 3.0  # above the noise floor
CLEAR_DB = 12.0  # speech this far above the floor is clear enough to learn from
ALIKE_SHARE, ALIKE_FADING = 0.05, 0.99  # over the last hundred seconds of speech or so
OVERLAP_DB = 1.5  # a second voice adds at least this to the leak ...
# ... and this many times what the leak varies, by whether the microphones are in step.
OVERLAP_SPREADS = {True: 2.0, False: 4.0}
FIRST_SPREAD_DB = 0.7
LEAK_MEMORY_S = 20
# Microphones are seldom quite in step, and at the edge of a word one slot's levels can be 20 dB
# apart. Once blurred with exponential tails, they differ by only 3 dB for each slot of delay. A
# second's outermost slots count less, since what they hold may lie in another second elsewhere.
BLUR_SLOTS, OUTERMOST = 1.5, 0.3
_APART = np.abs(np.arange(VOICE_SLOTS) - np.arange(VOICE_SLOTS)[:, None])
BLUR = np.exp(-_APART / BLUR_SLOTS) * np.r_[OUTERMOST, [1] * (VOICE_SLOTS - 2), OUTERMOST][:, None]
NEIGHBOURS = 1.0 * (_APART <= 1)  # three slots together ride out echoes


class Sources(NamedTuple):
    own: Bools  # [n, VOICE_SLOTS] where a sound comes from the microphone's owner
    doubtful: Bools  # [n] whose owner may speak, or else somebody with no microphone
    foreign: bool  # the latest speech is from somebody with no microphone


class Microphones:
    def __init__(self, n: int) -> None:
        self._gains = Gains(n)
        self._leak_db = np.full((n, n), np.nan)  # the column's level minus the speaking row's
        self._spread_db = np.full(n, FIRST_SPREAD_DB)
        self._leak_seconds = np.zeros(n)
        self._told_apart = self._compared = 0.0  # slots of clear speech, fading
        self._owners = Owners(n, self._gains)
        self._claims = Claims(sure=np.zeros(n, bool), doubtful=np.ones(n, bool))

    @property
    def alike(self) -> bool:
        """Whether the microphones hear everyone alike, as when one sound is on every track."""
        return self._told_apart < ALIKE_SHARE * self._compared

    def sources(
        self, level_db: Floats, voiced: Bools, *, learn: bool, gaps: bool, in_step: bool
    ) -> Sources | None:
        """Tell whose sound it is, from [n, VOICE_SLOTS] levels and where they hold speech.

        A level of NaN is no microphone. Return None if there are not two to compare. With `gaps`,
        somebody in the room has no microphone that works.
        """
        seats = np.flatnonzero(level_db.max(axis=1) > MUTED_DB)
        if len(seats) < 2:
            return None
        level = level_db[seats].clip(MUTED_DB, LOUDEST_DB)
        sharp = _mean_db(level, NEIGHBOURS)
        smooth = sharp if in_step else _mean_db(level, BLUR)
        if learn:
            self._gains.hear_noise(seats, level)
            if not voiced.any():
                self._owners.hear_pause(seats, level)
        floor = np.fmin(self._gains.floor_db[seats], level.max(axis=1))[:, None]
        clear = (voiced[seats] & (level > floor + CLEAR_DB)).any(axis=0)
        if learn := learn and bool(clear.any()):
            self._gains.hear_speech(seats, smooth[:, clear])
        sure, doubtful = np.full(len(level_db), not gaps), np.zeros(len(level_db), bool)
        if gaps and clear.any():
            sure[seats], doubtful[seats] = self._owners.claims(seats, smooth[:, clear], learn=learn)
        elif gaps:  # a second without clear speech is like the last
            sure, doubtful = self._claims
        if learn:
            self._claims = Claims(sure, doubtful)

        even = smooth - self._gains.gain_db[seats, None]
        audible = (sharp > floor + AUDIBLE_DB) | voiced[seats]
        first = np.where(audible, even, -np.inf).argmax(axis=0)
        loudest = first, np.arange(VOICE_SLOTS)
        leak = smooth[loudest] + self._leak_db[seats[first], seats[:, None]]
        excess = smooth - 10 * np.log10(10 ** (leak / 10) + 10 ** (floor / 10))
        excess[loudest] = np.nan
        if len(seats) > 2:  # a second voice leaks too, and raises every microphone
            excess -= np.maximum(np.fmin.reduce(excess), 0)
        margin = np.maximum(OVERLAP_DB, OVERLAP_SPREADS[in_step] * self._spread_db[seats[first]])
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
            main = np.bincount(first[clear]).argmax()
            if not gaps:
                self._owners.hear_owner(seats[main])
            if sure[seats[main]]:
                self._hear_leak(seats, main, smooth[:, clear & (first == main)])
        sources = np.zeros(level_db.shape, bool)
        sources[seats] = own & sure[seats, None]
        return Sources(sources, doubtful, foreign=not (sure | doubtful).any())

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
        misses = np.abs(level_db - level_db[speaker] - known[:, None])
        typical = np.median(np.delete(misses, speaker, axis=0))
        self._spread_db[seat] += (min(typical, 2 * spread + 0.2) - spread) / (seconds / 2 + 2)


def _mean_db(level_db: Floats, weights: Floats) -> Floats:
    """Average the power of [m, slots] levels, with a column of weights for each slot."""
    mean_db: Floats = 10 * np.log10(10 ** (level_db / 10) @ (weights / weights.sum(axis=0)))
    return mean_db
