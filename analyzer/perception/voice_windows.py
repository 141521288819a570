"""Up to three voices in each ten seconds of a sound, with overlap, and prints of each.

Which of the three is whose changes from window to window; `voice_book` settles that.
"""

import functools
from collections import deque
from typing import Any, NamedTuple

import numpy as np

from analyzer.common.arrays import Ints
from analyzer.perception.inference import onnx_session
from analyzer.perception.voice import RATE, SLOT, Samples
from analyzer.perception.voice_prints import PIECE, voice_encoder
from analyzer.perception.weights import weight
from bridge.messages.event import VOICE_SLOTS

WINDOW_S = 10  # what the model was trained on
STEP_S = 5  # between a file's windows, so that two cover each second
OPENING_S, OPENING_STEP_S = 30, 2  # while little is known of the voices, more windows are worth it
FRAME_STEP, FRAME_CENTRE = 270, 495  # in samples
# The model's classes: nobody, each voice alone, and each pair.
CLASSES = np.array(
    [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32
)
ALONE = 0.6  # the chance that a voice speaks alone, above which its sound may go into a print
PIECE_SLOTS = PIECE // SLOT
SHORTEST_PIECE_SLOTS = 5  # a print of less says next to nothing
MAX_PIECES = 3  # of one voice in one window; more would cost more than they tell


class Piece(NamedTuple):
    slots: Ints  # counted from the start of the sound
    print: Samples

    @property
    def weight(self) -> float:
        """What it is worth, as a share of a whole piece."""
        return len(self.slots) / PIECE_SLOTS


class VoiceWindow(NamedTuple):
    start: int  # in slots
    activity: Samples  # [slot, 3]: the chance that each voice speaks
    pieces: list[list[Piece]]  # of each voice


@functools.cache
def segmentation() -> Any:
    return onnx_session(weight("pyannote_segmentation_3.onnx"))


class WindowReader:
    """Takes a sound second by second, and gives a window now and then: if `live`, each second."""

    def __init__(self, *, live: bool) -> None:
        self._live = live
        self._seconds: deque[Samples] = deque(maxlen=WINDOW_S)
        self._heard_s = self._read_s = 0
        self._pieces: list[Piece] = []

    def add(self, samples: Samples | None, late: Samples | None = None) -> VoiceWindow | None:
        """Take the next second [RATE], and what came `late` of the last. NaN was not heard."""
        if late is not None and self._seconds:
            np.copyto(self._seconds[-1], late.clip(-1, 1), where=np.isfinite(late))
        silence = np.zeros(RATE, np.float32)
        self._seconds.append(silence if samples is None else np.nan_to_num(samples).clip(-1, 1))
        self._heard_s += 1
        step_s = OPENING_STEP_S if self._heard_s < OPENING_S else STEP_S
        return self.finish() if self._live or not self._heard_s % step_s else None

    def finish(self) -> VoiceWindow | None:
        """Return a window that ends with the last second, unless one already did."""
        if self._read_s == self._heard_s:
            return None
        self._read_s = self._heard_s
        start = (self._heard_s - len(self._seconds)) * VOICE_SLOTS
        sound = np.concatenate(self._seconds).reshape(-1, SLOT)
        chances = self._classes(sound)
        self._pieces = [piece for piece in self._pieces if piece.slots[0] >= start]
        pieces = [self._pieces_of(sound, start, chances[:, voice]) for voice in (1, 2, 3)]
        self._pieces = [piece for own in pieces for piece in own]
        return VoiceWindow(start, chances @ CLASSES, pieces)

    def _classes(self, sound: Samples) -> Samples:
        """Return the chance [slot, class]."""
        chances = np.zeros((len(sound), len(CLASSES)), np.float32)
        if sound.any():
            frames = np.exp(
                segmentation().run(None, {"input_values": sound.reshape(1, 1, -1)})[0][0]
            )
            slots = (np.arange(len(frames)) * FRAME_STEP + FRAME_CENTRE) // SLOT
            np.add.at(chances, slots, frames / np.bincount(slots)[slots, None])
        return chances * sound.any(axis=1, keepdims=True)

    def _pieces_of(self, sound: Samples, start: int, alone: Samples) -> list[Piece]:
        """Keep the earlier window's whole pieces of a voice, and add pieces of its newest sound."""
        own = [piece for piece in self._pieces if alone[piece.slots - start].mean() > ALONE]
        whole = [piece for piece in own if piece.weight == 1]
        free = np.flatnonzero(alone > ALONE) + start
        for piece in whole:
            free = np.setdiff1d(free, piece.slots, assume_unique=True)
        while len(whole) < MAX_PIECES and len(free) >= PIECE_SLOTS:
            whole.append(self._piece(sound, start, free[-PIECE_SLOTS:]))
            free = free[:-PIECE_SLOTS]
        if whole or len(free) < SHORTEST_PIECE_SLOTS:
            return whole
        grown = all(len(free) >= len(piece.slots) + SHORTEST_PIECE_SLOTS for piece in own)
        return [self._piece(sound, start, free)] if grown else own

    def _piece(self, sound: Samples, start: int, slots: Ints) -> Piece:
        return Piece(slots, voice_encoder().print_of(sound[slots - start].ravel()))
