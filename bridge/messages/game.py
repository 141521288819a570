"""The service's answers to marks, and its account of the game."""

from typing import Annotated, Literal

from msgspec import Struct

from bridge.messages.base import Id, Message, about
from bridge.messages.mark import Mark, MarkKind
from bridge.messages.play import Board
from bridge.messages.roster import SessionId

Outcome = Literal["applied", "refused", "questioned"]
Phase = Literal["before", "playing", "paused", "over"]


class Receipt(Message, kw_only=True):
    """Sent each time a mark arrives. Send a mark again until its receipt comes."""

    id: Annotated[Id, about("The mark's id. The service gives one to a mark that has none.")]
    outcome: Annotated[
        Outcome,
        about("applied is recorded and counted; questioned needs the mark again, confirmed."),
    ]
    reason: Annotated[str | None, about("Why it was refused, or the question to ask.")] = None
    session: Annotated[SessionId, about("The roster's session.")] = ""


class GameRecord(Struct, kw_only=True):
    name: Annotated[str, about("The game's label or number, as in frames.")]
    start_second: Annotated[int, about("When it began.")]
    end_second: Annotated[int | None, about("When it ended, if it has.")] = None
    deceivers: Annotated[list[Id] | None, about("Who had a deceiving role, once saved.")] = None
    deceivers_won: Annotated[bool | None, about("The outcome, once saved.")] = None


class GameLog(Message, kw_only=True):
    """The game as the service has it. It holds the roles that the host has saved."""

    session: Annotated[SessionId, about("The roster's session.")] = ""
    phase: Annotated[Phase, about("before is the time before any start, which is scored too.")]
    game: Annotated[str, about("The latest game's name.")] = "1"
    round: Annotated[str | None, about("The latest round's name.")] = None
    out: Annotated[list[Id], about("The players who are out of this game.")] = []
    accepts: Annotated[list[MarkKind], about("The kinds of mark that make sense now.")] = []
    marks: Annotated[
        list[Mark], about("The latest 200 marks that stand, oldest first, with their ids.")
    ] = []
    games: Annotated[list[GameRecord], about("Every game so far, oldest first.")] = []
    board: Annotated[Board | None, about("The play so far, if the roster names a game.")] = None
