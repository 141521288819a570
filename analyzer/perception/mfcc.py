"""Mel-frequency cepstral coefficients of speech."""

import kaldi_native_fbank as kaldi
import numpy as np
from numpy.typing import NDArray

COEFFICIENTS = 13
WINDOW_MS = 25
SPEECH_PROBABILITY = 0.5  # Silero's own threshold
MAX_VECTORS = 5  # a second: enough for histograms, and far too few to recover the words
FULL_SCALE = 32768  # Kaldi expects the range of 16-bit samples


def speech_mfcc(
    slots: NDArray[np.float32], probability: NDArray[np.float64], rate: int
) -> list[list[float]] | None:
    """Return [vector, COEFFICIENTS] from the middles of `slots` [slot, sample] that hold speech."""
    spoken = slots[probability >= SPEECH_PROBABILITY]
    if not len(spoken):
        return None
    chosen = np.linspace(0, len(spoken) - 1, min(len(spoken), MAX_VECTORS)).round().astype(int)
    window = rate * WINDOW_MS // 1000
    start = (slots.shape[1] - window) // 2

    options = kaldi.MfccOptions()
    options.num_ceps = COEFFICIENTS
    options.frame_opts.samp_freq = rate
    options.frame_opts.dither = 0  # the same sound gives the same numbers
    options.frame_opts.frame_length_ms = options.frame_opts.frame_shift_ms = WINDOW_MS
    mfcc = kaldi.OnlineMfcc(options)
    windows = spoken[chosen, start : start + window] * FULL_SCALE
    mfcc.accept_waveform(rate, windows.ravel().tolist())
    vectors = np.array([mfcc.get_frame(i) for i in range(mfcc.num_frames_ready)], float)
    rounded: list[list[float]] = vectors.round(2).tolist()
    return rounded
