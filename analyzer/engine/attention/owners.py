"""While somebody has no microphone: whether a voice belongs to the owner of one that works.

Their voice reaches every microphone, and one of those is always the loudest. So a microphone must
earn its speech: it has to stand out from the others as it does when its owner speaks. Its standing
is its level above the mean of the others, and its lead is its level above the next.
"""

from typing import NamedTuple

import numpy as np

from analyzer.common.arrays import Bools, Floats
from analyzer.engine.attention.gains import EVERYWHERE_DB, FLOOR_RISE_DB, Gains, Indices

OWN_PEAK_SHARE = 0.78  # of its highest standing; a neighbour's voice gives it about half
BEST_PEAK_SHARE = 0.65  # of the highest of all, since its owner may not have spoken yet
NEAR_SHARE = 0.75  # of a lone highest: that person may sit nearer their microphone than the rest
LEAD_SHARE = 0.45  # of its standing; a stranger who sits between two microphones raises both
STRANGER_SHARE = 0.35  # of that highest standing: a level this near the lowest is no owner's voice
PROOF_SLOTS = 3  # of a second, in which a microphone must do so
PEAK_SECONDS, PEAK_FALL_DB = 3, 0.002  # a peak is reached this often, and falls this much a second
SURE_S = 4  # of a person's speech, before it has taught the others' gains


class Claims(NamedTuple):
    """Whose owners speak in a second. If nobody's may, the voice has no microphone."""

    sure: Bools
    doubtful: Bools


class Owners:
    """`seats` [m] are the people whose microphones work just now; levels are [m, slots]."""

    def __init__(self, n: int, gains: Gains) -> None:
        self._gains = gains
        self._seats = np.arange(0)
        self._peaks_db = np.zeros((n, PEAK_SECONDS))
        self._led_s, self._confirmed_s = np.zeros((2, n))
        self._pause_db = np.full(n, np.nan)
        # If the voice with no microphone has mostly reached all alike, any lead is an owner's.
        self._even_s = self._doubtful_s = 0

    def hear_pause(self, seats: Indices, level_db: Floats) -> None:
        noise_db = np.median(level_db, axis=1)
        self._pause_db[seats] = np.fmin(self._pause_db[seats] + FLOOR_RISE_DB, noise_db)

    def hear_owner(self, seat: np.intp) -> None:
        """Count a second of speech from when every microphone worked."""
        self._confirmed_s[seat] += 1

    def claims(self, seats: Indices, level_db: Floats, *, learn: bool) -> Claims:
        """Judge a second by its slots of clear speech."""
        gain_db = self._gains.gain_db[seats, None]
        even = level_db - gain_db
        if learn:
            leader = np.bincount(even.argmax(axis=0)).argmax()
            self._hear_peak(seats, seats[leader], np.median(_standing_db(level_db)[leader]))
        if not self._gains.compared:  # one voice alone is like a microphone that is turned up
            return Claims(np.zeros(len(seats), bool), np.ones(len(seats), bool))

        standing_db = _standing_db(even)
        peaks_db = self._peaks_db[seats, :1] - _standing_db(gain_db)
        second_db, highest_db = np.sort(peaks_db[:, 0])[-2:]
        best_db = max(second_db, NEAR_SHARE * highest_db, np.median(standing_db, axis=1).max())
        least_lead_db = np.maximum(LEAD_SHARE * standing_db, EVERYWHERE_DB)
        leads = _lead_db(even) >= least_lead_db
        if self._even_s < max(SURE_S, self._doubtful_s):
            leads &= standing_db >= np.maximum(OWN_PEAK_SHARE * peaks_db, BEST_PEAK_SHARE * best_db)
        # Gains that were learnt mostly from a stranger and one owner are out, and the noise is not.
        over_noise = level_db - self._noise_db(seats)[:, None]
        confirmed = _often(leads & (_lead_db(over_noise) >= least_lead_db))
        if learn:
            self._led_s[seats] += _often(leads)
            self._confirmed_s[seats] += confirmed
        sure = _often(leads) if self._trusted else confirmed
        raised_db = even - even.min(axis=0)
        if not self._trusted:
            raised_db = np.maximum(raised_db, over_noise - over_noise.min(axis=0))
        raised = _often(raised_db > max(STRANGER_SHARE * best_db, EVERYWHERE_DB))
        if learn and not sure.any():
            self._even_s += int(np.median(raised_db.max(axis=0)) < EVERYWHERE_DB)
            self._doubtful_s += int(raised.any())
        return Claims(sure, raised & ~sure)

    @property
    def _trusted(self) -> bool:
        """Whether two owners have taught the gains. Of any three voices, one may be a stranger."""
        return bool((self._confirmed_s >= SURE_S).sum() > 1 or (self._led_s >= SURE_S).sum() > 2)

    def _noise_db(self, seats: Indices) -> Floats:
        """Before the first pause there are only the gaps between words, which a voice colours.

        That raises one microphone. Among three or more, it makes no other lead.
        """
        paused = not np.isnan(self._pause_db[seats]).any()
        noise_db: Floats = self._pause_db if paused or len(seats) < 3 else self._gains.floor_db
        return noise_db[seats]

    def _hear_peak(self, seats: Indices, seat: np.intp, standing_db: np.floating) -> None:
        """Keep the highest standings with the gains left in, since those are still being learnt."""
        if not np.array_equal(seats, self._seats):
            self._seats, self._peaks_db[:] = seats, -np.inf
        self._peaks_db -= PEAK_FALL_DB
        self._peaks_db[seat] = np.sort([*self._peaks_db[seat], standing_db])[1:]


def _standing_db(level_db: Floats) -> Floats:
    standing_db: Floats = (level_db - level_db.mean(axis=0)) * len(level_db) / (len(level_db) - 1)
    return standing_db


def _lead_db(level_db: Floats) -> Floats:
    """Only the loudest has a lead above 0."""
    lead_db: Floats = level_db - np.sort(level_db, axis=0)[-2]
    return lead_db


def _often(slots: Bools) -> Bools:
    often: Bools = slots.sum(axis=1) >= min(PROOF_SLOTS, slots.shape[1])
    return often
