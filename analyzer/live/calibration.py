"""Keeps a guided calibration on disk, so that a restart of `run` does not lose it."""

import hashlib
import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from analyzer.common.outputs import whole_file
from analyzer.common.paths import cache_dir
from analyzer.engine.attention.table import Reading, TableAttention
from analyzer.sources.opening import Source
from bridge.messages import Event, Roster
from bridge.messages.calibration import Calibration

KEPT_S = 12 * 3600  # by another day, the cameras have been set up anew
SAVE_EVERY_S = 60
MIN_SETTLED = 0.5

log = logging.getLogger(__name__)


class StoredCalibration(Struct):
    roster: Roster  # its seats hold the calibrations
    setups: dict[str, str]  # by id: a digest of the person's name, camera and place


class KeptAttention(TableAttention):
    """Saves what it learns once the host has calibrated, and starts from what was saved.

    That goes into `source.roster`, which is recorded, so the recording replays exactly.
    """

    def __init__(self, source: Source) -> None:
        key = source.files[0].resolve() if source.files else source.roster.meeting
        self._path = _folder() / f"{_digest(str(key))}.json"
        self._setups = _setups(source)
        kept: dict[str, Calibration] = {}
        if stored := dict(_stored()).get(self._path):
            same = dict(stored.setups.items() & self._setups.items())
            seats = stored.roster.participants
            kept = {s.id: s.calibration for s in seats if s.calibration and s.id in same}
        if kept:
            log.info(f"Gaze calibration is kept from the last run for {', '.join(kept)}.")
            seats = [replace(s, calibration=kept.get(s.id)) for s in source.roster.participants]
            source.roster = replace(source.roster, participants=seats)
        super().__init__(source.roster)
        self._kept, self._wait_s = kept, SAVE_EVERY_S
        self._seats = source.roster

    def read(self, events: Sequence[Event | None], prompt: str | None = None) -> Reading:
        judged = self.verdicts
        reading = super().read(events, prompt)
        self._wait_s -= 1
        calibrated = self.verdicts and not judged
        if calibrated or (self._kept and self._wait_s <= 0):
            learnt = self.calibrations()
            for id_, settled in zip(self.roster.ids, reading.calibration, strict=True):
                if settled >= MIN_SETTLED and id_ in self._setups:
                    self._kept[id_] = learnt[id_]
            self._save()
        return reading

    def _save(self) -> None:
        self._wait_s = SAVE_EVERY_S
        if not self._kept:
            return
        seats = [replace(s, calibration=self._kept.get(s.id)) for s in self._seats.participants]
        stored = StoredCalibration(replace(self._seats, participants=seats), self._setups)
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with whole_file(self._path) as new:
                new.touch(mode=0o600)
                new.write_bytes(msgspec.json.encode(stored))
        except OSError as error:
            self._kept = {}
            log.warning(f"{self._path}: {error.strerror}; a restart will lose the gaze calibration")


def stored_calibrations() -> Iterator[tuple[Path, Roster]]:
    """Yield each file of kept calibrations, with the people whom it describes."""
    return ((path, stored.roster) for path, stored in _stored())


def _stored() -> Iterator[tuple[Path, StoredCalibration]]:
    """Yield the files that still hold, and delete those that are old or damaged."""
    for path in sorted(_folder().glob("*.json")):
        with suppress(OSError):
            with suppress(msgspec.DecodeError):
                if time.time() - path.stat().st_mtime < KEPT_S:
                    yield path, msgspec.json.decode(path.read_bytes(), type=StoredCalibration)
                    continue
            path.unlink()


def _setups(source: Source) -> dict[str, str]:
    meeting = source.meeting
    shared = meeting.layout, meeting.video, meeting.mirrored, meeting.tracker
    return {
        p.id: _digest(repr((shared, p.name, p.video, p.mirrored, p.position, p.camera_position)))
        for p in meeting.participants
    }


def _folder() -> Path:
    return cache_dir() / "calibrations"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
