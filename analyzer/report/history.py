"""A whole meeting as the engine saw it, kept as arrays over its seconds."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec
import numpy as np
from numpy.typing import NDArray

from analyzer.engine.course import roles_by_game
from analyzer.replay import offline
from analyzer.replay.sources import Source
from analyzer.scoring.base import Model
from analyzer.second import Bools, Floats, Second
from bridge.errors import UserError
from bridge.messages import AWAY, SCREEN, Event, Frame, Mark, Roster

Indices = NDArray[np.intp]


@dataclass
class Span:
    """The scored seconds of a game, or of one of its rounds."""

    game: str
    round: str | None
    indices: Indices
    last: Frame


@dataclass
class History:
    """Arrays are [T, n] over seconds and seats unless they say otherwise. NaN is unknown."""

    source: Source
    seconds: list[Second]  # without their events
    scores: Floats  # [T, n, 4] suspicion, its interval's two ends, and DeceptionRank
    face_found: Floats  # share of the analysed pictures that showed the face
    blinks: Floats
    units: dict[str, Floats]  # each facial action's mean, by its column's name
    games: list[Span]
    rounds: list[Span]
    roles: dict[str, dict[str, bool]]  # by game and id: true for a deceiver, where it is known

    @property
    def roster(self) -> Roster:
        return self.source.roster

    @property
    def names(self) -> list[str]:
        return [seat.name or seat.id for seat in self.roster.participants]

    @property
    def targets(self) -> list[str]:
        return [*self.roster.ids, SCREEN, AWAY]

    @cached_property
    def looks(self) -> Floats:
        """[T, n, n + 2] onto `targets`."""
        return np.array([second.looks for second in self.seconds])

    @cached_property
    def speaking(self) -> Floats:
        return np.array([second.speaking for second in self.seconds])

    @cached_property
    def present(self) -> Bools:
        return np.array([second.present for second in self.seconds])

    @cached_property
    def suspects(self) -> Bools:
        return np.array([second.suspects for second in self.seconds])


def read_history(
    source: Source,
    model: Model,
    *,
    limit_s: int | None = None,
    two_pass: bool = False,
    progress: bool = False,
) -> History:
    """Run a source through the engine. Events that reached a live meeting late count in full."""
    source = replace(source, marks=_distinct_games(source.marks))

    def watch(batches: offline.Batches) -> Iterator[list[Event]]:
        for batch in offline.tracked(batches, source, limit_s) if progress else batches:
            for event in batch:
                event.late_until = None
            yield batch

    seconds, scores, faces = [], [], []
    last: dict[tuple[str, str | None], Frame] = {}
    indices: dict[tuple[str, str | None], list[int]] = {}
    results = offline.frames(source, model, limit_s=limit_s, two_pass=two_pass, watch=watch)
    with closing(results):
        for second, frame in results:
            seconds.append(replace(second, events=[]))
            scores.append(_scores(frame))
            faces.append([_face(event) for event in second.events])
            if second.scored:
                for span in ((second.game, None), (second.game, second.round or "0")):
                    indices.setdefault(span, []).append(second.index)
                    last[span] = frame
    if not seconds:
        raise UserError(f'meeting "{source.meeting.id}" holds not one second')
    spans = [Span(*span, np.array(indices[span]), last[span]) for span in indices]
    names = sorted({name for table in faces for face in table for name in face})
    measured = {
        name: np.array([[face.get(name) for face in table] for table in faces], np.float64)
        for name in {*names, "found", "blinks"}
    }
    return History(
        source=source,
        seconds=seconds,
        scores=np.array(scores),
        face_found=measured["found"],
        blinks=measured["blinks"],
        units={name: measured[name] for name in names if name.startswith("face_action_")},
        games=[span for span in spans if span.round is None],
        rounds=_rounds([span for span in spans if span.round is not None]),
        roles={
            game: {s.id: s.id in mark.deceivers for s in source.roster.participants if s.player}
            for game, mark in roles_by_game(source.marks).items()
        },
    )


def _scores(frame: Frame) -> Floats:
    rows = [
        (score.suspicion, *(score.interval or (None, None)), score.deception_rank)
        for score in frame.participants.values()
    ]
    return np.array(rows, np.float64)


def _face(event: Event | None) -> dict[str, float | None]:
    if event is None or not (event.face or event.frames):
        return {}
    if (face := event.face) is None:
        return {"found": 0.0}
    means = {f"face_action_{unit}": sum(each) / len(each) for unit, each in face.units.items()}
    found = len(face.t_s) / max(event.frames, len(face.t_s))
    return {**means, "found": found, "blinks": face.blinks}


def _rounds(spans: list[Span]) -> list[Span]:
    """Play before a game's first round mark is round 0, unless it is the game's only round."""
    counts = Counter(span.game for span in spans)
    return [
        replace(span, round="1") if counts[span.game] == 1 and span.last.round is None else span
        for span in spans
    ]


def _distinct_games(marks: list[Mark]) -> list[Mark]:
    """Tell apart games that were given the same name: "A", then "A (2)"."""
    seen: Counter[str] = Counter()
    distinct = []
    for mark in marks:
        if mark.kind == "start" and mark.label:
            seen[mark.label] += 1
            if (count := seen[mark.label]) > 1:
                mark = msgspec.structs.replace(mark, label=f"{mark.label} ({count})")
        distinct.append(mark)
    return distinct
