"""Microphones that give nothing, and what the others' sound and lips tell of their owners."""

import numpy as np

from analyzer.common.arrays import Bools, Floats
from analyzer.engine.attention.lips import LipCues
from analyzer.engine.attention.microphones import MUTED_DB
from bridge.messages import Roster

GATED_RETURNS = 2  # a microphone that keeps coming back from digital silence has a noise gate
NOTICE_S = 10
# Lips are believed once they have moved through this much of the speech that is nobody else's.
PROOF_S, PROOF_SHARE = 4.0, 0.6


class DeadMicrophones:
    """Arrays over microphones have the room's last."""

    def __init__(self, roster: Roster) -> None:
        self._seats, n = roster.participants, len(roster.participants)
        self._own = np.array([seat.microphone == "own" for seat in self._seats], bool)
        self._sounding = np.zeros(n + 1, bool)
        self._starts = np.zeros(n + 1)  # how often each has begun to sound
        self._dead_s = np.zeros(n)
        self._foreign_s, self._moving_s = np.zeros(n), np.zeros(n)

    @property
    def gated(self) -> Bools:
        """A gate passes only its owner's voice, so its silence is the owner's."""
        return self._starts > GATED_RETURNS

    @property
    def notices(self) -> list[str]:
        return [
            f"{seat.name or seat.id}'s microphone gave no sound, so their speech is "
            + ("read from their lips." if proven else "unknown.")
            for seat, dead_s, proven in zip(self._seats, self._dead_s, self._proven, strict=True)
            if dead_s >= NOTICE_S
        ]

    @property
    def _proven(self) -> Bools:
        return self._moving_s >= np.maximum(PROOF_S, PROOF_SHARE * self._foreign_s)

    def working(self, level_db: Floats, filmed: Bools, *, learn: bool) -> Bools:
        """Tell which microphones work, from [n + 1, VOICE_SLOTS] levels. NaN is no sound at all."""
        sounding = level_db > MUTED_DB
        if learn:
            self._starts += (sounding > np.c_[self._sounding, sounding[:, :-1]]).sum(axis=1)
            self._sounding = sounding[:, -1]
        working: Bools = sounding.any(axis=1) | (self.gated & ~np.isnan(level_db[:, 0]))
        if learn and working.any():
            self._dead_s += self._own & filmed & ~working[:-1]
            self._dead_s[self.gated[:-1]] = 0
        return working

    def speaking(self, cues: LipCues, speech: float, foreign: Bools, *, learn: bool) -> Floats:
        """Return [n] shares of a second in which the microphones hear that share of `speech`.

        Those in `foreign` may be the speaker, since no microphone's owner is. Sound alone cannot
        show who speaks over an owner, so without lips the answer is NaN in every second.
        """
        seen, moving = ~np.isnan(cues.talking), cues.talking > 0
        if learn:
            self._moving_s += speech * (foreign & moving)
            self._foreign_s += speech * (foreign & seen) / max(foreign.sum(), 1)
        speaks = moving | (foreign & (foreign.sum() == 1))
        shares: Floats = np.where(self._proven & seen, speech * speaks, np.nan)
        return shares
