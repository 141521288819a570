"""Reads who spoke when from RTTM, or from captions (VTT or SRT) that name their speakers."""

import html
import itertools
import re
from collections.abc import Container, Iterator
from pathlib import Path
from typing import NamedTuple

from analyzer.setup.sheets import key, number, read_lines
from bridge.errors import UserError

SUFFIXES = (".rttm", ".vtt", ".srt")
MAX_TIME_S = 24 * 3600
UNNAMED = ""  # the speaker of words that the transcript gives to nobody

COMMENTS = (";", "#")  # in RTTM
AFTER_NAME = re.compile(r"<NA>|\d*[.,]\d+", re.IGNORECASE)  # in RTTM: nothing, or a confidence
TIME = r"(-?)((?:\d+:){1,2}\d+)(?:[.,](\d+))?"
TIMING = re.compile(rf"\s*{TIME}\s*-->\s*{TIME}(?:\s|$)")
UNPADDED = re.compile(r":\d\b")
NOT_A_CUE = re.compile(r"(NOTE|STYLE|REGION)(\s|$)")
VOICE_TAG = re.compile(r"<v(?:\.\S+)?\s+([^<>]+)>")
MARKUP = re.compile(r"<[^<>]*>|\{\\[^{}]*\}")
BULLET = re.compile(r"^(\s|-|>>)+")
BRACKETED = re.compile(r"[(\[](.{1,200}?)[)\]]\s*([:\N{FULLWIDTH COLON}]|$)")
# A colon within a time of day or an address follows no name.
BEFORE_COLON = re.compile(r"([^:]{1,200}?)\s*[:\N{FULLWIDTH COLON}](?!//|(?<=\d:)\d\d)")
DIARIZER_LABEL = re.compile(r"((speaker|spkr?|voice|s|v)[_-]?)?(\d+|[a-z])")


class NamedTurn(NamedTuple):
    speaker: str
    start_s: float
    end_s: float


def is_label(speaker: str) -> bool:
    """Tell a diarizer's label, such as SPEAKER_00, from a name."""
    return bool(DIARIZER_LABEL.fullmatch(key(speaker)))


def read_turns(path: Path, names: Container[str] = ()) -> list[NamedTurn]:
    """`names` are the keys of the participants, which are recognised wherever a name can stand."""
    lines = [line.rstrip("\n") for line in read_lines(path)]
    captions = path.suffix.lower() in (".vtt", ".srt") or any(map(TIMING.match, lines))
    turns = _caption_turns(path, lines, names) if captions else _rttm_turns(path, lines)
    for turn in turns:
        if not turn.start_s <= turn.end_s <= MAX_TIME_S:
            raise UserError(
                f'{path}: a turn of "{turn.speaker}" runs from {turn.start_s:g} to '
                f"{turn.end_s:g} s; times must rise, and lie within the limit of 24 hours"
            )
    # Teams begins a caption that was under way when the recording began before zero.
    return [turn._replace(start_s=max(turn.start_s, 0)) for turn in turns if turn.end_s > 0]


def _rttm_turns(path: Path, lines: list[str]) -> list[NamedTurn]:
    turns, recordings, other_lines = [], set(), 0
    for line, text in enumerate(lines, start=1):
        fields, place = text.split(), f"{path}: line {line}"
        if not fields or fields[0].upper() != "SPEAKER":
            if fields and "SPEAKER" in fields[0] and not text.lstrip().startswith(COMMENTS):
                raise UserError(f"{place}: remove what stands beside the first word, SPEAKER")
            other_lines += bool(fields) and not text.lstrip().startswith(COMMENTS)
            continue
        if len(fields) < 8:
            raise UserError(f"{place}: an RTTM line has at least 8 fields, not {len(fields)}")
        # Names may hold spaces, so the other fields are found from the <NA> after the times.
        blank = [field.upper() == "<NA>" for field in fields]
        at = next((i for i in range(5, len(fields) - 2) if blank[i] and blank[i + 1]), 5)
        rest = itertools.takewhile(lambda field: not AFTER_NAME.fullmatch(field), fields[at + 3 :])
        name = [fields[at + 2], *rest]
        start_s, length_s = (number(field, place) for field in fields[at - 2 : at])
        turns.append(NamedTurn(" ".join(name), start_s, start_s + length_s))
        recordings.add(" ".join(fields[1 : at - 3]))
    if other_lines and not turns:
        raise UserError(f"{path}: no SPEAKER lines; turns must be RTTM, VTT or SRT")
    if len(recordings) > 1:
        raise UserError(f"{path}: holds turns of {len(recordings)} recordings; keep those of one")
    return turns


def _caption_turns(path: Path, lines: list[str], names: Container[str]) -> list[NamedTurn]:
    cues = [(_speakers(text, names), *times) for times, text in _cues(path, lines)]
    named = [who for who, _, _ in cues if who and who != [UNNAMED]]
    if cues and not named:
        raise UserError(f'{path}: no caption names its speaker, as in "Name: words"')
    # Some captions name a speaker only when the speaker changes.
    carries = all(key(one[-1]) != key(after[0]) for one, after in itertools.pairwise(named))
    turns: list[NamedTurn] = []
    for speakers, start_s, end_s in cues:
        if speakers == [UNNAMED] and carries and turns:
            speakers = [turns[-1].speaker]
        turns += [NamedTurn(speaker, start_s, end_s) for speaker in speakers]
    return turns


def _cues(path: Path, lines: list[str]) -> Iterator[tuple[tuple[float, float], list[str]]]:
    """Yield each cue's times and lines.

    Real files break the standards in ways that libraries refuse or misread, hence no library.
    """
    timings = {}
    for index, line in enumerate(lines):
        if found := TIMING.match(line):
            timings[index] = found
        elif "-->" in line and line.lstrip("- ")[:1].isdigit():
            raise UserError(
                f'{path}: line {index + 1}: "{line[:60]}" is not a caption\'s times; '
                "write them as 00:01:02.500 --> 00:01:04.000"
            )
    if not timings and (whole := "".join(lines).strip()) and not whole.startswith("WEBVTT"):
        raise UserError(f"{path}: not a VTT or SRT file: it has no line of times with -->")
    # Teams' older files pad nothing, so their last field counts milliseconds: 7.80 is 7.080 s.
    counts_ms = any(UNPADDED.search(found[0]) for found in timings.values())
    for index, following in itertools.pairwise([*timings, len(lines) + 1]):
        text = lines[index + 1 : following]
        if following in timings and len(text) > 1 and not text[-2].strip():
            text.pop()  # the next cue's number or id
        notes = (
            i for i, line in enumerate(text) if i and not text[i - 1] and NOT_A_CUE.match(line)
        )
        parts = timings[index].groups("0")
        times = _time_s(*parts[:3], counts_ms=counts_ms), _time_s(*parts[3:], counts_ms=counts_ms)
        yield times, text[: next(notes, None)]


def _time_s(sign: str, clock: str, fraction: str, *, counts_ms: bool) -> float:
    whole_s = sum(float(part) * 60**power for power, part in enumerate(clock.split(":")[::-1]))
    part_s = float(fraction) / 1000 if counts_ms else float(f".{fraction}")
    return -(whole_s + part_s) if sign else whole_s + part_s


def _speakers(text: list[str], names: Container[str]) -> list[str]:
    """Return who speaks in a cue: nobody if it holds only sounds, such as [Music]."""
    if tagged := VOICE_TAG.findall("\n".join(text)):
        return [html.unescape(name).strip() for name in tagged]
    plain = (BULLET.sub("", html.unescape(MARKUP.sub("", line))).strip() for line in text)
    lines = list(filter(None, plain))
    speakers = []
    for index, line in enumerate(lines):
        if found := BRACKETED.match(line) or BEFORE_COLON.match(line):
            name = found[1].strip()
            # Further down, or with no words after it, it may as well be part of the speech.
            opens = index == 0 and (len(lines) > 1 or found.end() < len(line))
            if opens or key(name) in names or is_label(name):
                speakers.append(name)
    has_words = any(not BRACKETED.fullmatch(line) for line in lines)
    return speakers or [UNNAMED] * has_words
