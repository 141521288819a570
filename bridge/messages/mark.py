"""What the host says about the course of a game."""

from typing import Annotated, Literal

from msgspec import Meta

from bridge.limits import MAX_PARTICIPANTS
from bridge.messages.base import Id, Message, SecondIndex, about
from bridge.messages.roster import SessionId

PROMPT_S = 4  # how long a guided look lasts

MarkKind = Literal[
    "start",
    "end",
    "round",
    "pause",
    "resume",
    "out",
    "roles",
    "look",
    "team",
    "vote",
    "mission",
    "undo",
]
Role = Literal["deceiver", "loyal"]
People = Annotated[list[Id], Meta(max_length=MAX_PARTICIPANTS)]
NEEDS = {"out": "participant", "look": "participant", "mission": "fails", "undo": "undoes"}


class Mark(Message, kw_only=True, tag="mark"):
    kind: Annotated[
        MarkKind,
        about(
            "start and end bound a game, round begins its next round, pause and resume bound time "
            "that is not scored, out takes a player out, roles labels a game, look asks people to "
            "look at a target, team, vote and mission are the play, and undo takes a mark back."
        ),
    ]
    second: Annotated[SecondIndex | None, about("First second it applies to; null is now.")] = None
    participant: Annotated[
        Id | None,
        about('For out, the player; for team, the leader; for look, an id or "screen".'),
    ] = None
    label: Annotated[Id | None, about("For start and round, a name; else they are numbered.")] = (
        None
    )
    deceivers: Annotated[
        People, about("For roles, who had a deceiving role. Nobody clears the game's roles.")
    ] = []
    deceivers_won: Annotated[bool | None, about("For roles, the outcome.")] = None
    game: Annotated[str | None, about("For roles, the game's name; null is the latest.")] = None
    role: Annotated[Role | None, about("For out, the role that was revealed.")] = None
    team: Annotated[People, about("For team, who was proposed.")] = []
    approve: Annotated[People, about("For vote, who approved the latest team.")] = []
    fails: Annotated[
        Annotated[int, Meta(ge=0, le=MAX_PARTICIPANTS)] | None,
        about("For mission, the number of fail cards on the latest team."),
    ] = None
    id: Annotated[Id | None, about("Chosen by the sender. Marks with one id count once.")] = None
    undoes: Annotated[Id | None, about("For undo, the id of the mark to take back.")] = None
    replaces: Annotated[
        Id | None, about("The id of a mark of this kind that this one corrects, in its place.")
    ] = None
    confirmed: Annotated[bool, about("True to insist on a mark that was questioned.")] = False
    session: Annotated[SessionId, about("The roster's session; empty matches any.")] = ""
    late_until: Annotated[
        SecondIndex | None,
        about("In a replayed recording: the second that was open when this mark arrived."),
    ] = None

    def __post_init__(self) -> None:
        if self.kind in NEEDS and getattr(self, NEEDS[self.kind]) is None:
            raise ValueError(f'a mark of kind "{self.kind}" needs a {NEEDS[self.kind]} value')

    @property
    def named(self) -> set[str]:
        """Everyone and everything that the mark names."""
        return {*self.deceivers, *self.team, *self.approve, *filter(None, [self.participant])}
