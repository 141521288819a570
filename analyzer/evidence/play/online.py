"""The public logs of online games that the shipped model learns from, as a host would mark them."""

import gzip
from pathlib import Path

import msgspec

from bridge.messages import Mark, Roster, Seat
from bridge.messages.roster import GameName

TESTING_FROM = 8_661  # the model is fitted on the games before this, and measured on the rest


class LoggedProposal(msgspec.Struct):
    leader: int
    team: list[int]
    approve: list[int]
    fails: int | None = None


class LoggedGame(msgspec.Struct):
    people: list[int]
    roles: list[str]
    deceivers: list[int]
    proposals: list[LoggedProposal]

    @property
    def ids(self) -> list[str]:
        return [f"P{seat + 1}" for seat in range(len(self.people))]

    @property
    def merlin(self) -> int | None:
        return self.roles.index("merlin") if "merlin" in self.roles else None

    def roster(self) -> Roster:
        seats = [Seat(id=id_) for id_ in self.ids]
        game: GameName = "resistance" if self.merlin is None else "avalon"
        return Roster(meeting="online", participants=seats, game=game)

    def marks(self, *, votes: bool = True, rejected: bool = True) -> list[Mark]:
        """Return what a host enters, who may leave out the votes and the rejected teams."""
        ids, marks = self.ids, []
        for logged in self.proposals:
            if logged.fails is None and not rejected:
                continue
            team = [ids[seat] for seat in logged.team]
            marks.append(Mark(kind="team", participant=ids[logged.leader], team=team))
            if votes:
                marks.append(Mark(kind="vote", approve=[ids[seat] for seat in logged.approve]))
            if logged.fails is not None:
                marks.append(Mark(kind="mission", fails=logged.fails))
        for second, mark in enumerate(marks, start=1):  # the logs have no times
            mark.second = second
        return marks


def read_logged_games(path: Path) -> list[LoggedGame]:
    """Read gzipped JSON lines, oldest game first."""
    return msgspec.json.Decoder(LoggedGame).decode_lines(gzip.decompress(path.read_bytes()))
