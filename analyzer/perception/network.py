"""One of MediaPipe's small networks on LiteRT, on one thread."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from analyzer.perception.picture import Pixels

Singles = NDArray[np.float32]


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
        self._signed = signed

    def __call__(self, rgb: Pixels) -> list[Singles]:
        self._fill(self._input()[0], rgb)  # LiteRT will not run while a view of its input lives
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index) for index in self._outputs]

    def _fill(self, tensor: Singles, rgb: Pixels) -> None:
        np.multiply(rgb, np.float32((1 + self._signed) / 255), out=tensor)
        if self._signed:
            tensor -= 1


@contextmanager
def silenced_stderr() -> Iterator[None]:
    """The C++ of LiteRT and MediaPipe announces itself on stderr, with no switch."""
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as sink:
            os.dup2(sink.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
