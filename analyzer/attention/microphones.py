"""Who speaks, from microphones of unknown gain that each hear everyone.

A microphone's gain shows in how loud it is, against the others, while its owner listens. With
that taken out, the speaker's microphone is the loudest. Arrays are [n people, VOICE_SLOTS].
"""

import numpy as np

from analyzer.second import Bools, Floats

MUTED_DB = -90.0  # digital silence, which says nothing of a microphone's gain
FLOOR_RISE_DB = 0.05  # a second: the noise floor falls at once and creeps up
MAX_FLOOR_HINT_DB = 12.0  # a floor further from the others' shows noise suppression, not gain
CLEAR_DB = 12.0  # speech this far above the floor is clear enough to learn from
EDGES_DB = np.arange(-48.0, 48.1, 0.5)
LISTENING_QUANTILE = 0.15
MEMORY = 20.0  # in units of the weights below; about two minutes of conversation
NEW_VOICE_SLOTS = 20.0  # a speaker's slots count for less and less after this many
TWO_VOICES_DB = 2.5  # relative levels that vary less than this have only heard one speaker
FIRST_LEAD_DB = 6.0
LEAD_STEP_DB = 0.1
OVERLAP = 0.5  # a second speaker closes this share of the first one's usual lead


class Microphones:
    def __init__(self, n: int) -> None:
        self._floor_db = np.full(n, np.nan)
        self._relative = np.zeros((n, len(EDGES_DB)))  # histograms of level against the table's
        self._spoken = np.zeros(n)  # slots, fading while others speak
        self._gain_db = np.zeros(n)
        self._lead_db = np.full(n, FIRST_LEAD_DB)  # over the runner-up, while they speak

    def nearest(self, level_db: Floats, voiced: Bools, *, learn: bool) -> Bools:
        """Tell in which slots the sound comes from each microphone's owner. NaN is no sound."""
        live = level_db.max(axis=1) > MUTED_DB
        own = np.zeros(level_db.shape, bool)
        if live.sum() < 2:
            own[live] = True
            return own
        level = level_db[live].clip(MUTED_DB, 20.0)
        # Three slots together ride out echoes and files that are a little out of step.
        power = 10 ** (level / 10)
        smooth = power.copy()
        smooth[:, 1:] += power[:, :-1]
        smooth[:, :-1] += power[:, 1:]
        smooth_db = 10 * np.log10(smooth)
        if learn:
            self._learn(live, level, smooth_db, voiced[live])
        even = smooth_db - self._gain_db[live, None]
        hears = voiced[live].any(axis=1)
        if hears.any():
            even[~hears] = np.minimum(even[~hears], even[hears].max(axis=0) - FIRST_LEAD_DB)
        behind = even.max(axis=0) - even
        close = behind <= OVERLAP * self._lead_db[live][even.argmax(axis=0)]
        # A sound that is as loud everywhere comes from none of them.
        own[live] = close & (close.sum(axis=0) <= max(2, 0.75 * len(even)))
        return own

    def _learn(self, live: Bools, level_db: Floats, smooth_db: Floats, voiced: Bools) -> None:
        floor = np.fmin(self._floor_db[live] + FLOOR_RISE_DB, np.sort(level_db, axis=1)[:, 1])
        self._floor_db[live] = floor
        clear = (voiced & (level_db > floor[:, None] + CLEAR_DB)).any(axis=0)
        seats = np.flatnonzero(live)
        if clear.any():
            heard = smooth_db[:, clear]
            even = heard - self._gain_db[live, None]
            speaker = seats[even.argmax(axis=0)]
            slots = np.bincount(speaker, minlength=len(live))
            self._spoken = self._spoken * 0.98 ** (len(speaker) - slots) + slots
            weights = 1 / (NEW_VOICE_SLOTS + self._spoken[speaker])
            bins = np.searchsorted(EDGES_DB[:-1], heard - even.mean(axis=0))
            self._relative[live] *= 1 - weights.sum() / MEMORY
            np.add.at(self._relative, (seats[:, None], bins), weights)
            runner_up, loudest = np.sort(even, axis=0)[-2:]
            steps = LEAD_STEP_DB * np.sign(loudest - runner_up - self._lead_db[speaker])
            self._lead_db = np.maximum(self._lead_db + np.bincount(speaker, steps, len(live)), 2)
        shares = self._relative[live].cumsum(axis=1)
        total = shares[:, -1:]
        low = EDGES_DB[(shares < LISTENING_QUANTILE * total).sum(axis=1)]
        high = EDGES_DB[(shares < (1 - LISTENING_QUANTILE) * total).sum(axis=1)]
        if (high - low).max() < TWO_VOICES_DB:
            # Until then the best hint is the room's noise, which all hear about equally.
            low = (floor - np.median(floor)).clip(-MAX_FLOOR_HINT_DB, MAX_FLOOR_HINT_DB)
        self._gain_db[live] = low - low.mean() + self._gain_db[live].mean()
