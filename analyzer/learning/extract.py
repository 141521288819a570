"""Runs a data set's recordings through the engine, in parallel, into the cache."""

import gzip
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path

import msgspec
import numpy as np
from filelock import FileLock
from joblib import Parallel, delayed

from analyzer.engine.core import Close
from analyzer.learning.cache import Cached, Index, cached_for, code_version, digest, stamp
from analyzer.learning.dataset import Entry
from analyzer.progress import track
from analyzer.replay import offline, recording
from analyzer.replay.sources import Source, open_source
from analyzer.second import Second
from bridge.errors import UserError
from bridge.messages import Channel, Event

ARRAYS = ("looks", "speaking", "present", "calibration", "suspects", "scored", "begins", "game")
# Changing one of these settings leaves the events as they are.
AFTER_EVENTS: dict[str, object] = {
    "marks": None,
    "deceivers": None,
    "window_s": 1,
    "speaker_cue": True,
    "channels": [],
}

Settings = Mapping[str, object]


def extract(
    entries: list[Entry], *, channels: Collection[Channel], settings: Settings, jobs: int
) -> dict[Entry, Cached | str]:
    """Return each recording's cache, or the line that says why it has none."""
    settings = {name: value for name, value in settings.items() if value is not None}
    results: dict[Entry, Cached | str] = {entry: cached_for(entry.paths) for entry in entries}
    stale = [e for e in entries if not _fresh(cached_for(e.paths), e, channels, settings)]
    if stale:
        run = Parallel(n_jobs=jobs if len(stale) > 1 else 1, return_as="generator")
        tasks = (delayed(_attempt)(e, cached_for(e.paths), channels, settings) for e in stale)
        for entry, result in zip(
            stale, track(run(tasks), "Recordings read", len(stale)), strict=True
        ):
            results[entry] = result
    return results


def cached_events(cached: Cached) -> Iterator[list[Event]]:
    """Yield the events of second 0, 1, 2 and so on."""
    batch: list[Event] = []
    for item in recording.read_inputs(cached.events_file):
        if isinstance(item, Event):
            batch.append(item)
        elif isinstance(item, Close):
            yield batch
            batch = []


def _seconds_key(entry: Entry, settings: Settings) -> str:
    code = code_version("capture", "perception", "replay", "attention", "engine")
    return digest(code, str(entry.turns), str(entry.marks), dict(settings))


def _fresh(cached: Cached, entry: Entry, channels: Collection[Channel], settings: Settings) -> bool:
    index = cached.index()
    return (
        index is not None
        and index.seconds_key == _seconds_key(entry, settings)
        and index.files == stamp(Path(file) for file, _, _ in index.files)
        and set(channels) <= set(index.channels)
        and cached.events_file.exists()
        and cached.seconds_file.exists()
    )


def _attempt(
    entry: Entry, cached: Cached, channels: Collection[Channel], settings: Settings
) -> Cached | str:
    try:
        cached.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(cached.folder / "lock"):
            _extract(entry, cached, channels, settings)
    except (UserError, OSError) as error:
        return f"{entry.name}: {error}"
    return cached


def _extract(
    entry: Entry, cached: Cached, channels: Collection[Channel], settings: Settings
) -> None:
    given = {**settings, "layout": "call"} if entry.speaker else settings
    source = open_source(entry.paths, turns=entry.turns, marks=entry.marks, **given)
    files, events_key = stamp(source.files), _events_key(source)
    wanted = sorted({*channels, *source.roster.channels})
    old = cached.index()
    cached.index_file.unlink(missing_ok=True)
    if (
        old
        and old.events_key == events_key
        and set(wanted) <= set(old.channels)
        and cached.events_file.exists()
    ):
        wanted = old.channels
        _save(offline.seconds(source, cached_events(cached)), cached)
    else:
        with closing(offline.events(source, wanted)) as events:
            _save(offline.seconds(source, _recorded(events, source, cached)), cached)
    meeting = msgspec.to_builtins(source.meeting)
    del meeting["participants"]
    index = Index(
        roster=source.roster,
        marks=source.marks,
        channels=wanted,
        settings=meeting,
        files=files,
        events_key=events_key,
        seconds_key=_seconds_key(entry, settings),
    )
    cached.index_file.write_bytes(msgspec.json.encode(index))


def _events_key(source: Source) -> str:
    decodes = any(feed.decodes for feed in source.feeds)
    code = code_version("capture", "perception") if decodes else code_version("replay")
    read = [f for f in source.files if f.suffix != ".toml" and str(f) != source.meeting.marks]
    return digest(code, msgspec.structs.replace(source.meeting, **AFTER_EVENTS), stamp(read))


def _recorded(
    batches: Iterable[list[Event]], source: Source, cached: Cached
) -> Iterator[list[Event]]:
    with gzip.open(cached.events_file, "wb", compresslevel=1) as file:
        file.write(recording.header() + recording.record(source.roster))
        for index, batch in enumerate(batches):
            yield batch
            file.write(b"".join(map(recording.record, batch)) + recording.record(Close(index)))


def _save(seconds: Iterable[Second], cached: Cached) -> None:
    rows = [(*(getattr(second, name) for name in ARRAYS), second.round or "") for second in seconds]
    if not rows:
        raise UserError("it holds not one second")
    columns = zip((*ARRAYS, "round"), zip(*rows, strict=True), strict=True)
    arrays = {name: np.array(column) for name, column in columns}
    np.savez_compressed(cached.seconds_file, **arrays)  # type: ignore[arg-type]
