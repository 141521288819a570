"""Reads a data set's recordings into the cache, in parallel."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock
from joblib import Parallel, delayed

from analyzer.analysis.dataset.cache import Cached, Index, cached_for, code_version, digest, stamp
from analyzer.analysis.dataset.folder import Entry
from analyzer.analysis.reading import read_timeline
from analyzer.common.paths import MODELS
from analyzer.common.progress import track
from analyzer.evidence.load import load_model
from analyzer.sources.feed import Link
from analyzer.sources.opening import Source, open_source
from bridge.errors import UserError
from bridge.messages import Channel, Event

# Changing one of these settings leaves the events as they are.
AFTER_EVENTS: dict[str, object] = {
    "marks": None,
    "game": None,
    "deceivers": None,
    "window_s": 1,
    "speaker_cue": True,
    "channels": [],
}

Overrides = Mapping[str, object]  # of a meeting file's settings


@dataclass
class CachedFeed:
    cached: Cached
    participants: list[str]
    seconds: int | None = None
    decodes: bool = False

    def events(self, link: Link) -> Iterator[list[Event]]:
        return self.cached.events()


@dataclass
class Extraction:
    """What is wanted of one recording."""

    entry: Entry
    channels: Collection[Channel]
    model: Path | None
    settings: Overrides

    @property
    def cached(self) -> Cached:
        return cached_for(self.entry.paths)

    def fresh(self) -> bool:
        index = self.cached.index()
        return (
            index is not None
            and index.timeline_key == self._timeline_key()
            and self._model_key() in (None, index.model_key)
            and index.files == stamp(Path(file) for file, _, _ in index.files)
            and set(self.channels) <= set(index.channels)
        )

    def attempt(self) -> Cached | str:
        try:
            self.cached.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.cached.folder / "lock"):
                self._run(self.entry, self.cached)
        except (UserError, OSError) as error:
            return f"{self.entry.name}: {error}"
        return self.cached

    def _run(self, entry: Entry, cached: Cached) -> None:
        given: dict[str, Any] = {**self.settings, **({"layout": "call"} if entry.speaker else {})}
        source = open_source(
            entry.paths, turns=entry.turns, marks=entry.marks, find_people=False, **given
        )
        files, events_key = stamp(source.files), _events_key(source)
        model = load_model(self.model) if self.model else None
        wanted = sorted({*self.channels, *source.roster.channels})
        old = cached.index()
        cached.index_file.unlink(missing_ok=True)
        if old and old.events_key == events_key and set(wanted) <= set(old.channels):
            wanted = old.channels
            timeline = read_timeline(
                replace(source, feeds=[CachedFeed(cached, source.roster.ids)]), model
            )
        else:
            source.roster.channels = wanted
            timeline = read_timeline(source, model, keep=partial(cached.keep, source.roster))
        if not timeline.games:
            raise UserError("its marks leave no second to score")
        meeting = msgspec.to_builtins(source.meeting)
        del meeting["participants"]
        index = Index(
            roster=source.roster,
            channels=wanted,
            settings=meeting,
            files=files,
            events_key=events_key,
            timeline_key=self._timeline_key(),
            model_key=self._model_key(),
        )
        cached.save(timeline, index)

    def _timeline_key(self) -> str:
        code = code_version("sources", "perception", "engine")
        return digest(code, str(self.entry.turns), str(self.entry.marks), dict(self.settings))

    def _model_key(self) -> str | None:
        if self.model is None:
            return None
        return digest(code_version("evidence"), stamp([self.model, *sorted(MODELS.iterdir())]))


def extract(
    entries: list[Entry],
    channels: Collection[Channel],
    model: Path | None,
    settings: Overrides,
    jobs: int,
) -> dict[Entry, Cached | str]:
    """Return each recording's cache, or the line that says why it has none."""
    settings = {name: value for name, value in settings.items() if value is not None}
    every = [Extraction(entry, channels, model, settings) for entry in entries]
    results: dict[Entry, Cached | str] = {one.entry: one.cached for one in every}
    if stale := [one for one in every if not one.fresh()]:
        run = Parallel(n_jobs=jobs if len(stale) > 1 else 1, return_as="generator")
        done = track(run(delayed(one.attempt)() for one in stale), "Recordings read", len(stale))
        results |= zip((one.entry for one in stale), done, strict=True)
    return results


def _events_key(source: Source) -> str:
    decodes = any(feed.decodes for feed in source.feeds)
    code = (
        code_version("sources/media", "perception") if decodes else code_version("sources/formats")
    )
    read = [f for f in source.files if f.suffix != ".toml" and str(f) != source.meeting.marks]
    settings = msgspec.structs.replace(source.meeting, **AFTER_EVENTS)
    return digest(code, settings, stamp(read), source.seconds)  # marks alone can set the length
