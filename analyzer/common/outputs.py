"""Writes outputs whole or not at all, and over nothing that users cannot get back."""

import hashlib
import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import msgspec

from bridge.errors import UserError
from bridge.messages import Frame

log = logging.getLogger(__name__)

RECORDING_START = b'{"type":"recording"'
SCORES_START = b'{"v":1,"meeting":'
SCRATCH_PREFIX = ".writing-"


def check_output(
    path: Path, inputs: Iterable[Path] = (), *, ours: bytes | None = None, force: bool = False
) -> None:
    """Refuse a path that holds something else, and make its folder.

    A file that starts with `ours` is this command's earlier output, and may be replaced. `force`
    allows any other file too, but never an input or a recording.
    """
    if path.is_dir():
        raise UserError(f"{path}: is a folder; give a file's name")
    if path.is_file():
        if refusal := _irreplaceable(path, inputs):
            raise UserError(f"{path}: {refusal}; choose another name")
        start = _start(path)
        if start and not force and not (ours and start.startswith(ours)):
            raise UserError(f"{path}: already holds something else; choose another name")
    path.parent.mkdir(parents=True, exist_ok=True)


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a path of the same name to write, and put that file at `path` if all goes well."""
    if _is_stream(path):
        yield path
        return
    target = path.resolve()  # a link keeps pointing at the output
    with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=target.parent) as folder:
        yield (new := Path(folder, path.name))
        sync(new)
        if target.exists():
            shutil.copymode(target, new)
        new.replace(target)


def write_whole(path: Path, content: bytes | str) -> None:
    with whole_file(path) as new:
        new.write_bytes(content.encode() if isinstance(content, str) else content)


@contextmanager
def staged(
    folder: Path,
    expected: Iterable[str],
    inputs: Sequence[Path] = (),
    *,
    force: bool = False,
    command: str | None = None,
) -> Iterator[Path]:
    """Yield a folder to write in, and move its files into `folder` if all goes well.

    The `expected` names are checked first, so that a clash is told before the slow work. With a
    `command`, the files are listed in a hidden file, and `force` also removes those that the
    command wrote earlier, unless someone has changed them since.
    """

    def check(names: Iterable[str]) -> None:
        for path in (folder / name for name in names):
            check_output(path, inputs, force=True)
            if path.exists() and not force:
                raise UserError(f"{path}: already exists; choose another --out, or add --force")

    if folder.is_file():
        raise UserError(f"{folder}: is a file; give a folder")
    check(expected)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=folder) as scratch:
        yield Path(scratch)
        written = sorted(Path(scratch).iterdir())
        check(file.name for file in written)
        for file in written:
            sync(file)
        for file in written:
            file.replace(folder / file.name)
    if command:
        names = [file.name for file in written]
        _update_list(folder / f".{command}-files.json", names, inputs, sweep=force)


def sync(path: Path) -> None:
    """Put a file on the disk, so that a power cut cannot leave it empty under its new name."""
    with path.open("ab") as file:
        os.fsync(file.fileno())


def lock(file: BinaryIO) -> bool:
    """Hold a file until it is closed, or return False if another writer holds it."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:  # any other error says that the file system has no locks
            return not isinstance(error, BlockingIOError)
    return True


def in_use(path: Path) -> bool:
    """Tell whether a command is writing a file. On Windows, replacing one fails instead."""
    with path.open("rb") as file:
        return not lock(file)


class _Place(msgspec.Struct):
    meeting: str
    second: int


class ScoresFile:
    """One dashboard frame a line. Each line is one write, so an interrupted run leaves it whole."""

    def __init__(self, file: BinaryIO, on_error: Callable[[OSError], None] | None = None) -> None:
        self._file: BinaryIO | None = file
        self._on_error = on_error
        self._latest: dict[str, int] = {}  # the second on each meeting's last line

    def write(self, frame: Frame, *, resumed: bool = False) -> None:
        """Add a frame. One of a `resumed` session is left out if the file has its second."""
        if self._file is None or (resumed and frame.second <= self._latest.get(frame.meeting, -1)):
            return
        self._latest[frame.meeting] = frame.second
        try:
            self._file.write(msgspec.json.encode(frame) + b"\n")
            self._file.flush()
        except OSError as error:
            file, self._file = self._file, None
            with suppress(OSError):  # closing tries the failed write again
                file.close()
            if self._on_error is None:
                raise
            self._on_error(error)

    def fill_in(self, frame: Frame) -> None:
        """Add a frame from before a restart, if the file holds its meeting but lost its second."""
        if frame.meeting in self._latest:
            self.write(frame, resumed=True)

    def continue_after(self, path: Path) -> None:
        """Note which seconds the file holds, and cut off a last line that was torn."""
        decode, length = msgspec.json.Decoder(_Place).decode, 0
        with path.open("r+b") as file:
            for line in file:
                if line.endswith(b"\n"):
                    length += len(line)
                    with suppress(msgspec.DecodeError):
                        place = decode(line)
                        self._latest[place.meeting] = place.second
            file.truncate(length)


@contextmanager
def scores_file(
    path: Path | None, inputs: Iterable[Path] = (), *, live: bool = False
) -> Iterator[ScoresFile | None]:
    """Open a file of scores for one writer.

    Live scores cannot be made again, so they are added to the file, and a full disk does not stop
    the meeting. Other scores replace an earlier file, but only once they are complete.
    """
    if path is None:
        yield None
        return

    def carry_on(error: OSError) -> None:
        log.error(f"{path}: no more scores are written ({error.strerror}); scoring goes on")

    check_output(path, inputs, ours=SCORES_START)
    with ExitStack() as replacing, ExitStack() as files:
        file: BinaryIO = files.enter_context(path.open("ab"))
        if not _is_stream(path) and not lock(file):
            raise UserError(f"{path}: another command is writing scores here; choose another name")
        earlier = path.is_file() and path.stat().st_size > 0
        if earlier and not live:
            file = files.enter_context(replacing.enter_context(whole_file(path)).open("wb"))
        scores = ScoresFile(file, carry_on if live else None)
        if earlier and live:
            scores.continue_after(path)
        yield scores


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(1024)


def _is_stream(path: Path) -> bool:
    """Tell whether a path is a pipe or a device, which holds nothing and must not be replaced."""
    return path.exists() and not path.is_file()


def _irreplaceable(path: Path, inputs: Iterable[Path]) -> str | None:
    if any(other.exists() and path.samefile(other) for other in inputs):
        return "this is one of the inputs"
    return "this is a recording" if _start(path).startswith(RECORDING_START) else None


def _update_list(listing: Path, names: list[str], inputs: Sequence[Path], *, sweep: bool) -> None:
    """List a command's files with their hashes. `sweep` removes those of its earlier runs."""
    folder, hashes = listing.parent, {}
    with suppress(FileNotFoundError, msgspec.DecodeError):
        hashes = msgspec.json.decode(listing.read_bytes(), type=dict[str, str])
    earlier = [f for f in sorted(folder.iterdir()) if f.name in hashes and f.name not in names]
    ours = [file for file in earlier if file.is_file() and _hash(file) == hashes[file.name]]
    if stale := [file for file in ours if sweep and not _irreplaceable(file, inputs)]:
        for file in stale:
            file.unlink()
        log.info(f"Removed from {folder}, as out of date: {', '.join(f.name for f in stale)}")
    hashes = {file.name: hashes[file.name] for file in ours if file not in stale}
    write_whole(listing, msgspec.json.encode(hashes | {n: _hash(folder / n) for n in names}))


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
