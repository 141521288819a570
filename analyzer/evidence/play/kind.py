"""What the evidence from play declares, with its table."""

from collections.abc import Iterator

import msgspec

from analyzer.engine.board import PLAY_KINDS, board
from analyzer.engine.kinds import EvidenceKind, OwnTable
from analyzer.engine.timeline import Span, Timeline

PROPOSALS = {
    "mission": "The mission that the team was proposed for, from 1.",
    "attempt": "The team's place among those entered for that mission, from 1.",
    "team_second": "The second in which the team was proposed.",
    "leader": "Who proposed the team.",
    "team": "Its members, separated by semicolons.",
    "team_size": "How many members it had.",
    "vote_second": "The second of its vote; empty if no vote was entered.",
    "approve": "Who voted for it, separated by semicolons.",
    "approvals": "How many voted for it; empty if no vote was entered.",
    "approved": "1 if more than half of the players voted for it.",
    "mission_second": "The second of its mission's result; empty unless the team went.",
    "fails": "Fail cards played; empty unless the team went.",
    "failed": "1 if those cards failed the mission.",
    "deceiver_led": "1 if the leader was a deceiver; empty if the role is unknown.",
    "deceivers_on_team": "How many members were deceivers; empty if a role is unknown.",
}


def proposal_rows(timeline: Timeline, game: Span) -> Iterator[dict[str, object]]:
    for proposal in board(timeline.roster, game.marks).proposals:
        team, approve = proposal.team, proposal.approve
        roles = [game.roles.get(member) for member in team]
        row = msgspec.structs.asdict(proposal) | {
            "team": "; ".join(team),
            "team_size": len(team),
            "approve": None if approve is None else "; ".join(approve),
            "approvals": None if approve is None else len(approve),
            "deceiver_led": game.roles.get(proposal.leader or ""),
            "deceivers_on_team": None if None in roles else roles.count(True),
        }
        yield {name: int(cell) if isinstance(cell, bool) else cell for name, cell in row.items()}


KIND = EvidenceKind(
    name="play",
    model="analyzer.evidence.play.model",
    marks=frozenset(PLAY_KINDS),
    # A withdrawal keeps none as they are: each names other players, or is a sum over them.
    fields=frozenset(
        {"Mark.team", "Mark.approve", "Mark.fails"}
        | {"Frame.board", "Frame.likeliest", "Frame.notice", "Frame.stage"}
    ),
    tables={"proposals": OwnTable(PROPOSALS, proposal_rows)},
)
