"""What the host says about the course of a game."""

from typing import Annotated, Literal

from msgspec import Meta

from bridge.limits import MAX_PARTICIPANTS
from bridge.messages.base import Id, Message, SecondIndex, about

PROMPT_S = 4  # how long a guided look lasts

MarkKind = Literal["start", "end", "round", "pause", "resume", "out", "roles", "look"]


class Mark(Message, kw_only=True, tag="mark"):
    kind: Annotated[
        MarkKind,
        about(
            "start and end bound a game, round begins its next round, pause and resume bound time "
            "that is not scored, out takes a player out, roles labels the latest game, and look "
            "asks people to look at a target for guided calibration."
        ),
    ]
    second: Annotated[SecondIndex | None, about("First second it applies to; null is now.")] = None
    participant: Annotated[
        Id | None, about('For out, the player; for look, the target (an id or "screen").')
    ] = None
    label: Annotated[Id | None, about("For start and round, a name; else they are numbered.")] = (
        None
    )
    deceivers: Annotated[
        list[Id], Meta(max_length=MAX_PARTICIPANTS), about("For roles, who had a deceiving role.")
    ] = []
    deceivers_won: Annotated[bool | None, about("For roles, the outcome.")] = None

    def __post_init__(self) -> None:
        if self.kind in ("out", "look") and self.participant is None:
            raise ValueError(f'a mark of kind "{self.kind}" needs a participant')
