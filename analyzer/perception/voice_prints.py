"""Voice prints, from Resemblyzer's speaker encoder. A print identifies a person: store none."""

import functools
from typing import NamedTuple

import kaldi_native_fbank as kaldi
import numpy as np

from analyzer.perception.voice import Samples
from analyzer.perception.weights import weight

SIZE = 256
BANDS, FRAME, HOP = 40, 400, 160
PIECE = 160 * HOP  # the encoder was trained on pieces of 1.6 s ...
LEVEL = 10 ** (-21 / 20)  # ... at about this level

# The weights come as a PyTorch pickle. Its hash is pinned, so its arrays are read at their byte
# offsets, and nothing in it is run. A layer has an input and a recurrent matrix, and two biases.
LAYER_OFFSETS = (
    (269_883, 433_723, 5_676_603, 5_680_699),
    (1_482_299, 2_530_875, 5_684_795, 5_688_891),
    (3_579_451, 4_628_027, 5_692_987, 5_697_083),
)
OUTPUT_OFFSETS = (7_731, 6_699)


class LstmLayer(NamedTuple):
    """The gates are input, forget, cell and output."""

    entering: Samples  # [inputs, 4 SIZE]
    recurrent: Samples  # [SIZE, 4 SIZE]
    bias: Samples

    def run(self, inputs: Samples) -> Samples:
        """Turn [step, inputs] into [step, SIZE]."""
        outputs = np.empty((len(inputs), SIZE), np.float32)
        hidden = cell = np.zeros(SIZE, np.float32)
        for step, driven in enumerate(inputs @ self.entering + self.bias):
            gates = np.tanh(driven + hidden @ self.recurrent).reshape(4, SIZE)
            opened = gates * 0.5 + 0.5
            cell = opened[1] * cell + opened[0] * gates[2]
            outputs[step] = hidden = opened[3] * np.tanh(cell)
        return outputs


class VoiceEncoder:
    def __init__(self) -> None:
        path = weight("pretrained.pt")

        def read(offset: int, rows: int, columns: int = 1) -> Samples:
            return np.fromfile(path, "<f4", rows * columns, offset=offset).reshape(rows, -1).T

        # A sigmoid is a tanh of half its input, so one call serves all four gates.
        halves = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), SIZE)
        self._layers = [
            LstmLayer(
                np.ascontiguousarray(read(entering, 4 * SIZE, width) * halves),
                np.ascontiguousarray(read(recurrent, 4 * SIZE, SIZE) * halves),
                (read(bias, 4 * SIZE) + read(second_bias, 4 * SIZE)) * halves,
            )
            for width, (entering, recurrent, bias, second_bias) in zip(
                (BANDS, SIZE, SIZE), LAYER_OFFSETS, strict=True
            )
        ]
        self._output = read(OUTPUT_OFFSETS[0], SIZE, SIZE), read(OUTPUT_OFFSETS[1], SIZE)
        mel, frame = kaldi.MelBanksOptions(), kaldi.FrameExtractionOptions()
        mel.num_bins, mel.low_freq, mel.is_librosa = BANDS, 0, True
        frame.round_to_power_of_two = False
        self._bands = np.array(kaldi.MelBanks(mel, frame, 1.0).get_matrix(), np.float32).T
        self._window = np.hanning(FRAME + 1)[:-1].astype(np.float32)

    def print_of(self, sound: Samples) -> Samples:
        """Return a unit vector [SIZE] for up to PIECE samples of one voice."""
        sound = np.resize(sound, PIECE)  # a short piece repeats
        sound *= LEVEL / (sound.std() + np.float32(1e-9))
        frames = np.lib.stride_tricks.sliding_window_view(sound, FRAME)[::HOP]
        states = np.abs(np.fft.rfft(frames * self._window)) ** 2 @ self._bands
        for layer in self._layers:
            states = layer.run(states)
        matrix, bias = self._output
        found: Samples = np.maximum(states[-1] @ matrix + bias, 0)[0]
        return found / (np.linalg.norm(found) + np.float32(1e-9))


@functools.cache
def voice_encoder() -> VoiceEncoder:
    return VoiceEncoder()
