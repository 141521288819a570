"""The teams, votes and missions that one game's marks give, and the marks that cannot be true."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from msgspec.structs import replace

from analyzer.engine import rules
from bridge.messages import Mark, Roster
from bridge.messages.play import Board, Mission, Proposal

PLAY_KINDS = ("team", "vote", "mission")
MAX_PROPOSALS = 200  # in one game; the rules allow 25


class Referee:
    """Follows one game's standing marks. It objects to the impossible, never to a house rule."""

    def __init__(self, roster: Roster, marks: Iterable[Mark] = ()) -> None:
        self.players = rules.player_ids(roster)
        self.deceivers = rules.deceiver_count(roster)
        self.proposals: list[Proposal] = []
        self.out: dict[str, int] = {}  # how many teams were proposed before each player left
        self.revealed: dict[str, bool] = {}  # true for a deceiver
        self._names = {seat.id: seat.name or seat.id for seat in roster.participants}
        for mark in marks:
            self.add(mark)

    def add(self, mark: Mark) -> None:
        """Take the next mark. One that has no team left to belong to is passed over."""
        if mark.kind == "out" and mark.participant:
            self.out.setdefault(mark.participant, len(self.proposals))
            if mark.role:
                self.revealed[mark.participant] = mark.role == "deceiver"
        elif mark.kind not in self._accepts():
            return
        elif mark.kind == "team":
            mission, attempt = self._next_turn()
            proposal = Proposal(
                mission=mission,
                attempt=attempt,
                leader=mark.participant,
                team=mark.team,
                team_second=mark.second or 0,
            )
            self.proposals.append(proposal)
        elif mark.kind == "vote":
            approved = 2 * len(mark.approve) > len(self._playing())
            self._amend(approve=mark.approve, approved=approved, vote_second=mark.second or 0)
        else:
            fails = mark.fails or 0
            needed = rules.fails_needed(len(self.players), self.proposals[-1].mission)
            self._amend(fails=fails, failed=fails >= needed, mission_second=mark.second or 0)

    def objection(self, mark: Mark) -> str | None:
        """Say why a mark cannot be true as the game's next one, and what to do."""
        if mark.kind in PLAY_KINDS and mark.kind not in self._accepts():
            return self._out_of_turn(mark)
        match mark.kind:
            case "team" if not mark.team:
                return "the team is empty; name its members"
            case "team":
                leader = [mark.participant] if mark.participant else []
                return self._not_playing(leader) or self._not_playing(mark.team)
            case "vote":
                return self._not_playing(mark.approve)
            case "mission" if (mark.fails or 0) > (size := len(self.proposals[-1].team)):
                return f"a team of {size} cannot play {mark.fails} fails; correct one of the two"
            case "out" if mark.participant and mark.role:
                return self._impossible_role(mark.participant, mark.role == "deceiver")
        return None

    def board(self) -> Board:
        players = len(self.players)
        went = [proposal for proposal in self.proposals if proposal.fails is not None]
        track = [
            Mission(
                number=number,
                size=rules.team_size(players, number),
                fails_needed=rules.fails_needed(players, number),
            )
            for number in range(1, max(rules.MISSIONS, len(went)) + 1)
        ]
        for index, gone in enumerate(went):
            track[index] = replace(
                track[index],
                size=len(gone.team),
                team=gone.team,
                fails=gone.fails,
                failed=gone.failed,
            )
        mission, attempt = self._next_turn()
        expects, winner = self._expects(), self._winner()
        return Board(
            proposals=list(self.proposals),
            missions=track,
            mission=mission,
            attempt=attempt if expects == "team" else attempt - 1,
            leader=self._next_leader(),
            team_size=rules.team_size(players, mission),
            expects=None if winner else expects,
            accepts=self._accepts(),
            winner=winner,
        )

    def _amend(self, **fields: object) -> None:
        self.proposals[-1] = replace(self.proposals[-1], **fields)

    def _playing(self) -> list[str]:
        return [player for player in self.players if player not in self.out]

    def _next_turn(self) -> tuple[int, int]:
        """Return the mission and the attempt of the next team."""
        if not self.proposals:
            return 1, 1
        last = self.proposals[-1]
        return (last.mission, last.attempt + 1) if last.fails is None else (last.mission + 1, 1)

    def _next_leader(self) -> str | None:
        if not self.proposals or (last := self.proposals[-1].leader) not in self.players:
            return None
        after = self.players.index(last) + 1
        order = self.players[after:] + self.players[:after]
        return next((player for player in order if player not in self.out), None)

    def _accepts(self) -> list[Literal["team", "vote", "mission"]]:
        kinds: list[Literal["team", "vote", "mission"]] = []
        if len(self.proposals) < MAX_PROPOSALS:
            kinds.append("team")
        if self.proposals and self.proposals[-1].approve is None:
            kinds.append("vote")
        if self.proposals and self.proposals[-1].fails is None:
            kinds.append("mission")
        return kinds

    def _expects(self) -> Literal["team", "vote", "mission"]:
        last = self.proposals[-1] if self.proposals else None
        if last is None or last.fails is not None or last.approved is False:
            return "team"
        return "mission" if last.approved else "vote"

    def _winner(self) -> Literal["deceivers", "loyal"] | None:
        results: Counter[bool | None] = Counter()
        for proposal in self.proposals:
            results[proposal.failed] += 1
            if proposal.failed is not None and results[proposal.failed] == rules.MISSIONS_TO_WIN:
                return "deceivers" if proposal.failed else "loyal"
        last = self.proposals[-1] if self.proposals else None
        hung = last and last.attempt == rules.ATTEMPTS and last.approved is False
        return "deceivers" if last and hung and last.fails is None else None

    def _out_of_turn(self, mark: Mark) -> str:
        if mark.kind == "team":
            return f"the limit is {MAX_PROPOSALS} teams in one game; start the next game"
        if not self.proposals:
            return f"a {mark.kind} needs a team, and this game has none yet; enter the team first"
        return (
            f"the latest team already has its {mark.kind}; "
            f"enter the next team first, or correct that {mark.kind}"
        )

    def _not_playing(self, ids: list[str]) -> str | None:
        for id_, times in Counter(ids).items():
            if id_ not in self._names:
                return f'there is no participant "{id_}"; use one of {", ".join(self.players)}'
            if id_ not in self.players:
                return f"{self._names[id_]} is not a player; name only players"
            if id_ in self.out:
                return f"{self._names[id_]} is out of the game; name only those still in it"
            if times > 1:
                return f"{self._names[id_]} is named twice; name each player once"
        return None

    def _impossible_role(self, player: str, deceiver: bool) -> str | None:
        if player not in self.players:
            return self._not_playing([player])
        if self.revealed.get(player, deceiver) != deceiver:
            return f"{self._names[player]} was revealed in the other role; correct that mark"
        if self.deceivers is None:
            return None
        side = self.deceivers if deceiver else len(self.players) - self.deceivers
        if sum(role == deceiver for id_, role in self.revealed.items() if id_ != player) < side:
            return None
        return (
            f"every {'deceiver' if deceiver else 'loyal player'} is revealed already, as the game "
            f"has {side}; correct a role, or the number of deceivers"
        )


def board(roster: Roster, marks: Iterable[Mark]) -> Board:
    """Return the board after one game's standing marks."""
    return Referee(roster, marks).board()


def objection(roster: Roster, marks: Iterable[Mark], mark: Mark) -> str | None:
    """Say why a mark cannot follow one game's standing marks, or return None if it can."""
    return Referee(roster, marks).objection(mark)
