"""Finds the files of a game, and of each person in it, by the words in their names."""

import glob
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache, lru_cache
from pathlib import Path

from analyzer.sources.opening import stem
from bridge.errors import UserError

# A game called just "7" is "game7" or "session 07", and not every name with a 7 in it.
BEFORE_A_NUMBER = ("game", "g", "session", "group", "table", "meeting", "network")

# GoPro numbers a recording's chapters before the recording itself: GH010042, GH020042, or on
# older cameras GOPR0042, GP010042. A camcorder counts its files on: 00000.MTS, 00001.MTS.
GOPRO = re.compile(r"(?P<before>.*)G(?:OPR|[HXP](?P<chapter>\d\d))(?P<after>\d{4}\D*\.mp4)", re.I)
CAMCORDER = re.compile(r"(?P<before>(?:.*\D)?)(?P<chapter>\d{5})(?P<after>\.(?:mts|m2ts))", re.I)

Words = tuple[str, ...]


@cache
def words(text: str) -> Words:
    """Return ("game", "7", "p", "2") for "Game_07-P2"."""
    parts = re.findall(r"\d+|[^\W\d_]+", unicodedata.normalize("NFC", text).casefold())
    return tuple(part.lstrip("0") or "0" if part.isdigit() else part for part in parts)


def without(name: Words, part: Words) -> Words | None:
    """Return the name without the part, or None if it does not hold it."""
    for start in range(len(name) - len(part) + 1 if part else 0):
        if name[start : start + len(part)] == part:
            return name[:start] + name[start + len(part) :]
    return None


def chaptered(files: Iterable[Path], listed: Collection[str] = ()) -> dict[Path, list[Path]]:
    """Return each file that begins a recording, with the chapters that follow it.

    A camcorder numbers separate recordings as it does chapters, so a file that fits one of the
    `listed` names always begins one.
    """
    recordings: dict[Path, list[Path]] = {}
    due: dict[tuple[object, int], list[Path]] = {}  # the recording that each next number would join
    names = {file: _camera_name(file) for file in files}
    numbers = {file: int(name["chapter"] or 0) for file, name in names.items() if name}
    for file in sorted(names, key=lambda file: numbers.get(file, 0)):
        if not (name := names[file]):
            recordings[file] = []
            continue
        series = (file.parent, name["before"].casefold(), name["after"].casefold())
        chapters = due.get((series, numbers[file]))
        if chapters is None or any(file.match(glob.escape(given)) for given in listed):
            recordings[file] = chapters = []
        else:
            chapters.append(file)
        due[series, numbers[file] + 1] = chapters
    return recordings


def _camera_name(file: Path) -> re.Match[str] | None:
    return GOPRO.fullmatch(file.name) or CAMCORDER.fullmatch(file.name)


def _file_words(file: Path, home: Path) -> Words:
    """A camera's own numbering says nothing, so its files go by their folders within `home`."""
    if name := _camera_name(file):
        label = name["before"] + Path("_" + name["after"]).stem.lstrip("_0123456789")
        return words(f"{file.parent.relative_to(home)} {label}")
    return words(stem(file))


def game_files(
    game: str, root: Path, files: tuple[Path, ...], games: Iterable[str]
) -> dict[Path, Words]:
    """Return the files in the game's folder, or else named for it, with their other words."""
    own = words(game)
    # "Pilot" must not take the files of "Pilot 2".
    longer = [other for other in map(words, games) if without(other, own)]

    def rest(name: str) -> Words | None:
        found = words(name)
        if any(without(found, other) is not None for other in longer):
            return None
        if not all(word.isdigit() for word in own) or found[: len(own)] == own:
            return without(found, own)
        forms = (without(found, (before, *own)) for before in BEFORE_A_NUMBER)
        return next((form for form in forms if form is not None), None)

    inside = _by_folder(root, files)
    if folders := {f: left for f in inside if (left := rest(f.name)) is not None}:
        outermost = {f: left for f, left in folders.items() if folders.keys().isdisjoint(f.parents)}
        home = _one(outermost, f'game "{game}"')
        return {file: _file_words(file, home) for file in inside[home]}
    return {file: left for file in files if (left := rest(stem(file))) is not None}


@lru_cache(maxsize=1)
def _by_folder(root: Path, files: tuple[Path, ...]) -> dict[Path, list[Path]]:
    inside: defaultdict[Path, list[Path]] = defaultdict(list)
    for file in files:
        for folder in file.relative_to(root).parents[:-1]:
            inside[root / folder].append(file)
    return inside


def person_file(names: Iterable[str], files: Mapping[Path, Words]) -> Path | None:
    """Return the file named for the first of a person's names that any file is named for."""
    for name in names:
        found = {file: without(own, words(name)) for file, own in files.items()}
        if holding := {file: left for file, left in found.items() if left is not None}:
            return _one(holding, f'"{name}"')
    return None


def _one(found: Mapping[Path, Words], what: str) -> Path:
    """Return the only match, or the only one with no other words."""
    paths = [path for path, left in found.items() if not left] or list(found)
    if len(paths) > 1:
        raise UserError(
            f'{what} could be {paths[0]} or {paths[1]}; give the files in a column "video"'
        )
    return paths[0]
