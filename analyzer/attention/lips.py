"""Who speaks, judged by lips: with the room's sound, or with no sound at all."""

from collections.abc import Sequence

import numpy as np

from analyzer.attention.gaze import slice_means
from analyzer.second import Bools, Floats
from bridge.messages import Face
from bridge.messages.event import VOICE_SLOTS

MIN_SLOTS = 4  # syllables come four or five a second, so fewer frames cannot show them
JOLTS = 2  # the largest steps of a second are left out: a smile or a turn of the head makes those
# Movement is the mean step of the gap between the lips in a tenth of a second, in face widths.
STILL, TALKING = 0.001, 0.004  # the tracker's jitter, and the least that speech usually gives
LIVELY = 0.01  # more than this is no more likely to be speech
TALKING_UNHEARD = 0.0045  # with no sound to confirm it
PROOF_S = 3  # of such movement in a row, before lips alone are believed

# Evidence that someone is the speaker, in natural logarithms of the odds.
STILL_EVIDENCE = -3.0
UNSEEN_EVIDENCE = -1.5  # for a speaker whose lips are not in view
LIVELY_EVIDENCE = 1.0  # for each factor of e by which their movement exceeds TALKING
ONSET_EVIDENCE = 1.0  # and by which it exceeds its own recent level
ONSET_MEMORY_S = 4
IN_STEP = 0.4  # the usual correlation of a speaker's lips with the sound's level
LEADS = (-1, 0, 1, 2)  # slots by which the picture may be ahead of the sound
LEAD_PRIOR = np.array([0.12, 0.58, 0.25, 0.05])
LEVEL_RANGE_DB = 18.0  # below the loudest syllable; anything quieter is a pause
TURN_CHANCE, TURN_CHANCE_IN_PAUSE = 0.06, 0.25  # a second, that another speaker takes over
FIRST_SPOKEN_S, SPOKEN_MEMORY_S = 2.0, 60  # the next speaker is likelier one who has spoken before
SURE = 0.8  # to name a speaker whose lips are not seen

_SLOTS = np.arange(2 * VOICE_SLOTS)
_NEAR = np.abs(_SLOTS - _SLOTS[:, None]) <= 2
SYLLABLES = np.eye(len(_SLOTS)) - _NEAR / _NEAR.sum(axis=0)  # takes out what lasts over 0.5 s


class Lips:
    def __init__(self, n: int) -> None:
        self._n = n
        self._proven = False
        self._spoken_s = np.zeros((n + 1, len(LEADS)))
        self.rewind()

    def rewind(self) -> None:
        n = self._n
        self._gaps = np.full((n, VOICE_SLOTS), np.nan)
        self._level_db = np.full(VOICE_SLOTS, np.nan)
        self._usual = np.full(n, np.nan)  # the logarithm of recent movement
        self._run_s = np.zeros(n)
        self._belief = np.tile(LEAD_PRIOR, (n + 1, 1)) / (n + 1)  # [speaker or none of them, lead]

    def read(
        self,
        faces: Sequence[Face | None],
        sharing: Bools,
        level_db: Floats,
        speech: float,
    ) -> Floats:
        """Return [n] shares of the second, for those `sharing` a sound and those with none.

        `level_db` [VOICE_SLOTS] is the shared sound, which holds `speech` for that share of it.
        """
        gaps = np.hstack([self._gaps, lip_gaps(faces)])
        levels = np.concatenate([self._level_db, level_db])
        self._gaps, self._level_db = gaps[:, VOICE_SLOTS:], level_db
        movement = lip_movement(self._gaps)
        shares = self._unheard(np.where(sharing, np.nan, movement))
        if sharing.any():
            shares[sharing] = self._heard(gaps, levels, movement, sharing, speech)[sharing]
        return shares

    def _unheard(self, movement: Floats) -> Floats:
        """Lips that have never been seen to talk may just be too small to read, so give NaN."""
        talking = movement >= np.where(self._run_s > 0, TALKING, TALKING_UNHEARD)
        self._run_s = (self._run_s + 1) * talking
        self._proven |= self._n > 1 and self._run_s.max() >= PROOF_S
        return np.where(self._proven & ~np.isnan(movement), talking, np.nan)

    def _heard(
        self, gaps: Floats, level_db: Floats, movement: Floats, sharing: Bools, speech: float
    ) -> Floats:
        seen = sharing & ~np.isnan(movement)
        vigour = np.log(movement.clip(STILL, LIVELY))
        onset = np.nan_to_num(vigour - self._usual).clip(-1, 1.5)
        usual = self._usual + (vigour - self._usual) / ONSET_MEMORY_S
        self._usual = np.where(np.isnan(usual), vigour, usual)
        stillness = (np.log(TALKING) - vigour).clip(0) / np.log(TALKING / STILL)
        evidence = np.full(self._belief.shape, UNSEEN_EVIDENCE)
        moving = STILL_EVIDENCE * stillness + ONSET_EVIDENCE * onset
        moving += LIVELY_EVIDENCE * (vigour - np.log(TALKING)).clip(0)
        in_step = (1 - stillness[:, None]) * _in_step(gaps, level_db)
        evidence[:-1][seen] = (moving[:, None] + in_step)[seen]

        chance = TURN_CHANCE_IN_PAUSE + (TURN_CHANCE - TURN_CHANCE_IN_PAUSE) * speech
        anyone = np.append(sharing, True)[:, None]
        takers = anyone * LEAD_PRIOR * (self._spoken_s + FIRST_SPOKEN_S)
        belief = (1 - chance) * self._belief + chance * takers / takers.sum()
        belief *= anyone * np.exp(speech * evidence)
        self._belief = belief / belief.sum()
        self._spoken_s += speech * (self._belief - self._spoken_s / SPOKEN_MEMORY_S)

        if speech == 0:
            return np.zeros(self._n)
        odds = self._belief.sum(axis=1)
        speaker, unseen = odds.argmax(), sharing & ~seen
        shares = np.where(seen, 0.0, np.nan)
        if speaker < self._n and seen[speaker]:
            shares[speaker] = speech
        elif unseen.sum() == 1 and odds[:-1][seen].sum() < 1 - SURE:
            shares[unseen] = speech
        elif not unseen.any():
            shares[:] = np.nan  # somebody speaks and no lips show it
        return shares


def lip_gaps(faces: Sequence[Face | None]) -> Floats:
    """Return [n, VOICE_SLOTS] with missing frames bridged; a row of NaN if too few were seen."""
    gaps = slice_means(faces, ("lips",), VOICE_SLOTS)[0].clip(0, 1)
    known = ~np.isnan(gaps)
    enough = known.sum(axis=1) >= MIN_SLOTS
    gaps[~enough] = np.nan
    for seat in np.flatnonzero(enough & ~known.all(axis=1)):
        slots = np.flatnonzero(known[seat])
        gaps[seat] = np.interp(np.arange(VOICE_SLOTS), slots, gaps[seat, slots])
    return np.asarray(gaps)


def lip_movement(gaps: Floats) -> Floats:
    movement: Floats = np.sort(np.abs(np.diff(gaps)))[:, :-JOLTS].mean(axis=1)
    return movement


def _in_step(gaps: Floats, level_db: Floats) -> Floats:
    """Return [n, LEADS]: the evidence that lips follow the sound, given two seconds of each."""
    lips, sound = (
        np.nan_to_num(np.where(np.isnan(x), x[..., VOICE_SLOTS, None], x)) @ SYLLABLES
        for x in (gaps, np.maximum(level_db, np.fmax.reduce(level_db) - LEVEL_RANGE_DB))
    )
    now = _SLOTS[VOICE_SLOTS:]
    lips = _unit(lips[:, [now - max(lead, 0) for lead in LEADS]])
    sound = _unit(sound[np.array([now + min(lead, 0) for lead in LEADS])])
    correlation: Floats = (lips * sound).sum(axis=2)
    return VOICE_SLOTS * IN_STEP * (correlation - IN_STEP / 2)


def _unit(rows: Floats) -> Floats:
    unit: Floats = rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-9)
    return unit
