"""Keeps commands from overwriting what users cannot get back."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import msgspec

from bridge.errors import UserError
from bridge.messages import Frame

RECORDING_START = b'{"type":"recording"'
SCORES_START = b'{"v":1,"meeting":'


def check_output(
    path: Path, inputs: Iterable[Path] = (), *, ours: bytes | None = None, force: bool = False
) -> None:
    """Refuse a path that holds something else, and make its folder.

    A file that starts with `ours` is this command's earlier output, and may be replaced. `force`
    allows any other file too, but never an input or a recording.
    """
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(1024)
        if any(other.exists() and path.samefile(other) for other in inputs):
            raise UserError(f"{path}: this is one of the inputs; choose another name")
        if start.startswith(RECORDING_START):
            raise UserError(f"{path}: this is a recording; choose another name")
        if start and not force and not (ours and start.startswith(ours)):
            raise UserError(f"{path}: already holds something else; choose another name")
    path.parent.mkdir(parents=True, exist_ok=True)


class ScoresFile:
    """One dashboard frame a line. Each line is one write, so an interrupted run leaves it whole."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def write(self, frame: Frame) -> None:
        self._file.write(msgspec.json.encode(frame) + b"\n")
        self._file.flush()


@contextmanager
def scores_file(path: Path | None, inputs: Iterable[Path] = ()) -> Iterator[ScoresFile | None]:
    if path is None:
        yield None
        return
    check_output(path, inputs, ours=SCORES_START)
    with path.open("wb") as file:
        yield ScoresFile(file)
