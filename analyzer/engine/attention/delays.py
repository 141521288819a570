"""Puts the microphones of one room in step, so that their levels can be compared.

Phones and cameras each take their own time to deliver a sound, and a few tenths of a second
between two make the earlier one seem to start every word. All of them hear the same syllables, so
the rise and fall of their levels shows by how much they differ.

Shapes: n microphones, and k shifts from -MAX_SLOTS to MAX_SLOTS.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from analyzer.common.arrays import Floats
from bridge.messages.event import VOICE_SLOTS

MAX_SLOTS = VOICE_SLOTS  # the second before is all that is kept
WORDS = 0.5  # the voice detector's usual threshold
MAX_STEP_DB = 6.0  # so that one knock or drop-out does not outweigh the syllables
FADING = 0.95  # for each second with words; a phone that calls again has a new delay
DOUBT_DB2 = 600.0  # about four seconds of syllables: a correlation over less counts for little
SAME_SOUND = 0.4  # as a correlation; unrelated talk reaches 0.3 by chance
MARGIN = 0.08  # by which a new delay must beat the present one
LOPSIDED = 0.3  # of the best correlation: how far those a slot before and after it may differ
JUMP_SLOTS = 2  # a smaller change of delay leaves levels comparable
LEAST_SLOTS = 4  # a second is judged by no fewer


class Delays:
    def __init__(self, n: int) -> None:
        self._late = np.zeros(n, int)  # in slots, after the earliest microphone
        self._before = np.full((n, 2, VOICE_SLOTS), np.nan)
        self._products = np.zeros((n, n, MAX_SLOTS + 1))  # with the column so many slots later
        self.jumped = False  # in the latest second: what was learnt out of step is void
        self.exact = False  # no microphone is early or late by part of a slot

    @property
    def slots(self) -> list[int]:
        """Where each slot of the second is, once in step. The last stands for those yet to come."""
        held = min(int(self._late.max(initial=0)), VOICE_SLOTS - LEAST_SLOTS)
        return [min(slot + held, VOICE_SLOTS - 1) for slot in range(VOICE_SLOTS)]

    def in_step(self, sound: Floats, *, learn: bool) -> Floats:
        """Hold the early ones back, given [n, 2, VOICE_SLOTS] chances of speech and levels."""
        before, self.jumped = sound, False
        if learn:
            before, self._before = self._before, sound
            if (sound[:, 0] > WORDS).any():
                self._compare(np.hstack([before[:, 1], sound[:, 1]]))
        if not self._late.any():
            return sound
        both = np.dstack([np.where(np.isnan(before + sound), sound, before), sound])
        starts = VOICE_SLOTS + self._late - self._late.max()
        return sliding_window_view(both, VOICE_SLOTS, axis=2)[np.arange(len(both)), :, starts]

    def _compare(self, level_db: Floats) -> None:
        """Learn from [n, 2 * VOICE_SLOTS] levels."""
        steps = np.diff(level_db, prepend=np.nan).clip(-MAX_STEP_DB, MAX_STEP_DB)
        steps[np.isnan(steps)] = 0
        earlier = sliding_window_view(steps, VOICE_SLOTS, axis=1)[:, ::-1]
        self._products *= FADING
        self._products += (earlier @ earlier[:, 0].T).transpose(0, 2, 1)
        size = np.sqrt(self._products[..., 0].diagonal() + DOUBT_DB2)
        later = self._products / np.outer(size, size)[..., None]

        # Each is placed against the microphone that is most like all the others.
        likeness = later.max(axis=2)
        anchor = np.maximum(likeness, likeness.T).sum(axis=1).argmax()
        fits = np.hstack([later[:, anchor, :0:-1], later[anchor]])  # [n, k]
        late = self._late - self._late[anchor]
        present = fits[np.arange(len(late)), late + MAX_SLOTS]
        better = fits.max(axis=1) > np.maximum(present + MARGIN, SAME_SOUND)
        late = np.where(better, fits.argmax(axis=1) - MAX_SLOTS, late)
        beside = np.pad(fits, ((0, 0), (1, 1)))[np.arange(len(late)), late + MAX_SLOTS + [[0], [2]]]
        self.exact = bool((np.ptp(beside, axis=0) <= LOPSIDED * fits.max(axis=1)).all())
        self.jumped = bool(np.ptp(late - self._late) >= JUMP_SLOTS)
        self._late = np.minimum(late - late.min(), MAX_SLOTS)
