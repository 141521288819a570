"""One of MediaPipe's small networks on LiteRT, on one thread."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from analyzer.perception.picture import Pixels

Singles = NDArray[np.float32]

_STDERR_LOCK = threading.Lock()


class Network:
    """Takes a square RGB crop of `size`, which it scales to 0..1, or to -1..1 if `signed`."""

    def __init__(self, model: Path | bytes, *, signed: bool = False) -> None:
        content = model.read_bytes() if isinstance(model, Path) else model
        with silenced_stderr():
            self._interpreter = Interpreter(model_content=content, num_threads=1)
            self._interpreter.allocate_tensors()
        (details,) = self._interpreter.get_input_details()
        self.size = int(details["shape"][1])
        self._input = self._interpreter.tensor(details["index"])
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self._gain, self._shift = (2 / 255, -1) if signed else (1 / 255, 0)

    def __call__(self, rgb: Pixels) -> list[Singles]:
        # One pass converts, scales and writes into the network's own input.
        cv2.addWeighted(rgb, self._gain, rgb, 0, self._shift, self._input()[0], cv2.CV_32F)
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index) for index in self._outputs]


@contextmanager
def silenced_stderr() -> Iterator[None]:
    """The C++ of LiteRT and MediaPipe announces itself on stderr, with no switch."""
    with _STDERR_LOCK, Path(os.devnull).open("wb") as sink:
        saved = os.dup(2)
        try:
            os.dup2(sink.fileno(), 2)
            yield
        finally:
            os.dup2(saved, 2)
            os.close(saved)
