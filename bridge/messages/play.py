"""What everyone at the table has seen of a game: its teams, votes and missions."""

from typing import Annotated, Literal

from msgspec import Struct

from bridge.messages.base import about


class Proposal(Struct, kw_only=True):
    mission: Annotated[int, about("The mission that the team was proposed for, from 1.")]
    attempt: Annotated[int, about("Its place among that mission's proposals, from 1.")]
    leader: Annotated[str | None, about("Who proposed it.")]
    team: Annotated[list[str], about("Who was on it.")]
    approve: Annotated[list[str] | None, about("Who voted for it; null if no vote is known.")] = (
        None
    )
    approved: Annotated[bool | None, about("Whether more than half voted for it.")] = None
    fails: Annotated[int | None, about("Fail cards played; null unless the team went.")] = None
    failed: Annotated[bool | None, about("Whether those cards failed the mission.")] = None
    team_second: Annotated[int, about("The second in which it was proposed.")] = 0
    vote_second: Annotated[int | None, about("The second of its vote.")] = None
    mission_second: Annotated[int | None, about("The second of its mission's result.")] = None


class Mission(Struct, kw_only=True):
    number: Annotated[int, about("Its place on the track, from 1.")]
    size: Annotated[int | None, about("The size of the team that went, or else the rules' size.")]
    fails_needed: Annotated[int, about("How many fail cards fail it.")]
    team: Annotated[list[str] | None, about("Who went; null until it is played.")] = None
    fails: Annotated[int | None, about("Fail cards played; null until it is played.")] = None
    failed: Annotated[bool | None, about("Whether it failed; null until it is played.")] = None


class Board(Struct, kw_only=True):
    proposals: Annotated[list[Proposal], about("This game's proposed teams, in order.")]
    missions: Annotated[list[Mission], about("The track: five missions, or more if played.")]
    mission: Annotated[int, about("The mission that is being played, from 1.")]
    attempt: Annotated[int, about("The number of its open proposal, or else of its next one.")]
    leader: Annotated[str | None, about("Who should propose the next team; null at first.")]
    team_size: Annotated[int | None, about("The rules' team size for this mission and table.")]
    expects: Annotated[
        Literal["team", "vote", "mission"] | None,
        about("The mark that the rules have next; null once a side has won on the track."),
    ]
    accepts: Annotated[
        list[Literal["team", "vote", "mission"]],
        about("The marks that can be true now, since votes are optional and house rules vary."),
    ]
    winner: Annotated[
        Literal["deceivers", "loyal"] | None,
        about("Who won on the track. In Avalon the deceivers may still win by naming Merlin."),
    ] = None
