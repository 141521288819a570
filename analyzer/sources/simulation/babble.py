"""Sound like speech with no words: a buzz through the resonances of a vocal tract."""

import numpy as np

from analyzer.common.arrays import Floats

RATE = 16_000
VOWELS_HZ = np.array(  # the first three formants of six vowels
    [
        (730, 1090, 2440),
        (530, 1840, 2480),
        (270, 2290, 3010),
        (570, 840, 2410),
        (300, 870, 2240),
        (660, 1720, 2410),
    ]
)
BANDWIDTHS_HZ = (30, 50, 80)  # narrower than a real throat: the voice detector is surer of these
SYLLABLES = 6  # a second
STEPS = 200  # a second, at which pitch and formants are worked out
TOP_HZ = 3800
LEVEL = 0.08  # RMS, about -22 dB


def babble(random: np.random.Generator, pitch_hz: float) -> Floats:
    """Return one second [RATE] of syllables, each gliding from a consonant into a vowel."""
    ends = np.cumsum(random.uniform(1, 3, SYLLABLES))
    time = np.interp(np.arange(STEPS) / STEPS, [0, *ends / ends[-1]], range(SYLLABLES + 1))
    vowels = VOWELS_HZ[random.integers(len(VOWELS_HZ), size=SYLLABLES)][time.astype(int)]
    closed = np.array([(250, random.uniform(900, 2000), 2500) for _ in range(SYLLABLES)])
    opening = np.sin(np.pi * (time % 1))[:, None]
    formants = opening * vowels + (1 - opening) * closed[time.astype(int)]
    tune = pitch_hz * np.interp(time, range(SYLLABLES + 1), random.uniform(0.8, 1.3, SYLLABLES + 1))
    orders = np.arange(1, int(TOP_HZ / pitch_hz))
    harmonics = tune[:, None] * orders
    gains = (0.2 + opening) / orders**1.5
    for centre, width in zip(formants.T[..., None], BANDWIDTHS_HZ, strict=True):
        gains *= centre**2 / np.hypot(centre**2 - harmonics**2, width * harmonics)
    steps = np.arange(RATE) * STEPS / RATE
    phase = np.cumsum(np.interp(steps, range(STEPS), tune)) * 2 * np.pi / RATE
    sound = np.zeros(RATE)
    for order, gain in zip(orders, gains.T, strict=True):
        sound += np.interp(steps, range(STEPS), gain) * np.sin((order * phase).astype(np.float32))
    return np.asarray(sound * LEVEL / sound.std())
