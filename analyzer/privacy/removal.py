"""One person taken out of a recording's inputs and of dashboard frames."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from msgspec.structs import asdict, replace

from analyzer.analysis.reading import read_timeline
from analyzer.common.arrays import Floats
from analyzer.engine.core import Close, Input
from analyzer.engine.game_state import games
from analyzer.engine.rules import deceiver_count
from analyzer.engine.second import AWAY_COLUMN
from analyzer.privacy.marks import plain_marks, with_people
from analyzer.privacy.safe import safe_copy
from analyzer.sources.formats import recording
from analyzer.sources.opening import open_source
from bridge.messages import AWAY, Event, Frame, Mark, Roster, Seat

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
    timeline = read_timeline(source, two_pass=True) if source.seconds else None
    marks = plain_marks(source.marks)
    seats = {id_: seat for seat, id_ in enumerate(source.roster.ids)}
    column, named = seats[gone.id], mentions((gone.id, gone.name))
    counts = {len(set(game.roles.deceivers) - {gone.id}) for game in games(marks) if game.roles}
    waiting = list(_marks(marks, gone.id, list(seats), named))
    for item in recording.read_inputs(path, quiet=True):
        if isinstance(item, Roster):
            if item.open or item.ids != [gone.id]:
                yield _roster(item, gone, counts, named)
                yield from waiting
                waiting = []
        elif isinstance(item, Close):
            yield safe_copy(item)
        elif isinstance(item, Event) and timeline and seats.get(item.participant, column) != column:
            seat, speaking = seats[item.participant], timeline.speaking[item.second]
            row = timeline.looks[item.second, seat].copy()
            row[AWAY_COLUMN] += row[column]
            row[column] = 0
            weights = zip(timeline.targets, row.clip(0, 1).round(DECIMALS).tolist(), strict=True)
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
    scores = {}
    for id_, score in frame.participants.items():
        if looks := score.looks_at:
            looks[AWAY] = round(looks.get(AWAY, 0) + looks.pop(gone.id, 0), DECIMALS)
        if id_ != gone.id:
            scores[id_] = safe_copy(score, looks_at=looks)
    if nets := frame.networks:
        matrices = {name: m for name, m in asdict(nets).items() if isinstance(m, list)}
        smaller = {
            name: m and [[m[a][b] for b in kept] for a in kept] for name, m in matrices.items()
        }
        nets = safe_copy(nets, **smaller)
    texts = {name: getattr(frame, name) for name in ("meeting", "game", "round")}
    texts = {name: text and named.sub("removed", text) for name, text in texts.items()}
    return safe_copy(frame, participants=scores, networks=nets, **texts)


def _roster(roster: Roster, gone: Seat, counts: set[int], named: re.Pattern[str]) -> Roster:
    """Without a player, play cannot be scored: their fail cards would be laid on their teams.

    The number of deceivers stays known only if the roles say how many are left: the `counts`.
    """
    rest = [safe_copy(seat) for seat in roster.participants if seat.id != gone.id]
    stated = deceiver_count(roster)
    count = (min(counts) if len(counts) == 1 and stated else 0) if gone.player else stated or 0
    return safe_copy(
        roster,
        meeting=named.sub("removed", roster.meeting),
        session=named.sub("removed", roster.session),
        participants=rest,
        deceivers=count if 0 < count < sum(seat.player for seat in rest) else None,
        game=None if gone.player else roster.game,
    )


def _marks(marks: list[Mark], gone: str, ids: list[str], named: re.Pattern[str]) -> Iterator[Mark]:
    rest, team_size = {id_: id_ for id_ in ids if id_ != gone}, 0
    for mark in marks:
        if (mark.kind, mark.participant) != ("out", gone):
            label, game = (text and named.sub("removed", text) for text in (mark.label, mark.game))
            fails = mark.fails and min(mark.fails, team_size)
            yield (kept := with_people(mark, rest, label=label, game=game, fails=fails))
            team_size = len(kept.team) if kept.kind == "team" else team_size


def _others_alone(speaking: Floats, column: int) -> bool:
    """Tell whether a second's sound is someone else's: every microphone hears the whole table."""
    return not speaking[column] >= SPEAKS / 10 and bool((speaking >= SPEAKS).any())


def _event(
    event: Event, looks: dict[str, float], speaking: float, *, keep_sound: bool, keep_angles: bool
) -> Event:
    if not event.observed:
        return safe_copy(event, session=event.session)
    return safe_copy(
        event,
        session=event.session,
        face=event.face if keep_angles else event.face and safe_copy(event.face),
        voice=event.voice if keep_sound else None,
        looks_at=looks,
        speech_unknown=bool(np.isnan(speaking)),
        speaking=None if np.isnan(speaking) else round(float(speaking), DECIMALS),
    )
