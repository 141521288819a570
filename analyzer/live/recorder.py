"""Appends the engine's inputs to a recording. Whatever goes wrong with it, scoring goes on."""

import logging
import os
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from analyzer.common.outputs import lock
from analyzer.engine.core import Input
from analyzer.sources.formats import recording
from bridge.errors import UserError
from bridge.messages import Event, Roster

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


def is_recent(path: Path, within_s: float) -> bool:
    return path.exists() and time.time() - path.stat().st_mtime < within_s


def workerless_runs(folder: Path, within_s: float) -> Iterator[Roster]:
    """Yield the roster of each game that was lately being recorded with no events at all."""
    for path in sorted(folder.glob("*.jsonl"), reverse=True):
        with suppress(OSError, UserError):
            if is_recent(path, within_s):
                inputs = recording.read_inputs(path, quiet=True)
                roster = next(inputs, None)
                events = (item for item in inputs if isinstance(item, Event))
                if isinstance(roster, Roster) and roster.game and not any(events):
                    yield roster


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
            if not lock(self._file):
                raise UserError("another service is writing it")
            self._file.write(b"\n" * resumed)  # the last record may be torn
        except (OSError, UserError) as error:
            self._fail(error)
        else:
            log.info(f"Recording measurements, with no pictures or sound, to {self._path}")

    def write(self, item: Input) -> None:
        if self._file:
            try:
                recording.write_recording(self._file, [item])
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


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
