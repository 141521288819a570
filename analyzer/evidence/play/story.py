"""What moved each score, and when."""

from collections.abc import Iterable
from typing import NamedTuple

from analyzer.engine.board import Referee
from analyzer.evidence.fusion import counted, play_probabilities
from bridge.messages import Mark, Roster


class Move(NamedTuple):
    """One mark, and the players' suspicions from the marks alone, without behaviour."""

    second: int
    words: str  # a sentence, with the people's names
    before: dict[str, float]  # by id
    after: dict[str, float]
    mark: Mark


def moves(roster: Roster, marks: Iterable[Mark]) -> list[Move]:
    """Return a move for each of one game's standing marks that is evidence, in order."""
    marks, referee, found = counted(marks), Referee(roster), []
    names = {seat.id: seat.name or seat.id for seat in roster.participants}
    share = (referee.deceivers or 0) / max(len(referee.players), 1)
    before = dict.fromkeys(referee.players, share)
    for count, mark in enumerate(marks, start=1):
        tells = mark.role or (roster.game and mark.kind in referee.board().accepts)
        referee.add(mark)
        if not tells:
            continue
        scores = zip(roster.ids, play_probabilities(roster, marks[:count]).tolist(), strict=True)
        if after := {id_: score for id_, score in scores if score == score}:
            found.append(Move(mark.second or 0, _words(mark, referee, names), before, after, mark))
            before = after
    return found


def _words(mark: Mark, referee: Referee, names: dict[str, str]) -> str:
    def listed(ids: Iterable[str | None]) -> str:
        *first, last = [names.get(id_, id_) for id_ in ids if id_] or ["nobody"]
        return f"{', '.join(first)} and {last}" if first else last

    if mark.kind == "out":
        role = "a deceiver" if mark.role == "deceiver" else "loyal"
        return f"{listed([mark.participant])} was revealed as {role}."
    proposal = referee.proposals[-1]
    team = listed(proposal.team)
    if mark.kind == "team":
        leader = listed([proposal.leader]) if proposal.leader else "The leader"
        return f"{leader} proposed {team} for mission {proposal.mission}."
    if mark.kind == "vote":
        verdict = "approved" if proposal.approved else "rejected"
        voters = "everyone" if len(mark.approve) == len(referee.players) else listed(mark.approve)
        return f"The table {verdict} {team}: {voters} voted for the team."
    cards = {0: "no fail", 1: "one fail"}.get(mark.fails or 0, f"{mark.fails} fails")
    result = "failed" if proposal.failed else "succeeded"
    return f"Mission {proposal.mission} {result}, with {cards} from {team}."
