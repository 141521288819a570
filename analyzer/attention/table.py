"""The whole table's attention, second by second."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from analyzer.attention.looks import LookReader
from analyzer.attention.ready import ready_looks, ready_speaking
from analyzer.attention.speech import SpeechReader
from analyzer.second import Floats
from bridge.messages import AWAY, SCREEN, Event, Roster


class Reading(NamedTuple):
    looks: Floats  # [n, n + 2]
    speaking: Floats  # [n]
    calibration: Floats  # [n]


class TableAttention:
    """Looks and speech that arrive ready are taken as they are; the rest is estimated."""

    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._columns = {target: i for i, target in enumerate([*roster.ids, SCREEN, AWAY])}
        self._speech = SpeechReader(roster)
        self._calibration = np.full(len(roster.participants), np.nan)

    def read(self, events: Sequence[Event | None], prompt: str | None = None) -> Reading:
        """Read the next second and learn from it. `prompt` is a target all were asked to watch."""
        return self._read(events, prompt, learn=True)

    def reread(self, events: Sequence[Event | None]) -> Reading:
        """Read an earlier second that a late event has completed, and learn nothing."""
        return self._read(events, None, learn=False)

    def rewind(self) -> None:
        """Start the same meeting again with what was learnt, for a second pass."""
        self._speech.rewind()
        if not np.isnan(self._calibration).all():
            self._looks.rewind()

    @cached_property
    def _looks(self) -> LookReader:
        """Made on first use, so a meeting with no faces does not pay for it."""
        return LookReader(self._roster)

    def _read(self, events: Sequence[Event | None], prompt: str | None, *, learn: bool) -> Reading:
        looks, speaking = ready_looks(events, self._columns), ready_speaking(events)
        if any(e and e.speaking is None and (e.voice or e.face) for e in events):
            heard = self._speech.read(events, learn=learn)
            speaking = np.where(np.isnan(speaking), heard, speaking)
        faces = [
            e.face if e and e.looks_at is None and e.face and e.face.yaw_deg else None
            for e in events
        ]
        if self._roster.layout != "call" and any(faces):
            shown = np.array([face is not None for face in faces])
            if learn:
                target = None if prompt == AWAY else self._columns.get(prompt or "")
                seen = self._looks.read(faces, speaking, target)
                self._calibration = np.where(shown, self._looks.calibration(), self._calibration)
            else:
                seen = self._looks.reread(faces, speaking)
            looks[shown] = seen[shown]
        return Reading(looks, speaking, self._calibration.copy())
