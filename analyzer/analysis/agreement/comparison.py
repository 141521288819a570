"""How well our looks and speech agree with a lab's coding, second by second."""

import logging
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analyzer.analysis.agreement.coding import LOOKS, SILENT, SPEAKING, SPEECH, Note
from analyzer.engine.timeline import Timeline
from bridge.errors import UserError

log = logging.getLogger(__name__)

UNKNOWN = "(unknown)"
NONE = -1  # not coded, or not measured: the last column of a confusion table

Codes = NDArray[np.intp]


@dataclass
class Agreement:
    """Over the coded person-seconds. One that we could not measure counts as a disagreement."""

    seconds: int
    agreement: float | None
    kappa: float | None
    measured_share: float | None
    by_participant: dict[str, float | None]
    confusion: dict[str, dict[str, int]]  # by the coder's label, then ours


@dataclass
class Comparison:
    looks: Agreement | None
    looks_at_people: float | None  # agreement where the coder saw a look at a person
    speech: Agreement | None
    speaker_f1: float | None


def compare(
    timeline: Timeline, notes: list[Note], skip_s: int = 0, source_s: int | None = None
) -> Comparison:
    """`source_s` is the recording's length, of which the timeline may hold only the start."""
    ids, length = timeline.roster.ids, timeline.length_s
    if late := sum(note.start_s >= length for note in notes):
        if late > len(notes) / 2 and length == (source_s or length):
            raise UserError(
                f"most of the coding lies past the recording's {length} s; "
                "times must be in seconds, or written as 12:30"
            )
        log.info(f"{late} coded stretches lie past the {length} s analysed, and are left out")
    looks = _coded([n for n in notes if n.kind == LOOKS], ids, timeline.targets, length)
    speech = _coded(_with_silences(notes), ids, [SILENT, SPEAKING], length)
    looks[:skip_s] = speech[:skip_s] = NONE
    if (looks == NONE).all() and (speech == NONE).all():
        raise UserError(f"nothing is coded from second {skip_s} to {length}")
    seen = np.where(np.isnan(timeline.looks[:, :, 0]), NONE, timeline.looks.argmax(axis=2))
    heard = np.where(np.isnan(timeline.speaking), NONE, timeline.speaking >= 0.5)
    at_people = (looks != NONE) & (looks < len(ids))
    spoke, said = speech == 1, (heard == 1) & (speech != NONE)
    return Comparison(
        looks=agreement(looks, seen, timeline.targets, ids),
        looks_at_people=_share((seen == looks)[at_people].sum(), int(at_people.sum())),
        speech=agreement(speech, heard, [SILENT, SPEAKING], ids),
        speaker_f1=_share(2 * (spoke & said).sum(), spoke.sum() + said.sum()),
    )


def agreement(coded: Codes, ours: Codes, labels: list[str], ids: list[str]) -> Agreement | None:
    """Compare two [T, n] arrays of indices into `labels`."""
    counted = coded != NONE
    if not (total := int(counted.sum())):
        return None
    table = np.zeros((len(labels) + 1, len(labels) + 1), int)
    np.add.at(table, (coded[counted], ours[counted]), 1)
    observed = table.trace() / total
    chance = table.sum(axis=0) @ table.sum(axis=1) / total**2
    right = (counted & (coded == ours)).sum(axis=0)
    return Agreement(
        seconds=total,
        agreement=_share(table.trace(), total),
        kappa=_share(observed - chance, 1 - chance),
        measured_share=_share(total - table[:, NONE].sum(), total),
        by_participant=dict(
            zip(ids, map(_share, right, counted.sum(axis=0), strict=True), strict=True)
        ),
        confusion={
            label: dict(zip([*labels, UNKNOWN], row, strict=True))
            for label, row in zip(labels, table[:NONE].tolist(), strict=True)
        },
    )


def _coded(notes: list[Note], ids: list[str], labels: list[str], length: int) -> Codes:
    """Return [T, n]: the one label that covers more than half of each second, if there is one."""
    cover = np.zeros((length, len(ids), len(labels)))
    for note in notes:
        seconds = np.arange(min(int(note.start_s), length), min(math.ceil(note.end_s), length))
        share = np.minimum(note.end_s, seconds + 1) - np.maximum(note.start_s, seconds)
        cover[seconds, ids.index(note.participant), labels.index(note.value)] += share
    most = cover.round(6) > 0.5
    return np.where(most.sum(axis=2) == 1, most.argmax(axis=2), NONE)


def _with_silences(notes: list[Note]) -> list[Note]:
    """Return the notes on speech. A coding that lists only turns means silence between them."""
    speech = [note for note in notes if note.kind == SPEECH]
    if any(note.value == SILENT for note in speech):
        return speech
    first_s, last_s = min(n.start_s for n in notes), max(n.end_s for n in notes)
    silences = []
    for person in {note.participant for note in speech}:
        own = sorted((n.start_s, n.end_s) for n in speech if n.participant == person)
        quiet_s = first_s
        for start_s, end_s in (*own, (last_s, last_s)):
            if start_s > quiet_s:
                silences.append(Note(person, SPEECH, quiet_s, start_s, SILENT))
            quiet_s = max(quiet_s, end_s)
    return speech + silences


def _share(part: float, whole: float) -> float | None:
    return round(float(part / whole), 3) if whole else None
