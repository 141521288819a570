import pytest

from analyzer.engine.board import board
from analyzer.engine.game_state import games, standing, state_at
from analyzer.engine.mark_rules import accepted, judge
from bridge.messages import Mark
from tests.support.games import names, roster_of

ROSTER = roster_of(names(5), game="resistance")


class Host:
    """Makes a mark every five seconds."""

    def __init__(self):
        self.recorded, self.second = [], 0

    def __call__(self, kind, *, after_s=5, **fields):
        self.second += after_s
        mark = Mark(kind=kind, second=self.second, **{"id": f"{kind}{self.second}"} | fields)
        self.ruling = judge(ROSTER, self.recorded, mark)
        self.recorded += self.ruling.marks
        return self.ruling.outcome

    @property
    def state(self):
        return state_at(self.recorded, self.second)


@pytest.fixture
def host():
    host = Host()
    assert host("start") == "applied"
    return host


def test_an_ended_game_takes_no_more_until_its_end_is_undone(host):
    host("end", id="end")
    assert accepted(ROSTER, host.state) == ["start", "roles", "look", "undo"]
    assert [host(kind) for kind in ("resume", "round", "pause", "end")] == ["refused"] * 4
    assert host("team", team=["P1", "P2"]) == "refused"
    assert host("undo", undoes="end") == "applied"
    assert (host.state.phase, host("round"), host.state.round) == ("playing", "applied", "2")


def test_a_double_tap_is_one_round(host):
    assert [host("round"), host("round", after_s=1), host("round")] == [
        "applied",
        "refused",
        "applied",
    ]
    assert host.state.round == "3"


def test_a_start_in_mid_game_is_a_question_and_can_be_undone(host):
    assert host("start") == "questioned"
    assert host("start", confirmed=True, id="again") == "applied"
    assert host.state.game.name == "2"
    host("undo", undoes="again")
    assert (host.state.game.name, host.state.phase) == ("1", "playing")


def test_the_wrong_player_comes_back(host):
    host("out", participant="P2", id="slip")
    assert host("out", participant="P2") == "refused"
    host("undo", undoes="slip")
    assert host.state.out == set()
    assert host("undo", undoes="slip") == "refused"


def test_roles_of_the_wrong_number_or_game_are_not_saved(host):
    assert host("roles", deceivers=names(5)) == "questioned"
    assert "has 2 deceivers, and you named 5" in host.ruling.reason
    assert host("roles", deceivers=["P1", "P2"], game="7") == "refused"
    assert games(host.recorded)[0].roles is None


def test_roles_stay_with_their_game_when_an_earlier_start_is_undone(host):
    host("start", confirmed=True, id="slip")
    host("start", confirmed=True)
    host("roles", deceivers=["P1", "P2"])
    host("undo", undoes="slip")
    assert [(game.name, bool(game.roles)) for game in games(host.recorded)] == [("1", 0), ("3", 1)]


def test_a_team_is_corrected_in_its_place_and_undone_with_its_mission(host):
    host("team", team=["P1", "P2"])
    host("team", team=["P3", "P4"], id="team")
    host("mission", fails=2)
    assert host("team", team=["P3"], replaces="team") == "refused"  # two fails need two members
    assert host("team", team=["P3", "P5"], replaces="team", id="fixed") == "applied"
    proposals = board(ROSTER, standing(host.recorded)).proposals
    assert [(p.team, p.fails) for p in proposals] == [(["P1", "P2"], None), (["P3", "P5"], 2)]
    host("undo", undoes="fixed")
    proposals = board(ROSTER, standing(host.recorded)).proposals
    assert [(p.team, p.fails) for p in proposals] == [(["P1", "P2"], None)]
