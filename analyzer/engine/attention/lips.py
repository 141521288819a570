"""What lips tell of speech: how much they move, and how well they follow a sound."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from analyzer.common.arrays import Floats
from bridge.messages import Face
from bridge.messages.event import VOICE_SLOTS

MIN_SLOTS = 4  # syllables come four or five a second, so fewer frames cannot show them
JOLTS = 2  # the largest steps of a second are left out: a smile or a turn of the head makes those
# Movement is the mean step of the gap between the lips in a tenth of a second, in face widths.
TALKING = 0.004  # the least that speech usually gives
TALKING_UNHEARD = 0.0045  # with no sound to confirm it
PROOF_S = 3  # of such movement in a row, before lips alone are believed

# A talker's lips keep closing, and those of someone who laughs, cries or gapes do not. So with a
# sound, movement is taken as a share of the second's narrowest gap, plus this much.
LIP_THICKNESS = 0.008
STILL, UNDECIDED, LIVELY = 0.025, 0.125, 0.33
MOVEMENT_EVIDENCE = 1.5  # in natural logarithms of the odds, for each factor of e past UNDECIDED
STILL_EVIDENCE = MOVEMENT_EVIDENCE * np.log(STILL / UNDECIDED)
# Near profile the mesh guesses at the lips, and shut ones flicker as if they talked.
TURNED_DEG, TURNED_TRUST = (45.0, 60.0), (1.0, 0.3)

LEADS = (-2, -1, 0, 1, 2, 3)  # slots by which the picture may be ahead of the sound
LEAD_PRIOR = np.array([0.02, 0.17, 0.45, 0.28, 0.06, 0.02])
LEVEL_RANGE_DB = 12.0  # below the loudest syllable; anything quieter is a pause

_SLOTS = np.arange(2 * VOICE_SLOTS)
_NEAR = np.abs(_SLOTS - _SLOTS[:, None]) <= 2
SYLLABLES = np.eye(len(_SLOTS)) - _NEAR / _NEAR.sum(axis=0)  # takes out what lasts over 0.5 s


class LipCues(NamedTuple):
    """One second of everyone's lips."""

    movement: Floats  # [n]; NaN if they were not seen
    talking: Floats  # [n]: the evidence, from movement, that they talk; NaN likewise
    in_step: Floats  # [n, LEADS]: their correlation with the sound's level; 0 if not seen


class LipReader:
    def __init__(self, n: int) -> None:
        self._gaps = np.full((n, VOICE_SLOTS), np.nan)
        self._level_db = np.full(VOICE_SLOTS, np.nan)

    def read(self, faces: Sequence[Face | None], level_db: Floats) -> LipCues:
        """Take the next second's faces, and the level [VOICE_SLOTS] of the sound they share."""
        gaps = lip_gaps(faces)
        in_step = _in_step(np.hstack([self._gaps, gaps]), np.append(self._level_db, level_db))
        self._gaps, self._level_db = gaps, level_db
        movement = np.sort(np.abs(np.diff(gaps)))[:, :-JOLTS].mean(axis=1)
        relative = (movement / (gaps.min(axis=1) + LIP_THICKNESS)).clip(STILL, LIVELY)
        talking = MOVEMENT_EVIDENCE * np.log(relative / UNDECIDED)
        turns_deg = [abs(median(face.yaw_deg)) if face and face.yaw_deg else 0 for face in faces]
        trust = np.interp(turns_deg, TURNED_DEG, TURNED_TRUST)
        return LipCues(movement, np.minimum(talking, trust * talking), in_step)


class LipsAlone:
    """Who speaks, among those whom no microphone hears."""

    def __init__(self, n: int) -> None:
        self._proven = False
        self._run_s = np.zeros(n)

    def read(self, movement: Floats, *, learn: bool) -> Floats:
        """Lips that have never been seen to talk may just be too small to read, so give NaN."""
        talking = movement >= np.where(self._run_s > 0, TALKING, TALKING_UNHEARD)
        if learn:
            self._run_s = (self._run_s + 1) * talking
            self._proven |= len(movement) > 1 and bool(self._run_s.max() >= PROOF_S)
        return np.where(self._proven & ~np.isnan(movement), talking, np.nan)


def lip_gaps(faces: Sequence[Face | None]) -> Floats:
    """Return [n, VOICE_SLOTS] with missing frames bridged; a row of NaN if too few were seen."""
    gaps = np.full((len(faces), VOICE_SLOTS), np.nan)
    for row, face in zip(gaps, faces, strict=True):
        if face and face.lips:
            slots = np.minimum(np.array(face.t_s) * VOICE_SLOTS + 1e-6, VOICE_SLOTS - 1).astype(int)
            frames = np.bincount(slots)
            if len(seen := np.flatnonzero(frames)) >= MIN_SLOTS:
                means = np.bincount(slots, face.lips)[seen] / frames[seen]
                row[:] = np.interp(np.arange(VOICE_SLOTS), seen, means)
    return gaps.clip(0, 1)


def _in_step(gaps: Floats, level_db: Floats) -> Floats:
    """Return [n, LEADS]: how the last second's lips follow the sound, given two seconds of each."""
    lips, sound = (
        np.nan_to_num(np.where(np.isnan(x), x[..., VOICE_SLOTS, None], x)) @ SYLLABLES
        for x in (gaps, np.maximum(level_db, np.fmax.reduce(level_db) - LEVEL_RANGE_DB))
    )
    now = _SLOTS[VOICE_SLOTS:]
    lips = _unit(lips[:, [now - max(lead, 0) for lead in LEADS]])
    sound = _unit(sound[np.array([now + min(lead, 0) for lead in LEADS])])
    return np.where(np.isnan(gaps[:, -1:]), 0, (lips * sound).sum(axis=2))


def _unit(rows: Floats) -> Floats:
    unit: Floats = rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-9)
    return unit
