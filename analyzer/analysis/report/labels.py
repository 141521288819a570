"""People's names as the report shows them. No two people ever get the same label."""

import unicodedata
from collections import Counter
from typing import NamedTuple

from bridge.messages import Seat

LINE_EM = 7.5  # of a label beside a network's node
MOST_WITH_TWO_LINES = 8  # more nodes stand too close together for two lines


class ShownName(NamedTuple):
    full: str
    key: str  # a number that ties a label that was cut to its row in a matrix; else empty
    lines: list[str]  # for a network's node and a matrix's column, where room is short


def shown_names(seats: list[Seat]) -> list[ShownName]:
    """Namesakes get their ids. If any name must be cut, all are numbered in seat order."""
    names = [" ".join((seat.name or seat.id).split()) or seat.id for seat in seats]
    counts = Counter(names)
    names = [f"{n} ({s.id})" if counts[n] > 1 else n for n, s in zip(names, seats, strict=True)]
    most = 2 if len(seats) <= MOST_WITH_TWO_LINES else 1
    numbered = any(_lines(name, most) is None for name in names)
    keys = [f"{number}. " * numbered for number in range(1, len(names) + 1)]
    return [
        ShownName(name, key, _lines(key + name, most) or [_cut(key + name)])
        for key, name in zip(keys, names, strict=True)
    ]


def width_em(text: str) -> float:
    """Return a text's width, on the wide side of what common sans-serif fonts give."""
    return sum(map(_letter_em, text))


def _letter_em(letter: str) -> float:
    if letter in "MWmw@%—…" or unicodedata.east_asian_width(letter) in "WF":
        return 1.05
    if letter in " .,'()fijlrtI":
        return 0.4
    return 0.8 if letter.isupper() or not letter.isascii() else 0.64


def _lines(name: str, most: int) -> list[str] | None:
    """Return the whole name in at most so many lines, if it fits."""
    words = name.split(" ")
    splits = [[" ".join(words[:at]), " ".join(words[at:])] for at in range(len(words) - 1, 0, -1)]
    choices = [[name], *splits] if most > 1 else [[name]]
    return next((lines for lines in choices if max(map(width_em, lines)) <= LINE_EM), None)


def _cut(name: str) -> str:
    while width_em(f"{name}…") > LINE_EM:
        name = name[:-1]
    return f"{name}…"
