"""Finds the recordings and the labels in a data set's folder."""

import re
import shutil
import tarfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from analyzer.analysis.dataset.cache import cache_folder, digest, stamp
from analyzer.common.outputs import SCORES_START
from analyzer.setup.labels import Label, read_labels
from analyzer.setup.meeting_file import files_of, load_meeting
from analyzer.setup.sheets import WORKBOOKS, find_header, key
from analyzer.sources.formats import recording, snap
from analyzer.sources.formats.transcripts import SUFFIXES as TURNS
from analyzer.sources.opening import stem
from bridge.errors import UserError

LABELS = ("labels.csv", "labels.tsv", *(f"labels{s}" for s in WORKBOOKS), "node_role.csv")
ARCHIVES = (".tar.gz", ".tgz", ".tar")
SHEETS = (".csv", ".csv.gz", ".tsv", ".tsv.gz")
VIDEOS = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".mts", ".wmv")
MAX_ARCHIVE_BYTES = 4_000_000_000  # unpacked; the SNAP release is a small fraction of this


@dataclass(frozen=True)
class Entry:
    """One recording, as `open_source` takes it. It may hold several games."""

    name: str
    paths: tuple[Path, ...]
    aliases: frozenset[str]  # the keys by which labels may name it
    turns: Path | None = None
    marks: Path | None = None
    marked: bool = False  # whether marks could divide or label it
    speaker: bool = False  # whether it is one person's video or OpenFace CSV


@dataclass
class Dataset:
    path: Path
    entries: list[Entry]
    labels: list[Label]
    labels_file: Path | None
    problems: list[str] = field(default_factory=list)  # a line for each thing that was left out

    @property
    def files(self) -> list[Path]:
        """Return the inputs that are known without opening a recording."""
        own = (file for e in self.entries for file in (*e.paths, e.turns, e.marks))
        return [file for file in (self.path, self.labels_file, *own) if file]


def open_dataset(
    path: Path,
    *,
    labels: Path | None = None,
    deceiving: Collection[str] = (),
    weighted: bool = False,
) -> Dataset:
    """List a folder, or the SNAP archive. `weighted` prefers SNAP's weighted networks."""
    if path.is_file() and path.name.lower().endswith(ARCHIVES):
        folder = _unpacked(path)
    elif path.is_dir():
        folder = path.resolve()
    else:
        raise UserError(f"{path}: a data set is a folder of games, or the SNAP release's tar.gz")
    files = sorted(files_in(folder), key=_natural)
    if labels is None:
        beside = [path.with_name("node_role.csv")] if path.is_file() else []
        found = [file for file in files if file.name.lower() in LABELS]
        found.sort(key=lambda file: (len(file.parts), LABELS.index(file.name.lower())))
        labels = next((file for file in (*found, *beside) if file.is_file()), None)
    dataset = Dataset(path, [], read_labels(labels, deceiving) if labels else [], labels)
    named = {key(label.game) for label in dataset.labels}
    entries = list(_entries(folder, files, named, dataset.problems))
    dataset.entries = _distinct(_one_form(entries, weighted), folder)
    if not dataset.entries:
        cause = dataset.problems[0] if dataset.problems else "no games in it"
        raise UserError(
            f"{path}: {cause}; a game is a meeting file, a recording, a look-at CSV, "
            "or a folder of videos or OpenFace CSVs"
        )
    return dataset


def files_in(folder: Path) -> Iterator[Path]:
    for child in folder.iterdir():
        if child.name.startswith((".", "~$", "__MACOSX")):
            continue
        if not child.is_dir():
            yield child
        elif not folder.resolve().is_relative_to(child.resolve()):  # a link may lead in a circle
            yield from files_in(child)


def _natural(path: Path) -> list[str]:
    """Order P2 before P10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(12), p.casefold()) for p in path.parts]


def _entries(
    root: Path, files: list[Path], named: set[str], problems: list[str]
) -> Iterator[Entry]:
    meetings = [file for file in files if file.suffix.lower() == ".toml"]
    homes = Counter(file.parent for file in meetings)
    used, filled = set(meetings), set()
    for file in meetings:
        try:
            meeting = load_meeting(file)
        except (UserError, OSError) as error:
            problems.append(str(error))
            continue
        if meeting.live:  # it describes a table; the games are its recordings
            continue
        filled.add(file.parent)
        used.update(part.resolve() for _, part in files_of(meeting))
        generic = file.parent != root and homes[file.parent] == 1
        names = [file.parent.name] if generic and file.stem == "meeting" else []
        names += [file.stem, meeting.id, *([file.parent.name] if generic else [])]
        yield _entry(root, file, [file], names, marked=bool(meeting.marks))
    seats: defaultdict[Path, list[Path]] = defaultdict(list)
    for file in files:
        if file.resolve() in used or file in used:
            continue
        try:
            kind = kind_of(file)
        except (UserError, OSError) as error:
            problems.append(str(error))
            continue
        if kind == "whole":
            marked = file.name.lower().endswith(recording.SUFFIXES)
            names = [stem(file), file.parent.name]
            yield _entry(root, file, [file], names, marked=marked, beside=True)
        elif kind == "seat" and (file.parent not in filled or key(stem(file)) in named):
            seats[file.parent].append(file)
    for folder, members in seats.items():
        alone = [_entry(root, file, [file], [stem(file)], beside=True) for file in members]
        whole = _entry(root, folder, _one_a_seat(members), [folder.name], beside=True)
        if not whole.aliases & named and (folder == root or any(e.aliases & named for e in alone)):
            yield from (replace(entry, speaker=True) for entry in alone)
        else:
            yield whole


def kind_of(file: Path) -> str | None:
    """Tell a file that holds a whole meeting from one that holds a seat, and from the rest."""
    name = file.name.lower()
    if name.endswith(recording.SUFFIXES):
        with file.open("rb") as opened:
            return None if opened.read(len(SCORES_START)) == SCORES_START else "whole"
    if name.endswith(VIDEOS):
        return "seat"
    if name.endswith(SHEETS):
        titles = find_header(file, lambda keys: snap.is_header(keys) or "pose_rx" in keys)
        return (titles and ("whole" if snap.is_header(list(map(key, titles))) else "seat")) or None
    return None


def _one_a_seat(files: list[Path]) -> list[Path]:
    """Where a video has its OpenFace output beside it, take the video: it has the sound too."""
    filmed = {stem(file) for file in files if file.suffix.lower() in VIDEOS}
    return [file for file in files if file.suffix.lower() in VIDEOS or stem(file) not in filmed]


def _entry(
    root: Path,
    place: Path,
    paths: list[Path],
    names: list[str],
    *,
    marked: bool = False,
    beside: bool = False,
) -> Entry:
    relative = place.relative_to(root)
    bare = relative.parent / stem(place) if place.is_file() else relative
    aliases = {*names, place.name, relative.as_posix(), bare.as_posix()}
    turns = marks = None
    if beside and place.is_dir():
        turns = _first(file for suffix in TURNS for file in sorted(place.glob(f"*{suffix}")))
        marks = _first([place / "marks.csv"])
    elif beside:
        turns = _first(place.with_name(stem(place) + suffix) for suffix in TURNS)
        marks = _first([place.with_name(f"{stem(place)}.marks.csv")])
    keys = frozenset(map(key, aliases))
    return Entry(names[0], tuple(paths), keys, turns, marks, marked or marks is not None)


def _first(paths: Iterable[Path]) -> Path | None:
    return next((path for path in paths if path.is_file()), None)


def _one_form(entries: list[Entry], weighted: bool) -> list[Entry]:
    """Keep one of a look-at table's forms: binary or weighted, plain or gzipped."""
    forms: defaultdict[object, list[Entry]] = defaultdict(list)
    for entry in entries:
        sheet = len(entry.paths) == 1 and entry.paths[0].name.lower().endswith(SHEETS)
        same = (entry.paths[0].parent, entry.name.removesuffix("_weighted")) if sheet else entry
        forms[same].append(entry)
    kept = []
    for group in forms.values():
        entry = min(group, key=lambda form: form.name.endswith("_weighted") != weighted)
        name = entry.name.removesuffix("_weighted")
        aliases = frozenset({key(name)}).union(*(form.aliases for form in group))
        turns = entry.turns or next((form.turns for form in group if form.turns), None)
        kept.append(replace(entry, name=name, aliases=aliases, turns=turns))
    return kept


def _distinct(entries: list[Entry], root: Path) -> list[Entry]:
    """Name recordings that share a name by their paths."""
    counts = Counter(key(entry.name) for entry in entries)
    paths = {
        entry: (entry.paths[0] if len(entry.paths) == 1 else entry.paths[0].parent)
        for entry in entries
    }
    return [
        replace(entry, name=paths[entry].relative_to(root).as_posix())
        if counts[key(entry.name)] > 1
        else entry
        for entry in sorted(entries, key=lambda entry: _natural(paths[entry]))
    ]


def _unpacked(archive: Path) -> Path:
    """Return a cached copy of the archive's spreadsheets. No member chooses its own folder."""
    folder = cache_folder() / "archives" / digest(stamp([archive.resolve()]))
    if (folder / ".whole").exists():
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    size = 0
    try:
        with tarfile.open(archive, "r|*") as tar:
            for member in tar:
                if (size := size + member.size) > MAX_ARCHIVE_BYTES:
                    raise UserError(
                        f"{archive}: holds more than the limit of {MAX_ARCHIVE_BYTES // 10**9} GB; "
                        "unpack it and give the folder"
                    )
                name = Path(member.name).name
                if member.isfile() and name.lower().endswith((*SHEETS, *TURNS)):
                    source = tar.extractfile(member)
                    assert source
                    with (folder / name).open("wb") as copy:
                        shutil.copyfileobj(source, copy)
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise UserError(f"{archive}: not a whole archive ({error})") from None
    (folder / ".whole").touch()
    return folder
