"""One person taken out of a recording's inputs and of dashboard frames."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from analyzer.engine.core import Input
from analyzer.engine.course import roles_by_game
from analyzer.replay import offline, recording
from analyzer.replay.sources import open_source
from analyzer.second import AWAY_COLUMN, Floats
from bridge.messages import AWAY, SCREEN, Event, Face, Frame, Mark, Roster, Seat
from bridge.messages.frame import Matrix

DECIMALS = 6
SPEAKS = 0.5  # of a second


def mentions(words: Iterable[str | None]) -> re.Pattern[str]:
    """Match any of the words, whole. A bare number or letter is too common to be a mention."""
    telling = {word for word in words if word and len(word.encode()) > 1 and not word.isdigit()}
    choices = "|".join(map(re.escape, sorted(telling, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<![^\W_])(?:{choices})(?![^\W_])", re.IGNORECASE)


def inputs_without(path: Path, gone: Seat) -> Iterator[Input]:
    """Yield a recording's inputs as if one chair had been empty.

    Head angles and seat order imply who looked at that chair, and a table with a seat fewer would
    read the same angles wrongly. So looks and speech are worked out with everyone still seated,
    and are stored ready in place of the angles.
    """
    source = open_source([path])
    seats = {id_: seat for seat, id_ in enumerate(source.roster.ids)}
    column, targets = seats[gone.id], [*seats, SCREEN, AWAY]
    readings = [(second.looks, second.speaking) for second in offline.seconds(source)]
    counts = {len(set(m.deceivers) - {gone.id}) for m in roles_by_game(source.marks).values()}
    named = mentions((gone.id, gone.name))
    for item in recording.read_inputs(path, quiet=True):
        if isinstance(item, Roster):
            if rest := [seat for seat in item.participants if seat.id != gone.id]:
                yield _roster(item, rest, counts if gone.player else {item.deceivers or 0}, named)
        elif isinstance(item, Mark):
            if (item.kind, item.participant) != ("out", gone.id):
                yield _mark(item, gone.id, named)
        elif not isinstance(item, Event):
            yield item
        elif item.participant != gone.id and item.participant in seats:
            looks, speaking = readings[item.second]
            seat = seats[item.participant]
            row = looks[seat].copy()
            row[AWAY_COLUMN] += row[column]
            row[column] = 0
            weights = zip(targets, row.clip(0, 1).round(DECIMALS).tolist(), strict=True)
            yield _event(
                replace(item, session=named.sub("removed", item.session)),
                {target: weight for target, weight in weights if weight > 0},
                speaking[seat],
                keep_sound=_others_alone(speaking, column),
                keep_angles=source.roster.layout == "call",  # there they point at nobody
            )


def frame_without(frame: Frame, gone: Seat) -> Frame:
    named = mentions((gone.id, gone.name))
    kept = [seat for seat, id_ in enumerate(frame.participants) if id_ != gone.id]
    frame.participants.pop(gone.id, None)
    for score in frame.participants.values():
        if looks := score.looks_at:
            looks[AWAY] = round(looks.get(AWAY, 0) + looks.pop(gone.id, 0), DECIMALS)

    def smaller(matrix: Matrix) -> Matrix:
        return [[matrix[row][column] for column in kept] for row in kept]

    if nets := frame.networks:
        nets.look_at, nets.speak_to, nets.listen_to = map(
            smaller, (nets.look_at, nets.speak_to, nets.listen_to)
        )
    frame.meeting, frame.game = (named.sub("removed", text) for text in (frame.meeting, frame.game))
    frame.round = frame.round and named.sub("removed", frame.round)
    return frame


def _roster(roster: Roster, rest: list[Seat], counts: set[int], named: re.Pattern[str]) -> Roster:
    """The number of deceivers stays known only if the roles say how many are left."""
    count = min(counts) if len(counts) == 1 and roster.deceivers else 0
    return replace(
        roster,
        meeting=named.sub("removed", roster.meeting),
        session=named.sub("removed", roster.session),
        participants=rest,
        deceivers=count if 0 < count < sum(seat.player for seat in rest) else None,
    )


def _mark(mark: Mark, gone: str, named: re.Pattern[str]) -> Mark:
    return replace(
        mark,
        # A guided look at them becomes one at the screen, so that its seconds stay unscored.
        participant=SCREEN if mark.participant == gone else mark.participant,
        label=mark.label and named.sub("removed", mark.label),
        deceivers=[id_ for id_ in mark.deceivers if id_ != gone],
    )


def _others_alone(speaking: Floats, column: int) -> bool:
    """Tell whether a second's sound is someone else's: every microphone hears the whole table."""
    return not speaking[column] >= SPEAKS / 10 and bool((speaking >= SPEAKS).any())


def _event(
    event: Event, looks: dict[str, float], speaking: float, *, keep_sound: bool, keep_angles: bool
) -> Event:
    if not event.observed:
        return event
    face = event.face
    if face and not keep_angles:
        kept = {name: getattr(face, name) for name in ("lips", "blinks", "units", "appearance")}
        face = Face(t_s=face.t_s, yaw_deg=[], pitch_deg=[], **kept)
    return replace(
        event,
        face=face,
        voice=event.voice if keep_sound else None,
        looks_at=looks,
        speaking=None if np.isnan(speaking) else round(float(speaking), DECIMALS),
    )
