"""Who spoke when, from RTTM or a speaker-named VTT such as Zoom's."""

import html
import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from analyzer.feed import Link, Wrapped
from analyzer.meeting import Participant
from analyzer.meeting_file import ids_by_key
from analyzer.second import Floats
from analyzer.sheets import key, number, read_lines, time_s
from bridge.errors import UserError
from bridge.messages import Event

log = logging.getLogger(__name__)

MAX_TIME_S = 24 * 3600


class Turn(NamedTuple):
    speaker: str
    start_s: float
    end_s: float


def read_turns(path: Path) -> list[Turn]:
    turns = _read_vtt(path) if path.suffix.lower() == ".vtt" else _read_rttm(path)
    for turn in turns:
        if not 0 <= turn.start_s <= turn.end_s <= MAX_TIME_S:
            raise UserError(
                f'{path}: a turn of "{turn.speaker}" runs from {turn.start_s:g} to '
                f"{turn.end_s:g} s; times must rise, and lie within 24 hours"
            )
    return turns


def _read_rttm(path: Path) -> list[Turn]:
    turns, recordings, other_lines = [], set(), 0
    for line, text in enumerate(read_lines(path), start=1):
        fields, place = text.split(), f"{path}: line {line}"
        if not fields or fields[0].upper() != "SPEAKER":
            other_lines += bool(fields) and not text.startswith(";;")
            continue
        if len(fields) < 8:
            raise UserError(f"{place}: an RTTM line has at least 8 fields, not {len(fields)}")
        start = number(fields[3], place)
        turns.append(Turn(fields[7], start, start + number(fields[4], place)))
        recordings.add(fields[1])
    if other_lines and not turns:
        raise UserError(f"{path}: no SPEAKER lines; turns must be RTTM, or VTT named .vtt")
    if len(recordings) > 1:
        raise UserError(f"{path}: holds turns of {len(recordings)} recordings; keep those of one")
    return turns


def _read_vtt(path: Path) -> list[Turn]:
    import webvtt
    from webvtt.errors import MalformedCaptionError, MalformedFileError

    try:
        captions = webvtt.from_string("".join(read_lines(path))).captions
    except (MalformedCaptionError, MalformedFileError) as error:
        raise UserError(f"{path}: not a WebVTT file ({error})") from None
    turns = []
    for caption in captions:
        before, colon, _ = caption.text.partition(": ")
        if speaker := caption.voice or (colon and before):
            start, end = (time_s(time, str(path)) for time in (caption.start, caption.end))
            turns.append(Turn(html.unescape(speaker).strip(), start, end))
    if not turns:
        raise UserError(f'{path}: no caption names its speaker, as in "Name: words"')
    return turns


def speech_by_second(path: Path, people: Sequence[Participant]) -> dict[str, Floats]:
    """Return each person's share of each second spent speaking. Speakers match ids or names."""
    turns = read_turns(path)
    ids = ids_by_key(people)
    spoken: dict[str, list[Turn]] = {person.id: [] for person in people}
    strangers = set()
    for turn in turns:
        if id_ := ids.get(key(turn.speaker)):
            spoken[id_].append(turn)
        else:
            strangers.add(turn.speaker)
    if strangers:
        unknown = ", ".join(sorted(strangers))
        if silent := [id_ for id_, own in spoken.items() if not own]:
            raise UserError(
                f"{path}: no participant is called {unknown}, and {', '.join(silent)} never "
                "speak; each speaker must match a participant's id or name"
            )
        log.warning(f"{path}: leaving out speakers who are not participants: {unknown}")
    return {id_: _shares(own) for id_, own in spoken.items()}


def _shares(turns: list[Turn]) -> Floats:
    """Return the share of each second that the turns cover, counting an overlap once."""
    shares = np.zeros(math.ceil(max((turn.end_s for turn in turns), default=0)))
    covered = 0.0
    for _, start, end in sorted(turns, key=lambda turn: turn.start_s):
        if end > (start := max(start, covered)):
            seconds = np.arange(int(start), math.ceil(end))
            shares[seconds] += np.minimum(end, seconds + 1) - np.maximum(start, seconds)
            covered = end
    return np.round(shares, 4)


@dataclass
class WithTurns(Wrapped):
    """A feed whose events say who speaks."""

    speech: dict[str, Floats]

    def events(self, link: Link) -> Iterator[list[Event]]:
        for events in self.feed.events(link):
            for event in events:
                shares = self.speech[event.participant]
                event.speaking = float(shares[event.second]) if event.second < len(shares) else 0.0
            yield events


@dataclass
class Unobserved:
    """A feed for people with no camera or microphone, so that their turns have events to ride."""

    participants: list[str]
    seconds: int
    decodes: bool = False

    def events(self, link: Link) -> Iterator[list[Event]]:
        for second in range(self.seconds):
            yield [Event(participant=id_, second=second) for id_ in self.participants]
