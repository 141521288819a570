"""Our recording format: a header line, then each of the engine's inputs as a line of JSON."""

import gzip
import logging
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import IO, Annotated

import msgspec
from msgspec.structs import replace

from analyzer.engine.assembler import reseated
from analyzer.engine.core import Close, Input
from analyzer.sources.feed import Link
from bridge.errors import UserError
from bridge.limits import MAX_MESSAGE_BYTES
from bridge.messages import Event, Mark, Roster
from bridge.messages.base import about

log = logging.getLogger(__name__)

FORMAT = 2  # 1 is the same, without play, undo and late marks
SUFFIXES = (".jsonl", ".jsonl.gz")
MAX_RECORD_BYTES = 4 * MAX_MESSAGE_BYTES  # a message grows a little when it is written again

_encoder = msgspec.json.Encoder()
_decoder: msgspec.json.Decoder[Input] = msgspec.json.Decoder(Input)


class Header(msgspec.Struct, tag="recording"):
    format: Annotated[int, about("Version of the recording format.")]
    software: Annotated[str, about("The release that wrote it.")] = ""


def write_recording(file: IO[bytes] | gzip.GzipFile, inputs: Iterable[Input]) -> None:
    """Write the inputs, after a header if the file is still empty."""
    if not file.tell():
        file.write(_encoder.encode_lines([Header(FORMAT, version("meeting-analyzer"))]))
    file.writelines(_encoder.encode_lines([item]) for item in inputs)


def read_inputs(path: Path, *, quiet: bool = False) -> Iterator[Input]:
    """Yield a recording's inputs in order, passing over records that are torn or damaged."""
    damaged = 0
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
        lines = iter(lambda: file.readline(MAX_RECORD_BYTES), b"")
        try:
            found = msgspec.json.decode(next(lines, b""), type=Header).format
        except msgspec.DecodeError, ValueError, RecursionError, EOFError, zlib.error:
            raise UserError(
                f"{path}: not a recording (a file of scores cannot be replayed)"
            ) from None
        if found > FORMAT:
            raise UserError(f"{path}: recording format {found} needs a newer meeting-analyzer")
        try:
            for line in filter(bytes.strip, lines):
                try:
                    yield _decoder.decode(line)
                except msgspec.DecodeError, ValueError, RecursionError:
                    damaged += 1
        except EOFError, zlib.error:
            damaged += 1
    if damaged and not quiet:
        log.warning(f"{path}: passed over {damaged} torn or damaged record(s); the rest is read")


@dataclass
class Recording:
    """A recording as a feed. An event that came late when it was recorded comes late again."""

    path: Path
    roster: Roster  # with everyone who was ever seated
    marks: list[Mark]  # as they arrived
    seatings: list[Roster]  # each with its `since`; none if the seats never changed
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
            replace(first[id_], session="")
            if id_ in first
            else Event(participant=id_, second=second)
            for id_ in self.participants
        ]


def read_recording(path: Path) -> Recording:
    rosters: list[Roster] = []
    marks = []
    late: defaultdict[int, list[Event]] = defaultdict(list)
    done = seconds = 0
    for item in read_inputs(path):
        if isinstance(item, Roster):
            rosters.append(replace(item, since=done if item.since is None else item.since))
        elif isinstance(item, Mark):
            second = done if item.second is None else item.second
            marks.append(replace(item, second=second, late_until=item.late_until or done or None))
        elif isinstance(item, Close):
            done = max(done, item.second + 1)
        elif item.second < done:
            late[item.second].append(replace(item, late_until=done))
        else:
            seconds = max(seconds, item.second + 1)
    seats = {seat.id: seat for roster in rosters for seat in roster.participants}
    if not seats:
        raise UserError(f"{path}: the recording seats nobody, so nothing can be replayed")
    last = rosters[-1]
    everyone = [seats[id_] for id_ in dict.fromkeys([*last.ids, *seats])]
    whole = replace(last, participants=everyone, since=None)
    changed = any(reseated(whole, roster) != whole for roster in rosters)
    return Recording(path, whole, marks, rosters * changed, dict(late), max(seconds, done))


def header() -> bytes:
    return record(Header(FORMAT, version("meeting-analyzer")))


def record(item: Header | Input) -> bytes:
    return _encoder.encode_lines([item])
