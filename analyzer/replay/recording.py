"""Our recording format: a header line, then each of the engine's inputs as a line of JSON."""

import gzip
import logging
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import msgspec

from analyzer.engine.core import Close, Input
from analyzer.feed import Link
from bridge.errors import UserError
from bridge.limits import MAX_MESSAGE_BYTES
from bridge.messages import Event, Mark, Roster
from bridge.messages.base import about

log = logging.getLogger(__name__)

FORMAT = 1
SUFFIXES = (".jsonl", ".jsonl.gz")
MAX_RECORD_BYTES = 4 * MAX_MESSAGE_BYTES  # a message grows a little when it is written again

_decoder: msgspec.json.Decoder[Input] = msgspec.json.Decoder(Input)


class Header(msgspec.Struct, tag="recording"):
    format: Annotated[int, about("Version of the recording format.")]
    software: Annotated[str, about("The release that wrote it.")] = ""


def header() -> bytes:
    return record(Header(FORMAT, version("meeting-analyzer")))


def record(item: Header | Input) -> bytes:
    return msgspec.json.encode(item) + b"\n"


def read_inputs(path: Path, *, quiet: bool = False) -> Iterator[Input]:
    """Yield a recording's inputs in order, passing over records that are torn or damaged."""
    damaged = 0
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
        lines = iter(lambda: file.readline(MAX_RECORD_BYTES), b"")
        try:
            found = msgspec.json.decode(next(lines, b""), type=Header).format
        except (msgspec.DecodeError, ValueError, RecursionError, EOFError, zlib.error):
            raise UserError(
                f"{path}: not a recording (a file of scores cannot be replayed)"
            ) from None
        if found > FORMAT:
            raise UserError(f"{path}: recording format {found} needs a newer meeting-analyzer")
        try:
            for line in filter(bytes.strip, lines):
                try:
                    yield _decoder.decode(line)
                except (msgspec.DecodeError, ValueError, RecursionError):
                    damaged += 1
        except (EOFError, zlib.error):
            damaged += 1
    if damaged and not quiet:
        log.warning(f"{path}: passed over {damaged} torn or damaged record(s); the rest is read")


@dataclass
class Recording:
    """A recording as a feed. An event that came late when it was recorded comes late again."""

    path: Path
    roster: Roster  # with everyone who was ever seated
    marks: list[Mark]
    late: dict[int, list[Event]]
    seconds: int
    decodes: bool = False

    @property
    def participants(self) -> list[str]:
        return self.roster.ids

    def events(self, link: Link) -> Iterator[list[Event]]:
        pending: defaultdict[int, list[Event]] = defaultdict(list)
        done = 0
        for item in read_inputs(self.path, quiet=True):
            if isinstance(item, Event) and item.second >= done:
                pending[item.second].append(item)
            elif isinstance(item, Close):
                yield from (self._second(s, pending) for s in range(done, item.second + 1))
                done = max(done, item.second + 1)
        yield from (self._second(s, pending) for s in range(done, self.seconds))

    def _second(self, second: int, pending: dict[int, list[Event]]) -> list[Event]:
        arrived = [*pending.pop(second, ()), *self.late.get(second, ())]
        first = {event.participant: event for event in reversed(arrived)}
        return [
            msgspec.structs.replace(first[id_], session="")
            if id_ in first
            else Event(participant=id_, second=second)
            for id_ in self.participants
        ]


def read_recording(path: Path) -> Recording:
    roster: Roster | None = None
    marks = []
    late: defaultdict[int, list[Event]] = defaultdict(list)
    done = seconds = 0
    for item in read_inputs(path):
        if isinstance(item, Roster):
            left = [s for s in roster.participants if s.id not in item.ids] if roster else []
            roster = msgspec.structs.replace(item, participants=item.participants + left)
        elif isinstance(item, Mark):
            marks.append(msgspec.structs.replace(item, second=max(item.second or 0, done)))
        elif isinstance(item, Close):
            done = max(done, item.second + 1)
        elif item.second < done:
            late[item.second].append(msgspec.structs.replace(item, late_until=done))
        else:
            seconds = max(seconds, item.second + 1)
    if roster is None:
        raise UserError(f"{path}: the recording holds no roster, so nothing can be replayed")
    return Recording(path, roster, marks, dict(late), max(seconds, done))
