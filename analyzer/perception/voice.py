"""How loud a second of sound is, and how likely each tenth of it holds speech."""

import functools
from typing import Any

import numpy as np
import webrtcvad
from numpy.typing import NDArray

from analyzer.common.arrays import Floats
from analyzer.perception.inference import onnx_session
from analyzer.perception.weights import weight
from bridge.messages import Voice
from bridge.messages.event import VOICE_SLOTS

Samples = NDArray[np.float32]

RATE = 16_000
SLOT = RATE // VOICE_SLOTS
SILENCE_DB = -100.0  # below the noise of 16-bit sound

# Both detectors miss quiet speech, so a quiet microphone is raised for them. Levels are not.
TARGET_DB = -36.0  # any louder finds no more speech, and takes more of the background for it
MAX_GAIN_DB = 50.0
PEAK_FALL_DB = 0.5  # a second; slow, so that the noise in a pause is not raised to speech level

GATE_MODE = 3  # the strictest; the others let nearly every second through
GATE_FRAME = RATE // 50
GATE_MIN_FRAMES = 3  # of 20 ms; fewer is a click

# Silero reads chunks of 576 samples. Two in each tenth leave gaps, and judge speech as well as all.
CHUNK, CHUNKS_A_SLOT = 576, 2
NO_STATE = np.zeros((1, 1, 128), np.float32)


@functools.cache
def silero() -> Any:
    """Load the model once a process. Each stream holds its own state."""
    return onnx_session(weight("silero_vad_16k_sequence.onnx"))


def levels_db(samples: Samples) -> Floats:
    """Return the level [VOICE_SLOTS] of a second's `samples`, or NaN if none was heard."""
    power = np.nan_to_num(samples).reshape(VOICE_SLOTS, SLOT).var(axis=1).astype(float)
    return np.where(np.isnan(samples).all(), np.nan, _decibels(power))


def _decibels(power: Floats) -> Floats:
    return 10 * np.log10(np.maximum(power, 10 ** (SILENCE_DB / 10)))


class VoiceMeter:
    """Follows one microphone, second after second."""

    def __init__(self) -> None:
        self._model = silero()
        self._gate = webrtcvad.Vad(GATE_MODE)
        self._peak_db = SILENCE_DB
        self._hidden = self._cell = NO_STATE

    def measure(self, samples: Samples, *, with_mfcc: bool = False) -> Voice | None:
        """Describe `samples` [RATE], in which NaN marks what was not heard.

        A second that is mostly unheard is unknown. Otherwise a missing tenth, such as the one
        still on its way from a network camera, repeats its nearest neighbour.
        """
        slots = samples.reshape(VOICE_SLOTS, SLOT)
        known = np.isfinite(slots)
        counts = known.sum(axis=1)
        heard = np.flatnonzero(counts >= SLOT // 2)
        if len(heard) < VOICE_SLOTS // 2:
            return None
        nearest = heard[np.abs(heard - np.arange(VOICE_SLOTS)[:, None]).argmin(axis=1)]

        slots = np.where(known, slots.clip(-10, 10), np.float32(0))
        slots -= known * (slots.sum() / np.float32(counts.sum()))  # a cheap input's DC offset
        level_db = _decibels(np.square(slots).sum(axis=1)[nearest] / counts[nearest])
        probability = self._speech(slots.ravel() * self._gain(level_db))[nearest]

        voice = Voice(
            probability=probability.round(2).tolist(), level_db=level_db.round(1).tolist()
        )
        if with_mfcc:
            from analyzer.perception.mfcc import speech_mfcc

            voice.mfcc = speech_mfcc(slots[heard], probability[heard], RATE)
        return voice

    def _gain(self, level_db: Floats) -> np.float32:
        loud_db = float(np.sort(level_db)[-3])  # a knock on the table fills two tenths at most
        self._peak_db = min(max(loud_db, self._peak_db - PEAK_FALL_DB), TARGET_DB)
        return np.float32(10 ** (min(TARGET_DB - self._peak_db, MAX_GAIN_DB) / 20))

    def _speech(self, samples: Samples) -> Floats:
        """Return the probability of speech [VOICE_SLOTS]."""
        samples = samples.clip(-1, 1)
        if not self.gate_opens(samples):
            self._hidden = self._cell = NO_STATE
            return np.zeros(VOICE_SLOTS)
        chunks = samples.reshape(VOICE_SLOTS * CHUNKS_A_SLOT, -1)[:, :CHUNK].copy()
        inputs = {"input": chunks, "h": self._hidden, "c": self._cell}
        speech, self._hidden, self._cell = self._model.run(["speech_probs", "hn", "cn"], inputs)
        return np.asarray(speech.reshape(VOICE_SLOTS, -1).mean(axis=1), float)

    def gate_opens(self, samples: Samples) -> bool:
        frames = (samples * 32767).astype(np.int16).reshape(-1, GATE_FRAME)
        voiced = sum(self._gate.is_speech(frame.tobytes(), RATE) for frame in frames)
        return bool(voiced >= GATE_MIN_FRAMES)
