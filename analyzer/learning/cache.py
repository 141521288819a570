"""What was extracted from each recording, kept so that a video is decoded once.

A recording's folder holds `events.jsonl.gz` in our recording format, `seconds.npz` with what the
engine made of them, and `index.json`, which is written last and says what they depend on.
"""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

import msgspec

from analyzer.paths import cache_dir
from bridge.messages import Channel, Mark, Roster

Stamp = list[tuple[str, int, int]]  # each file's path, size and time of change


class Index(msgspec.Struct, kw_only=True):
    roster: Roster
    marks: list[Mark]
    channels: list[Channel]
    settings: dict[str, object]  # the meeting's, without its participants
    files: Stamp
    events_key: str
    seconds_key: str


@dataclass(frozen=True)
class Cached:
    folder: Path

    @property
    def events_file(self) -> Path:
        return self.folder / "events.jsonl.gz"

    @property
    def seconds_file(self) -> Path:
        return self.folder / "seconds.npz"

    @property
    def index_file(self) -> Path:
        return self.folder / "index.json"

    def index(self) -> Index | None:
        """Return None if the extraction was interrupted, or is from another release."""
        try:
            return msgspec.json.decode(self.index_file.read_bytes(), type=Index)
        except (FileNotFoundError, msgspec.DecodeError):
            return None

    def delete(self) -> None:
        shutil.rmtree(self.folder)


def cache_folder() -> Path:
    return Path(os.environ.get("MEETING_ANALYZER_CACHE") or cache_dir() / "datasets").absolute()


def cached_for(paths: Iterable[Path]) -> Cached:
    return Cached(cache_folder() / "recordings" / digest([str(path) for path in paths]))


def all_cached() -> Iterator[Cached]:
    """Yield every recording's cache, whole or not. Any may be deleted; it is made again."""
    return map(Cached, sorted(cache_folder().glob("recordings/*/")))


def stamp(files: Iterable[Path]) -> Stamp:
    stats = ((file, file.stat() if file.exists() else None) for file in files)
    return [(str(f), s.st_size, s.st_mtime_ns) if s else (str(f), -1, -1) for f, s in stats]


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="deterministic")).hexdigest()[:24]


@cache
def code_version(*packages: str) -> str:
    """Return a key that changes with the release and with any source file in these packages."""
    root = Path(__file__).parents[1]
    files = sorted(file for package in packages for file in (root / package).rglob("*.py"))
    return digest(version("meeting-analyzer"), [file.read_bytes() for file in files])
