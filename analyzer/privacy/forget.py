"""Takes one person out of stored files: all of them or none."""

import gzip
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast

import msgspec
from markupsafe import escape

from analyzer.analysis.dataset.cache import Cached, all_cached, stamp
from analyzer.analysis.dataset.folder import VIDEOS, files_in
from analyzer.common.outputs import RECORDING_START, SCORES_START, in_use, sync, whole_file
from analyzer.live.calibration import stored_calibrations
from analyzer.privacy import search
from analyzer.privacy.removal import frame_without, inputs_without, mentions
from analyzer.setup.sheets import WORKBOOKS, key
from analyzer.sources.formats import recording
from bridge.errors import UserError
from bridge.messages import Frame, Roster, Seat

LABELS = ("labels.csv", "labels.tsv")
UNSEARCHABLE = (*VIDEOS, *WORKBOOKS, ".parquet", ".wav", ".m4a", ".mp3", ".flac", ".png", ".jpg")


@dataclass
class Rewrite:
    path: Path
    what: str
    write: Callable[[BinaryIO], object]


@dataclass
class Plan:
    """What `forget` will do. Making a plan changes nothing."""

    words: set[str]  # the person's ids and names
    rewrites: list[Rewrite] = field(default_factory=list)
    caches: list[Cached] = field(default_factory=list)
    calibrations: list[Path] = field(default_factory=list)
    others: list[Path] = field(default_factory=list)  # files that it cannot rewrite


def plan_removal(who: str, paths: Sequence[Path]) -> Plan:
    """Find a person by id, by name, or by the column "person" of a labels.csv."""
    for path in paths:
        if not path.exists():
            raise UserError(f"{path}: no such file or folder")
    found = (file for path in paths for file in (files_in(path) if path.is_dir() else [path]))
    starts = {file: _start(file) for file in sorted({f.resolve() for f in found if f.is_file()})}
    recordings = {
        file: roster
        for file, start in starts.items()
        if start.startswith(RECORDING_START) and (roster := _roster(file))
    }
    scores = {f: _scored(f) for f, start in starts.items() if start.startswith(SCORES_START)}
    sheets = {file: search.label_rows(file) for file in starts if file.name.lower() in LABELS}
    labels = [row for rows in sheets.values() for row in rows]
    # Frames hold no names, so the recordings of a meeting say who is meant in its scores.
    recorded = {roster.meeting for roster in recordings.values()}
    unrecorded = {
        Path(f"{file} (meeting {roster.meeting})" if len(rosters) > 1 else file): roster
        for file, rosters in scores.items()
        for roster in rosters
        if roster.meeting not in recorded
    }
    rosters = recordings | unrecorded
    rows = search.rows_by_recording(rosters, labels)
    seats = search.seats_meant(who, rosters, rows, [path.resolve() for path in paths])

    plan = Plan({who, *(word for seat in seats.values() for word in (seat.id, seat.name) if word)})
    for file in starts:
        if file in recordings and (seat := seats.get(file)):
            what = f"recording, as {seat.id}" + (f" ({seat.name})" if seat.name else "")
            write = partial(recording.write_recording, inputs=inputs_without(file, seat))
            plan.rewrites.append(Rewrite(file, what, write))
        elif file in scores:
            _plan_scores(plan, file, scores[file], [(r, seats.get(f)) for f, r in rosters.items()])
        elif file in sheets:
            gone = [r for f, s in seats.items() for r in rows[f] if search.called(s, r.participant)]
            _plan_labels(plan, file, [row for row in sheets[file] if row in gone])
        elif file not in recordings:
            plan.others.append(file)
    plan.caches = [cached for cached in all_cached() if _holds(cached, who, labels, seats)]
    places = [(rosters[file].meeting, seat) for file, seat in seats.items()]
    plan.calibrations = [f for f, roster in stored_calibrations() if _seated(roster, who, places)]
    return plan


def carry_out(plan: Plan) -> None:
    """Write every new file beside its original, and only then swap them in."""
    paths = [rewrite.path for rewrite in plan.rewrites]
    before = stamp(paths)
    with ExitStack() as scratch:
        for rewrite in plan.rewrites:
            new = scratch.enter_context(whole_file(rewrite.path))
            with _open(new, "wb") as file:
                rewrite.write(file)
            sync(new)
        for old, now in zip(before, stamp(paths), strict=True):
            if old != now or in_use(Path(old[0])):
                raise UserError(f"{old[0]}: is still being written; end its meeting first")
        for cached in plan.caches:
            cached.delete()
        for calibration in plan.calibrations:
            calibration.unlink(missing_ok=True)


def left_over(plan: Plan) -> tuple[list[Path], list[Path]]:
    """Return the files that still mention the person, and those that cannot be searched."""
    pattern = mentions(form for word in plan.words for form in (word, str(escape(word))))
    files = sorted({*plan.others, *(rewrite.path for rewrite in plan.rewrites)})
    opaque = [file for file in plan.others if file.suffix.lower() in UNSEARCHABLE]
    searched = set(plan.others) - set(opaque)
    named = [f for f in files if pattern.search(f.name) or (f in searched and _has(f, pattern))]
    return named, [file for file in opaque if file not in named]


def _open(path: Path, mode: str = "rb") -> BinaryIO:
    return cast(BinaryIO, (gzip.open if path.suffix.lower() == ".gz" else open)(path, mode))


def _lines(path: Path) -> Iterator[bytes]:
    with suppress(gzip.BadGzipFile, EOFError, zlib.error), _open(path) as file:
        yield from iter(partial(file.readline, recording.MAX_RECORD_BYTES), b"")


def _start(path: Path) -> bytes:
    return next(_lines(path), b"")[:100]


def _has(path: Path, pattern: re.Pattern[str]) -> bool:
    return any(pattern.search(line.decode(errors="replace")) for line in _lines(path))


def _roster(path: Path) -> Roster | None:
    """Return everyone in a recording. One that nobody ever joined has no bearing on anyone."""
    inputs = recording.read_inputs(path, quiet=True)
    seated = any(isinstance(item, Roster) and item.participants for item in inputs)
    return recording.read_recording(path).roster if seated else None


def _frames(path: Path) -> Iterator[Frame]:
    decode = msgspec.json.Decoder(Frame).decode
    for line in _lines(path):
        with suppress(msgspec.DecodeError):  # a torn line may hold anything, so it goes
            yield decode(line)


def _scored(path: Path) -> list[Roster]:
    """Return the ids in each meeting of a scores file."""
    ids: dict[str, dict[str, Seat]] = {}
    for frame in _frames(path):
        ids.setdefault(frame.meeting, {}).update({i: Seat(id=i) for i in frame.participants})
    return [Roster(meeting=m, participants=[*s.values()], open=True) for m, s in ids.items()]


def _plan_scores(
    plan: Plan, path: Path, meetings: list[Roster], known: list[tuple[Roster, Seat | None]]
) -> None:
    """A meeting is left alone if its recordings disagree about which seat was the person's."""
    gone: dict[str, Seat] = {}
    for meeting in meetings:
        seats = [seat for roster, seat in known if roster.meeting == meeting.meeting]
        if len({s and s.id for s in seats}) == 1 and seats[0] and seats[0].id in meeting.ids:
            gone[meeting.meeting] = seats[0]

    def write(file: BinaryIO) -> None:
        for frame in _frames(path):
            seat = gone.get(frame.meeting)
            file.write(msgspec.json.encode(frame_without(frame, seat) if seat else frame) + b"\n")

    if gone:
        ids = ", ".join(sorted({seat.id for seat in gone.values()}))
        plan.rewrites.append(Rewrite(path, f"scores, as {ids}", write))
    plan.others.append(path)


def _plan_labels(plan: Plan, path: Path, gone: list[search.LabelRow]) -> None:
    """Drop their rows for the recordings that lose them. Every other byte stays as it is."""
    dropped = {line for row in gone for line in row.lines}

    def write(file: BinaryIO) -> None:
        numbered = enumerate(path.read_bytes().splitlines(keepends=True))
        file.writelines(text for line, text in numbered if line not in dropped)

    if gone:
        plan.rewrites.append(Rewrite(path, f"labels, {len(gone)} row(s)", write))
    plan.others.append(path)  # it may name them for a game that is kept as video


def _holds(cached: Cached, who: str, rows: list[search.LabelRow], seats: dict[Path, Seat]) -> bool:
    """A cache is made again when it is needed, so one that may hold them goes."""
    if (index := cached.index()) is None:
        return True
    files = [Path(file).resolve() for file, _, _ in index.files]
    games = set().union(*(search.names_of(file, index.roster) for file in files))
    rows = [row for row in rows if row.recording in games]
    names = [who, *(seat.name for seat in seats.values() if seat.name)]
    return any(f in seats for f in files) or any(
        search.matching(n, rows, index.roster) for n in names
    )


def _seated(roster: Roster, who: str, places: list[tuple[str, Seat]]) -> bool:
    """Tell whether a calibration holds the person, who had these seats in these meetings."""
    ids = {seat.id for meeting, seat in places if meeting == roster.meeting}
    names = [seat.name for _, seat in places if seat.name]
    names += [] if places and search.CHAIR.fullmatch(key(who)) else [who]
    return bool(ids & set(roster.ids)) or any(search.matching(n, [], roster) for n in names)
