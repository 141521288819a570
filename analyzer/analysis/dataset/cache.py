"""What was extracted from each recording, kept so that a video is decoded once.

A recording's folder holds `events.jsonl.gz` in our recording format, `timeline.msgpack.gz` with
what the engine made of them, and `index.json`, which is written last and says what they depend on.
"""

import gzip
import hashlib
import io
import os
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import BinaryIO, cast

import msgspec
import numpy as np

from analyzer.common.paths import cache_dir
from analyzer.engine.core import Close
from analyzer.engine.timeline import Timeline
from analyzer.sources.formats import recording
from bridge.messages import Channel, Event, Roster

Stamp = list[tuple[str, int, int]]  # each file's path, size and time of change


class Index(msgspec.Struct, kw_only=True):
    roster: Roster
    channels: list[Channel]
    settings: dict[str, object]  # the meeting's, without its participants
    files: Stamp
    events_key: str
    timeline_key: str
    model_key: str | None  # None if the timeline is not scored


@dataclass(frozen=True)
class Cached:
    folder: Path

    @property
    def events_file(self) -> Path:
        return self.folder / "events.jsonl.gz"

    @property
    def timeline_file(self) -> Path:
        return self.folder / "timeline.msgpack.gz"

    @property
    def index_file(self) -> Path:
        return self.folder / "index.json"

    def index(self) -> Index | None:
        """Return None if the extraction was interrupted, or is from another release."""
        if not (self.events_file.exists() and self.timeline_file.exists()):
            return None
        try:
            return msgspec.json.decode(self.index_file.read_bytes(), type=Index)
        except FileNotFoundError, msgspec.DecodeError:
            return None

    def keep(self, roster: Roster, batches: Iterable[list[Event]]) -> Iterator[list[Event]]:
        """Pass on the events of second 0, 1, 2 and so on, and store them."""
        with gzip.open(self.events_file, "wb", compresslevel=1) as zipped:
            file = cast(BinaryIO, zipped)
            recording.write_recording(file, [roster])
            for index, batch in enumerate(batches):
                yield batch
                recording.write_recording(file, [*batch, Close(index)])

    def events(self) -> Iterator[list[Event]]:
        batch: list[Event] = []
        for item in recording.read_inputs(self.events_file):
            if isinstance(item, Event):
                batch.append(item)
            elif isinstance(item, Close):
                yield batch
                batch = []

    def save(self, timeline: Timeline, index: Index) -> None:
        packed = msgspec.msgpack.encode(timeline, enc_hook=_array_bytes)
        self.timeline_file.write_bytes(gzip.compress(packed, compresslevel=1))
        self.index_file.write_bytes(msgspec.json.encode(index))

    def timeline(self) -> Timeline:
        packed = gzip.decompress(self.timeline_file.read_bytes())
        return msgspec.msgpack.decode(
            packed, type=Timeline, dec_hook=lambda _, array: np.load(io.BytesIO(array))
        )

    def delete(self) -> None:
        shutil.rmtree(self.folder)


def _array_bytes(array: np.ndarray) -> bytes:
    np.save(buffer := io.BytesIO(), array, allow_pickle=False)
    return buffer.getvalue()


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
    root = Path(__file__).parents[2]
    files = sorted(file for package in packages for file in (root / package).rglob("*.py"))
    return digest(version("meeting-analyzer"), [file.read_bytes() for file in files])
