"""Suspicion over a whole meeting, for a subscriber that came late."""

from typing import Annotated

from msgspec import Meta, Struct

from bridge.messages.base import Message, SecondIndex, about
from bridge.messages.roster import SessionId


class Recall(Message, kw_only=True):
    """Asks the service to publish the meeting's history."""


class HistoryPoint(Struct, kw_only=True):
    second: Annotated[SecondIndex, about("The second of the frame that this is taken from.")]
    game: Annotated[str, about("The game's label or number.")]
    scored: Annotated[bool, about("False in a pause or between games.")]
    base_rate: Annotated[float | None, about("Suspicion before any evidence.")]
    scores: Annotated[
        dict[str, list[float]],
        about("For each id that has a score: suspicion, then its interval's ends if it has one."),
    ]


class History(Message, kw_only=True):
    session: Annotated[SessionId, about("The roster's session.")]
    step_s: Annotated[int, Meta(ge=1), about("The time between points; it grows with the meeting.")]
    points: Annotated[list[HistoryPoint], about("At most 600 points, from the first second on.")]
