"""Takes one person out of stored files: all of them or none."""

import gzip
import os
import re
import shutil
import tempfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import BinaryIO

import msgspec
from markupsafe import escape

from analyzer.learning.cache import Cached, all_cached, stamp
from analyzer.learning.dataset import VIDEOS, files_in
from analyzer.outputs import RECORDING_START, SCORES_START
from analyzer.replay import recording
from analyzer.replay.sources import stem
from analyzer.service.recorder import in_use
from analyzer.sheets import WORKBOOKS, from_text, key, read_sheet
from analyzer.study.removal import frame_without, inputs_without, mentions
from bridge.errors import UserError
from bridge.messages import Frame, Roster, Seat

LABELS = ("labels.csv", "labels.tsv")
UNSEARCHABLE = (*VIDEOS, *WORKBOOKS, ".parquet", ".wav", ".m4a", ".mp3", ".flac", ".png", ".jpg")


@dataclass
class Rewrite:
    path: Path
    what: str
    lines: Callable[[], Iterable[bytes]]


@dataclass
class Plan:
    """What `forget` will do. Making a plan changes nothing."""

    words: set[str]  # the person's ids and names
    rewrites: list[Rewrite] = field(default_factory=list)
    caches: list[Cached] = field(default_factory=list)
    others: list[Path] = field(default_factory=list)  # files that it cannot rewrite


@dataclass
class _Row:
    """A row of a labels sheet."""

    lines: range
    recording: str
    participant: str
    person: str


def plan_removal(who: str, paths: Sequence[Path]) -> Plan:
    """Find a person by id, by name, or by the column "person" of a labels.csv."""
    for path in paths:
        if not path.exists():
            raise UserError(f"{path}: no such file or folder")
    found = (file for path in paths for file in (files_in(path) if path.is_dir() else [path]))
    starts = {file: _start(file) for file in sorted({f.resolve() for f in found if f.is_file()})}
    recordings = {
        file: recording.read_recording(file).roster
        for file, start in starts.items()
        if start.startswith(RECORDING_START)
    }
    sheets = {file: _rows(file) for file in starts if file.name.lower() in LABELS}
    theirs = [row for rows in sheets.values() for row in rows if row.person == key(who)]
    games = _game_names(recordings)
    seats = {
        file: seat
        for file, roster in recordings.items()
        if (seat := _seat(who, [r for r in theirs if r.recording in games[file]], file, roster))
    }
    _refuse_namesakes(who, seats)
    plan = Plan({who, *(word for seat in seats.values() for word in (seat.id, seat.name) if word)})
    for file, seat in seats.items():
        what = f"recording, as {seat.id}" + (f" ({seat.name})" if seat.name else "")
        plan.rewrites.append(Rewrite(file, what, partial(_recording_lines, file, seat)))
    for file, start in starts.items():
        if start.startswith(SCORES_START):
            _plan_scores(plan, who, file, {f: (r, seats.get(f)) for f, r in recordings.items()})
        elif file in sheets:
            _plan_labels(plan, file, sheets[file], games, seats)
        elif file not in recordings:
            plan.others.append(file)
    plan.caches = [cached for cached in all_cached() if _holds(cached, who, theirs, seats)]
    return plan


def carry_out(plan: Plan) -> None:
    """Write every new file beside its original, and only then swap them in."""
    before = stamp(rewrite.path for rewrite in plan.rewrites)
    with ExitStack() as scratch:
        written = {}
        for rewrite in plan.rewrites:
            path = rewrite.path
            folder = scratch.enter_context(tempfile.TemporaryDirectory(prefix=".", dir=path.parent))
            written[path] = new = Path(folder) / path.name
            with new.open("wb") as raw:
                with ExitStack() as packing:
                    packed = path.suffix.lower() == ".gz"
                    file = packing.enter_context(gzip.GzipFile("", "wb", 6, raw)) if packed else raw
                    file.writelines(rewrite.lines())
                raw.flush()
                os.fsync(raw.fileno())
            shutil.copymode(path, new)
        for old, now in zip(before, stamp(written), strict=True):
            if old != now or in_use(Path(old[0])):
                raise UserError(f"{old[0]}: is still being written; end its meeting first")
        for cached in plan.caches:
            cached.delete()
        for path, new in written.items():
            new.replace(path)


def left_over(plan: Plan) -> tuple[list[Path], list[Path]]:
    """Return the files that still mention the person, and those that cannot be searched."""
    pattern = mentions(form for word in plan.words for form in (word, str(escape(word))))
    files = sorted({*plan.others, *(rewrite.path for rewrite in plan.rewrites)})
    opaque = [file for file in plan.others if file.suffix.lower() in UNSEARCHABLE]
    searched = set(plan.others) - set(opaque)
    named = [f for f in files if pattern.search(f.name) or (f in searched and _has(f, pattern))]
    return named, [file for file in opaque if file not in named]


def _open(path: Path) -> gzip.GzipFile | BinaryIO:
    return gzip.GzipFile(path) if path.suffix.lower() == ".gz" else path.open("rb")


def _lines(path: Path) -> Iterator[bytes]:
    with suppress(gzip.BadGzipFile, EOFError, zlib.error), _open(path) as file:
        yield from iter(partial(file.readline, recording.MAX_RECORD_BYTES), b"")


def _start(path: Path) -> bytes:
    return next(_lines(path), b"")[:100]


def _has(path: Path, pattern: re.Pattern[str]) -> bool:
    return any(pattern.search(line.decode(errors="replace")) for line in _lines(path))


def _rows(path: Path) -> list[_Row]:
    sheet = read_sheet(path, ["game"])
    rows = []
    for (line, cells), (_, record) in zip(sheet.rows, sheet.records(), strict=True):
        game, participant, person = (
            key(from_text(record.get(title, ""))) for title in ("game", "participant", "person")
        )
        lines = range(line - 1 - sum(cell.count("\n") for cell in cells), line)
        rows.append(_Row(lines, game.rpartition("/")[0] or game, participant, person))
    return rows


def _names(file: Path, roster: Roster) -> set[str]:
    return set(map(key, (stem(file), file.name, file.parent.name, roster.meeting)))


def _game_names(recordings: dict[Path, Roster]) -> dict[Path, set[str]]:
    """Return the names by which labels can mean each recording and no other."""
    names = {file: _names(file, roster) for file, roster in recordings.items()}
    counts = Counter(name for own in names.values() for name in own)
    return {file: {name for name in own if counts[name] == 1} for file, own in names.items()}


def _called(seat: Seat, who: str) -> bool:
    return key(who) in (key(seat.id), key(seat.name or seat.id))


def _seats(who: str, rows: list[_Row], roster: Roster) -> list[Seat]:
    people = roster.participants
    return (
        [seat for seat in people if any(_called(seat, row.participant) for row in rows)]
        or [seat for seat in people if seat.id == who]
        or [seat for seat in people if _called(seat, who)]
    )


def _seat(who: str, rows: list[_Row], file: Path, roster: Roster) -> Seat | None:
    seats = _seats(who, rows, roster)
    if len(seats) > 1:
        ids = " or ".join(seat.id for seat in seats)
        raise UserError(f'{file}: "{who}" could be {ids}; give this file alone, with the id')
    if seats and len(roster.participants) == 1:
        raise UserError(f'{file}: holds nobody but "{who}"; delete it, then run this again')
    return seats[0] if seats else None


def _refuse_namesakes(who: str, seats: dict[Path, Seat]) -> None:
    """An id such as P3 is often a chair, with someone else in it the next week."""
    names = {key(s.name): s.name for s in seats.values() if s.name and key(s.id) == key(who)}
    if len(names) > 1:
        raise UserError(
            f'"{who}" is {" and ".join(names.values())} in different recordings; give the name'
        )


def _recording_lines(path: Path, seat: Seat) -> Iterator[bytes]:
    yield recording.header()
    yield from map(recording.record, inputs_without(path, seat))


def _frames(path: Path) -> Iterator[Frame]:
    decode = msgspec.json.Decoder(Frame).decode
    for line in _lines(path):
        with suppress(msgspec.DecodeError):  # a torn line may hold anything, so it goes
            yield decode(line)


def _plan_scores(
    plan: Plan, who: str, path: Path, recordings: dict[Path, tuple[Roster, Seat | None]]
) -> None:
    """Frames hold no names, so the recordings of the same meeting id say who is meant."""
    meeting = next((frame.meeting for frame in _frames(path)), None)
    seats = [seat for roster, seat in recordings.values() if roster.meeting == meeting]
    seat = seats[0] if seats else Seat(id=who)
    if seat is None or any(other != seat for other in seats):
        plan.others.append(path)
    elif any(seat.id in frame.participants for frame in _frames(path)):

        def lines() -> Iterator[bytes]:
            return (msgspec.json.encode(frame_without(f, seat)) + b"\n" for f in _frames(path))

        plan.rewrites.append(Rewrite(path, f"scores, as {seat.id}", lines))
    else:
        plan.others.append(path)


def _plan_labels(
    plan: Plan, path: Path, rows: list[_Row], games: dict[Path, set[str]], seats: dict[Path, Seat]
) -> None:
    """Drop their rows for the recordings that lose them. Every other byte stays as it is."""
    gone = [
        row
        for row in rows
        if any(row.recording in games[f] and _called(s, row.participant) for f, s in seats.items())
    ]
    dropped = {line for row in gone for line in row.lines}

    def lines() -> Iterator[bytes]:
        numbered = enumerate(path.read_bytes().splitlines(keepends=True))
        return (text for line, text in numbered if line not in dropped)

    if gone:
        plan.rewrites.append(Rewrite(path, f"labels, {len(gone)} row(s)", lines))
    plan.others.append(path)  # it may name them for a game that is kept as video


def _holds(cached: Cached, who: str, rows: list[_Row], seats: dict[Path, Seat]) -> bool:
    """A cache is made again when it is needed, so one that may hold them goes."""
    if (index := cached.index()) is None:
        return True
    files = [Path(file).resolve() for file, _, _ in index.files]
    games = set().union(*(_names(file, index.roster) for file in files))
    rows = [row for row in rows if row.recording in games]
    names = [who, *(seat.name for seat in seats.values() if seat.name)]
    return any(f in seats for f in files) or any(_seats(n, rows, index.roster) for n in names)
