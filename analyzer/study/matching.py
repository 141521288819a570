"""Finds the files of a game, and of each person in it, by the words in their names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from analyzer.replay.sources import stem
from bridge.errors import UserError

# A game called just "7" is "game7" or "session 07", and not every name with a 7 in it.
BEFORE_A_NUMBER = ("game", "g", "session", "group", "table", "meeting", "network")

Words = tuple[str, ...]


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


def game_files(game: str, root: Path, files: list[Path], games: Iterable[str]) -> dict[Path, Words]:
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

    inside: defaultdict[Path, list[Path]] = defaultdict(list)
    for file in files:
        for folder in file.relative_to(root).parents[:-1]:
            inside[root / folder].append(file)
    if folders := {f: left for f in inside if (left := rest(f.name)) is not None}:
        outermost = {f: left for f, left in folders.items() if folders.keys().isdisjoint(f.parents)}
        return {file: words(stem(file)) for file in inside[_one(outermost, f'game "{game}"')]}
    return {file: left for file in files if (left := rest(stem(file))) is not None}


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
