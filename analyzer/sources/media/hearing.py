"""Hands a source's sound to perception: second by second, or a whole file at once."""

import itertools
import threading
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from analyzer.common.arrays import Floats
from analyzer.engine.attention.voices_whole import others_speak, speaking_of
from analyzer.perception.voice import SILENCE_DB, Samples, VoiceMeter, levels_db
from analyzer.perception.voice_splitter import VoiceSplitter, split_whole
from analyzer.perception.voice_windows import WindowReader
from analyzer.setup.meeting import Media, Meeting
from analyzer.sources.media.files import SOUND_AHEAD_S, sound_seconds
from analyzer.sources.media.sound import SoundTrack
from analyzer.sources.media.source import MediaSource
from bridge.messages import Event, Face, Voice
from bridge.messages.event import Voices

__all__ = ["Heard", "Hearing", "listen", "others_speak", "who_spoke"]


class Ear:
    """One channel. If it is `split` into voices, a file's is read a window ahead."""

    def __init__(self, channel: int | None, *, split: bool, live: bool) -> None:
        self._track = SoundTrack(channel)
        self._ahead_s = SOUND_AHEAD_S if split and not live else 0
        self._meter, self._splitter = VoiceMeter(), VoiceSplitter()
        self._windows = WindowReader(live=live) if split else None
        self._voices: dict[int, Voice | None] = {}
        self._first: int | None = None

    def hear(self, time_s: float, samples: Samples) -> None:
        self._track.add(time_s, samples)

    def voice(self, second: int, *, with_mfcc: bool) -> Voice | None:
        """Describe the next second."""
        self._first = second if self._first is None else self._first
        for coming in range(second + len(self._voices), second + self._ahead_s + 1):
            late, samples = self._track.take(coming - 1), self._track.take(coming)
            measured = (
                None if samples is None else self._meter.measure(samples, with_mfcc=with_mfcc)
            )
            self._voices[coming] = measured
            if self._windows and (window := self._windows.add(samples, late)):
                self._splitter.add(window)
        voice = self._voices.pop(second)
        if voice and self._windows:
            voice.voices = self._splitter.take(second - self._first)
        return voice


class Hearing:
    """Every channel of one source. `hear` and `fill` may come from different threads."""

    def __init__(self, meeting: Meeting, source: MediaSource) -> None:
        self._heard = source.heard
        split = {source.heard[id_] for id_ in _to_split(meeting) if id_ in source.heard}
        self._ears = {
            channel: Ear(channel, split=channel in split, live=source.live)
            for channel in set(source.heard.values())
        }
        self._lock = threading.Lock()  # for all channels, so that their seconds hold the same sound

    def hear(self, time_s: float, samples: Samples) -> None:
        with self._lock:
            for ear in self._ears.values():
                ear.hear(time_s, samples)

    def fill(self, second: int, events: dict[str, Event], *, with_mfcc: bool) -> None:
        with self._lock:
            voices = {at: ear.voice(second, with_mfcc=with_mfcc) for at, ear in self._ears.items()}
        for person, channel in self._heard.items():
            events[person].voice = voices[channel]


def _to_split(meeting: Meeting) -> list[str]:
    """Return who shares a sound that must be split into voices, for their lips to claim."""
    sharing = [person for person in meeting.participants if meeting.shares_sound(person)]
    seen = meeting.video or any(person.video or person.openface for person in sharing)
    return [p.id for p in sharing] if len(sharing) > 1 and seen and not meeting.turns else []


class Heard(NamedTuple):
    """A whole file's sound, second by second."""

    voices: list[Voices]
    level_db: Floats  # [second, VOICE_SLOTS]; NaN where the file has no sound


def listen(source: str | MediaSource, limit_s: int | None = None) -> Heard | None:
    """Split a file's sound into voices. Return None if it has none, or only a mute track."""
    source = MediaSource(source, Media()) if isinstance(source, str) else source
    reader, windows, levels = WindowReader(live=False), [], []
    for samples in itertools.islice(sound_seconds(source), limit_s):
        windows.append(reader.add(samples))
        levels.append(levels_db(samples))
    if not (np.array(levels) > SILENCE_DB).any():
        return None
    found = [window for window in (*windows, reader.finish()) if window]
    return Heard(list(split_whole(found)), np.array(levels))


def who_spoke(heard: Heard, faces: Iterable[Sequence[Face | None]], n: int) -> Floats:
    """Return [second, n + unseen] shares of speech. Each voice with no face adds a column."""
    return speaking_of(heard.voices, heard.level_db, faces, n)
