"""Appends the engine's inputs to a recording. Whatever goes wrong with it, scoring goes on."""

import logging
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from analyzer.engine.core import Input
from analyzer.replay import recording
from bridge.errors import UserError
from bridge.messages import Roster

NAME_CHARS = 30  # of the id and of the session: at 4 bytes each, they fit any file system

log = logging.getLogger(__name__)


def check_folder(folder: Path) -> None:
    """Refuse a folder that cannot be written, before anyone relies on it."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise UserError(
            f"{folder}: cannot record there ({error.strerror}); use --record FOLDER or --no-record"
        ) from None


def recording_path(folder: Path, roster: Roster) -> Path:
    parts = (re.sub(r"[^\w-]", "_", part[:NAME_CHARS]) for part in (roster.meeting, roster.session))
    return folder / ("-".join(parts) + ".jsonl")


def in_use(path: Path) -> bool:
    """Tell whether a service is writing a recording. On Windows, replacing one fails instead."""
    with path.open("rb") as file:
        try:
            _lock(file)
        except BlockingIOError:
            return True
    return False


class Recorder:
    def __init__(self, folder: Path | None, roster: Roster) -> None:
        self._path = folder and recording_path(folder, roster)
        self._run = roster.meeting, roster.session
        self._file: BinaryIO | None = None

    @property
    def active(self) -> bool:
        return self._file is not None

    def open(self) -> Iterator[Input]:
        """Yield what this session has recorded before, if anything, and then start recording."""
        if self._path is None:
            return
        try:
            if resumed := self._path.exists():
                yield from self._earlier(self._path)
            self._file = open(self._path, "ab" if resumed else "xb", opener=_private)  # noqa: SIM115
            _lock(self._file)
            self._file.write(b"\n" if resumed else recording.header())  # the last may be torn
        except (OSError, UserError) as error:
            self._fail(error)
        else:
            log.info(f"Recording measurements, with no pictures or sound, to {self._path}")

    def write(self, item: Input) -> None:
        if self._file:
            try:
                self._file.write(recording.record(item))
            except OSError as error:
                self._fail(error)

    def flush(self) -> None:
        """Hand what was written to the system, where it outlives this process."""
        if self._file:
            try:
                self._file.flush()
            except OSError as error:
                self._fail(error)

    def close(self) -> None:
        self.flush()
        self._drop_file()

    def _earlier(self, path: Path) -> Iterator[Input]:
        for item in recording.read_inputs(path):
            if isinstance(item, Roster) and (item.meeting, item.session) != self._run:
                raise UserError("it is another meeting's recording")
            yield item

    def _fail(self, error: OSError | UserError) -> None:
        cause = error.strerror if isinstance(error, OSError) else error
        log.error(f"{self._path}: the recording has stopped ({cause}); scoring goes on")
        self._drop_file()

    def _drop_file(self) -> None:
        file, self._file = self._file, None
        if file:
            with suppress(OSError):  # closing tries the failed write again
                file.close()


def _lock(file: BinaryIO) -> None:
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            if isinstance(error, BlockingIOError):  # else the file system has no locks
                raise


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
