"""A whole meeting as arrays over its seconds. Every table, chart and training row comes from it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import msgspec
import numpy as np

from analyzer.common.arrays import Bools, Floats, Ints
from analyzer.engine.game_state import games
from analyzer.engine.graph.tally import Tally
from analyzer.engine.second import Second
from bridge.messages import AWAY, SCREEN, Event, Frame, Mark, Roster, Score

ARRAYS = ("looks", "speaking", "present", "calibration", "suspects")  # as in `Second`
SCORES = ("suspicion", "suspicion_low", "suspicion_high", "deception_rank")


@dataclass
class Span:
    """The scored seconds of a game, or of one of its rounds."""

    game: str
    round: str | None
    indices: Ints  # into the timeline's arrays
    last: Frame | None = None  # its last frame, if a model scored the meeting
    # Only a game has the rest.
    marks: tuple[Mark, ...] = ()
    roles: dict[str, bool] = field(default_factory=dict)  # by id: true for a deceiver, if known
    deceivers_won: bool | None = None


@dataclass(eq=False, kw_only=True)
class Timeline:
    """Arrays are [T, n] over seconds and seats unless they say otherwise. NaN is unknown."""

    roster: Roster  # everyone who was ever seated
    index: Ints  # [T] seconds since the meeting began
    looks: Floats  # [T, n, n + 2] onto `targets`
    speaking: Floats
    present: Bools
    calibration: Floats
    suspects: Bools
    scores: Floats  # [T, n, SCORES]; NaN if no model scored the meeting
    faces: dict[str, Floats]  # "found" (share of the pictures), "blinks" and "face_action_*"
    games: list[Span]
    rounds: list[Span]
    notices: tuple[str, ...] = ()  # what was assumed or corrected, as of the last second
    unsplit: bool = False  # a shared sound was not split into voices, so overlap was not heard

    @property
    def length_s(self) -> int:
        return len(self.index)

    @property
    def names(self) -> list[str]:
        return [seat.name or seat.id for seat in self.roster.participants]

    @property
    def targets(self) -> list[str]:
        return [*self.roster.ids, SCREEN, AWAY]

    @property
    def has_speech(self) -> bool:
        return not np.isnan(self.speaking).all()

    @property
    def has_gaze(self) -> bool:
        """Whether the gaze of two or more people is known."""
        return bool(np.isfinite(self.looks[..., 0]).any(axis=0).sum() > 1)

    def game(self, name: str) -> Span:
        return next(span for span in self.games if span.game == name)

    def tally(self, at: Ints | slice, weights: Floats | None = None) -> Tally:
        """Return the sums that the live engine has after just these seconds."""
        return Tally.over(self.looks[at], self.speaking[at], self.present[at], weights)

    def cut(self, game: Span) -> Self:
        """Return one game alone, without its pauses."""
        at = game.indices
        spans = [game, *(span for span in self.rounds if span.game == game.game)]
        spans = [replace(span, indices=np.searchsorted(at, span.indices)) for span in spans]
        arrays = {name: getattr(self, name)[at] for name in ("index", "scores", *ARRAYS)}
        faces = {name: values[at] for name, values in self.faces.items()}
        return replace(self, **arrays, faces=faces, games=spans[:1], rounds=spans[1:])

    def events(self) -> Iterator[list[Event]]:
        """Yield each second's events. They are too large to hold, so a subclass reads them."""
        return ([] for _ in self.index)

    def seconds(self) -> Iterator[Second]:
        """Yield the seconds of a game that was `cut`, for a live scorer."""
        ids = tuple(self.roster.ids)
        for t, (index, batch) in enumerate(zip(self.index.tolist(), self.events(), strict=True)):
            arrived = {event.participant: event for event in batch}
            arrays = {name: getattr(self, name)[t] for name in ARRAYS}
            yield Second(index, ids, [arrived.get(id_) for id_ in ids], **arrays, begins=t == 0)


def timeline_of(
    roster: Roster, results: Iterable[tuple[Second, Frame | None]], marks: Sequence[Mark]
) -> Timeline:
    """Collect the engine's seconds, each with its frame if a model scored it."""
    ids, marked = tuple(roster.ids), {game.name: game for game in games(marks)}
    ends = {name: game.end_s for name, game in marked.items() if game.end_s is not None}
    arrays: dict[str, list[np.ndarray]] = {name: [] for name in (*ARRAYS, "scores")}
    faces = []
    notices: tuple[str, ...] = ()
    unsplit = False
    last: dict[tuple[str, str | None], Frame | None] = {}
    indices: dict[tuple[str, str | None], list[int]] = {}
    for t, (second, frame) in enumerate(results):
        if second.ids != ids:
            second, frame = _in_seats(second, ids), frame and _frame_in_seats(frame, ids)
        for name in ARRAYS:
            arrays[name].append(getattr(second, name))
        arrays["scores"].append(scores_of(frame, len(ids)))
        faces.append([_face(event) for event in second.events])
        notices = second.notices
        unsplit = unsplit or _unsplit(second, roster)
        for span in ((second.game, None), (second.game, second.round or "1")):
            if second.scored:
                indices.setdefault(span, []).append(t)
            # A mission may be marked in a pause, or in the very second in which its game ends.
            if t <= ends.get(second.game, t):
                last[span] = frame
    spans = [Span(*span, np.array(indices[span]), last[span]) for span in indices]
    names = sorted({name for table in faces for face in table for name in face})
    timeline = Timeline(
        roster=roster,
        index=np.arange(len(faces)),
        faces={
            name: np.array([[face.get(name) for face in table] for table in faces], np.float64)
            for name in names
        },
        games=[span for span in spans if span.round is None],
        rounds=[span for span in spans if span.round is not None],
        notices=notices,
        unsplit=unsplit,
        **{name: np.array(rows) for name, rows in arrays.items()},
    )
    for game in timeline.games:
        game.marks = tuple(marked[game.game].marks)
        if roles := marked[game.game].roles:
            game.roles = roles_from(timeline, game, roles.deceivers)
            game.deceivers_won = roles.deceivers_won
    return timeline


def scores_of(frame: Frame | None, n: int) -> Floats:
    """Return [n, SCORES]."""
    if frame is None:
        return np.full((n, len(SCORES)), np.nan)
    rows = [
        (score.suspicion, *(score.interval or (None, None)), score.deception_rank)
        for score in frame.participants.values()
    ]
    return np.array(rows, np.float64)


def roles_from(timeline: Timeline, game: Span, deceivers: Sequence[str]) -> dict[str, bool]:
    """Return a game's roles where only its deceivers are named: its other players were loyal."""
    seats = zip(timeline.roster.participants, timeline.suspects[game.indices].any(0), strict=True)
    named = set(deceivers)
    return {s.id: s.id in named for s, played in seats if played or (s.player and s.id in named)}


def _in_seats(second: Second, ids: tuple[str, ...]) -> Second:
    """Return a second in the order of `ids`. Nothing is known of someone who was not seated."""
    n = len(second.ids)
    seats = [second.ids.index(id_) if id_ in second.ids else n for id_ in ids]
    looks = np.insert(second.looks, n, 0 * second.looks[:, 0], axis=1)[:, [*seats, -2, -1]]
    return replace(
        second,
        ids=ids,
        events=[[*second.events, None][seat] for seat in seats],
        looks=np.insert(looks, n, np.nan, axis=0)[seats],
        speaking=np.append(second.speaking, np.nan)[seats],
        present=np.append(second.present, False)[seats],
        calibration=np.append(second.calibration, np.nan)[seats],
        suspects=np.append(second.suspects, False)[seats],
    )


def _frame_in_seats(frame: Frame, ids: tuple[str, ...]) -> Frame:
    absent = Score(present=False, unscored="not at the table")
    scores = {id_: frame.participants.get(id_, absent) for id_ in ids}
    return msgspec.structs.replace(frame, participants=scores, networks=None)


def _unsplit(second: Second, roster: Roster) -> bool:
    heard = zip(roster.participants, second.events, strict=False)
    shared = [event for seat, event in heard if seat.microphone == "shared"]
    return len(shared) > 1 and any(
        event and event.voice and event.voice.voices is None and event.speaking is None
        for event in shared
    )


def _face(event: Event | None) -> dict[str, float | None]:
    if event is None or not (event.face or event.frames):
        return {}
    if (face := event.face) is None:
        return {"found": 0.0}
    means = {f"face_action_{unit}": sum(each) / len(each) for unit, each in face.units.items()}
    found = len(face.t_s) / max(event.frames, len(face.t_s))
    return {**means, "found": found, "blinks": face.blinks}
