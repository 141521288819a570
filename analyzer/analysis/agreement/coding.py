"""A lab's own coding of looks and turns, from ELAN or a spreadsheet."""

import logging
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pympi import Eaf

from analyzer.setup.labels import NO
from analyzer.setup.meeting_file import ids_by_key
from analyzer.setup.sheets import BLANKS, from_text, key, number, read_sheet, time_s
from bridge.errors import UserError
from bridge.messages import AWAY, SCREEN, Roster

log = logging.getLogger(__name__)

LOOKS, SPEECH = "looks", "speech"
SPEAKING, SILENT = "speaking", "silent"
MAX_ELAN_BYTES = 200_000_000
UNCODED = BLANKS | {"?", "unknown", "unclear", "uncodable"}
PLACES = dict.fromkeys((SCREEN, "laptop", "tablet", "table"), SCREEN)
PLACES |= dict.fromkeys((AWAY, "elsewhere", "other"), AWAY)
STATES = dict.fromkeys((SPEAKING, "speech", "yes", "y", "true", "x"), SPEAKING)
STATES |= dict.fromkeys((SILENT, "silence", *NO), SILENT)
TITLES = {
    "participant": ("participant", "speaker", "player", "person", "name"),
    "second": ("second",),
    "start": ("start", "start_s", "begin", "onset"),
    "end": ("end", "end_s", "stop", "offset"),
    LOOKS: ("looks_at", "target", "gaze", LOOKS),
    SPEECH: (SPEAKING, SPEECH),
}
TIER_WORDS = {
    LOOKS: re.compile(r"(?<![^\W_])(looks?([ _]at)?|gaze|attention)(?![^\W_])", re.I),
    SPEECH: re.compile(r"(?<![^\W_])(speech|speaking|talk|turns?|transcript)(?![^\W_])", re.I),
}


class Note(NamedTuple):
    participant: str
    kind: str  # LOOKS or SPEECH
    start_s: float
    end_s: float
    value: str  # a target, or SPEAKING or SILENT


def read_coding(path: Path, roster: Roster) -> list[Note]:
    ids = ids_by_key(roster.participants)
    notes = list(_elan(path, ids) if path.suffix.lower() == ".eaf" else _sheet(path, ids))
    if not notes:
        raise UserError(
            f'{path}: no looks or turns are coded; in ELAN, name tiers as "{roster.ids[0]} looks" '
            f'and "{roster.ids[0]} speech"'
        )
    return notes


def _sheet(path: Path, ids: dict[str, str]) -> Iterator[Note]:
    def columns(keys: list[str]) -> dict[str, str]:
        return {ours: t for ours, titles in TITLES.items() for t in reversed(titles) if t in keys}

    def is_header(keys: list[str]) -> bool:
        found = columns(keys).keys()
        return found >= {"participant", "start", "end"} or found > {"participant", "second"}

    expected = "participant, then start and end (or second), then looks_at or speaking"
    sheet = read_sheet(path, is_header, expected=expected)
    titles = columns(sheet.keys)
    if not titles.keys() & {LOOKS, SPEECH}:
        log.info(f"{path}: no column looks_at or speaking, so each row is read as a turn")
    for place, record in sheet.records():
        row = {ours: from_text(record[title]) for ours, title in titles.items()}
        person = _named(row["participant"], ids, "participant", place)
        if "start" in row and "end" in row:
            start_s, end_s = time_s(row["start"], place), time_s(row["end"], place)
        else:
            start_s = math.floor(time_s(row.get("second", ""), place))
            end_s = start_s + 1
        if end_s < start_s:
            raise UserError(f"{place}: it ends before it starts")
        if key(row.get(LOOKS, "")) not in UNCODED:
            yield Note(person, LOOKS, start_s, end_s, _target(row[LOOKS], person, ids, place))
        state = key(row.get(SPEECH, "" if LOOKS in row else SPEAKING))
        if state not in UNCODED:
            state = STATES.get(state) or (SPEAKING if number(state, place) >= 0.5 else SILENT)
            yield Note(person, SPEECH, start_s, end_s, state)


def _elan(path: Path, ids: dict[str, str]) -> Iterator[Note]:
    read: dict[tuple[str, str], str] = {}
    for name, owner, annotations in _tiers(path):
        kind = next((kind for kind, words in TIER_WORDS.items() if words.search(name)), None)
        rest = TIER_WORDS[kind].sub("", name).strip(" _-@:.") if kind else name
        person = ids.get(key(owner)) or ids.get(key(rest))
        if kind is None and key(name) in ids:  # named for a person alone: looks, or their words
            values = {key(text) for _, _, text in annotations} - UNCODED
            kind = LOOKS if values and values <= (PLACES | ids).keys() else SPEECH
        if kind is None or person is None:
            log.info(f'{path}: passing over the tier "{name}"')
            continue
        if (first := read.setdefault((person, kind), name)) != name:
            raise UserError(f'{path}: "{first}" and "{name}" both code the {kind} of {person}')
        for start_s, end_s, text in annotations:
            if kind == SPEECH:  # the text may be a transcript, in which "no" is speech
                state = SILENT if key(text) in (SILENT, "silence") else SPEAKING
                yield Note(person, kind, start_s, end_s, state)
            elif key(text) not in UNCODED:
                place = f'{path}: tier "{name}" at {start_s:g} s'
                yield Note(person, kind, start_s, end_s, _target(text, person, ids, place))


def _tiers(path: Path) -> list[tuple[str, str, list[tuple[float, float, str]]]]:
    """Return each tier's name, participant and timed annotations."""
    if path.stat().st_size > MAX_ELAN_BYTES:
        raise UserError(f"{path}: too large; the limit is {MAX_ELAN_BYTES:,} bytes")
    try:
        eaf = Eaf(path, suppress_version_warning=True)
    except Exception as error:  # noqa: BLE001 (pympi raises the bare class for broken XML)
        raise UserError(f"{path}: not an ELAN file ({error})") from None
    # pympi's own look-up fails on a tier that refers to a child tier with times of its own.
    slots = {slot: ms / 1000 for slot, ms in eaf.timeslots.items() if ms is not None and ms >= 0}
    aligned = {id_: note for tier in eaf.tiers.values() for id_, note in tier[0].items()}
    spans = {id_: [slots.get(slot, math.nan) for slot in note[:2]] for id_, note in aligned.items()}
    tiers = []
    for name, (timed, referring, settings, _) in eaf.tiers.items():
        notes = [(*spans[id_], text) for id_, (_, _, text, _) in timed.items()]
        notes += [(*spans[id_], text) for id_, text, _, _ in referring.values() if id_ in spans]
        if kept := [(start_s, end_s, text) for start_s, end_s, text in notes if start_s < end_s]:
            tiers.append((name, settings.get("PARTICIPANT", ""), kept))
    return tiers


def _target(text: str, person: str, ids: dict[str, str], place: str) -> str:
    if (target := _named(text, PLACES | ids, "target", place)) == person:
        raise UserError(f'{place}: "{person}" is coded as looking at themselves')
    return target


def _named(text: str, known: dict[str, str], what: str, place: str) -> str:
    if key(text) not in known:
        choices = ", ".join(dict.fromkeys(known.values()))
        raise UserError(f'{place}: no {what} "{text[:40]}"; use one of {choices}')
    return known[key(text)]
