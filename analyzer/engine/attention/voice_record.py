"""What everyone's lips have done while one voice spoke, and while it did not.

All evidence is in natural logarithms of the odds that the voice is that person's, against its
being the voice of somebody unseen.
"""

from collections import Counter

import numpy as np

from analyzer.common.arrays import Floats
from analyzer.engine.attention.lips import LEAD_PRIOR, LipCues

MEMORY_S = 120  # of the voice's speech, and of its silence
RECENT_FADING = 0.4  # a second
RECENT_FLOOR = -2.0  # whoever was silent a second ago may well begin now

# Lips that move. A habit such as chewing lasts, so this evidence does not grow with time.
MOVING, MOVING_HALF_S = 3.5, 2.0
MOST_MOVING = 2.2  # livelier lips than a quiet talker's may be laughing, or on a muted microphone
# Lips that move more while the voice speaks than otherwise.
CONTRAST, CONTRAST_HALF_S, LEAST_CONTRAST = 5.0, 12.0, 0.25
# Lips that follow the voice's syllables. They may not show it, as when the picture lags.
IN_STEP = np.array([0.0, 0.12, 0.22, 0.35])  # a speaker's mean correlation ...
IN_STEP_PRIOR = np.array([0.1, 0.3, 0.35, 0.25])  # ... and how common each is
IN_STEP_NOW = np.array([0.15, 0.3, 0.6])  # the same in a single second
CHANCE_VARIANCE = 0.115  # of one second's correlation


class VoiceRecord:
    def __init__(self, n: int) -> None:
        self.spoken_s = 0.0
        self.over_s: Counter[int] = Counter()  # how long it has spoken over each other voice
        self._clear_s = 0.0
        self._seen_s = np.zeros((2, n))  # while it spoke, and while it did not
        self._talking = np.zeros((2, n))
        self._in_step = np.zeros((n, len(LEAD_PRIOR)))

    @property
    def seen_share(self) -> Floats:
        """[n]: for how much of the voice's speech each person's lips were in view."""
        return self._seen_s[0] / (self._clear_s + 1e-9)

    def add(self, cues: LipCues, share: float, crowd: float) -> None:
        """Take a second in which the voice spoke for `share`, and all voices for `crowd`."""
        clear = share / max(crowd, 1) ** 2  # in an overlap, lips may move for the other voice
        weight = np.array([[clear], [1 - share]])
        kept = 1 - weight / MEMORY_S
        self.spoken_s += share * (1 - self.spoken_s / MEMORY_S)
        self._clear_s += clear * (1 - self._clear_s / MEMORY_S)
        self._seen_s = self._seen_s * kept + weight * ~np.isnan(cues.talking)
        self._talking = self._talking * kept + weight * np.nan_to_num(cues.talking)
        self._in_step = self._in_step * kept[0] + clear * cues.in_step

    def evidence(self) -> Floats:
        """Return [n], the evidence of all that is remembered."""
        speaking, silent = self._talking / (self._seen_s + 1e-9)
        seen_s, both_s = self._seen_s[0], self._seen_s.min(axis=0)
        moving = np.minimum(MOVING * speaking * seen_s / (seen_s + MOVING_HALF_S), MOST_MOVING)
        contrast = (speaking - silent - LEAST_CONTRAST) * both_s / (both_s + CONTRAST_HALF_S)
        each = _correlated(self._in_step[..., None], seen_s[:, None, None], IN_STEP)
        each += np.log(LEAD_PRIOR[:, None] * IN_STEP_PRIOR)
        in_step: Floats = np.asarray(np.logaddexp.reduce(each, axis=(1, 2)), float)
        return in_step + moving + CONTRAST * contrast


def lately(before: Floats | float, cues: LipCues, share: float) -> Floats:
    """Return [n], the evidence of the last few seconds, given what it was a second `before`."""
    odds = np.exp(_correlated(cues.in_step[..., None], 1, IN_STEP_NOW)).mean(axis=2) @ LEAD_PRIOR
    now: Floats = share * np.nan_to_num(cues.talking + np.log(odds))
    return now + RECENT_FADING * np.maximum(before, RECENT_FLOOR)


def _correlated(total: Floats, seconds: Floats | float, expected: Floats | float) -> Floats:
    """Return the evidence that correlations with this sum have the expected mean, and not 0."""
    return np.asarray(expected * (total - seconds * expected / 2) / CHANCE_VARIANCE)
