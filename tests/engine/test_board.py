import pytest

from analyzer.engine import rules
from analyzer.engine.board import MAX_PROPOSALS, board, objection
from bridge.messages import Seat
from tests.support.games import roster_of
from tests.support.play import mission, out, table, team, timed, vote


def test_the_rules_give_the_number_of_deceivers_unless_the_table_has_its_own():
    assert [rules.deceiver_count(table(n)) for n in range(2, 12)] == [
        None,
        1,
        1,
        2,
        2,
        3,
        3,
        3,
        4,
        4,
    ]
    assert rules.deceiver_count(table(7, deceivers=2)) == 2
    assert rules.deceiver_count(table(7, game=None)) is None


def test_the_board_knows_what_comes_next():
    marks = timed(team(5, "15"), vote("15"), team(1, "12"), vote("123"), mission(1))
    boards = [board(table(5), marks[:count]) for count in range(6)]
    assert [(b.mission, b.attempt, b.expects, b.leader, b.team_size) for b in boards] == [
        (1, 1, "team", None, 2),
        (1, 1, "vote", "P1", 2),
        (1, 2, "team", "P1", 2),
        (1, 2, "vote", "P2", 2),
        (1, 2, "mission", "P2", 2),
        (2, 1, "team", "P2", 3),
    ]
    went = boards[-1].proposals[1]
    assert (went.team_second, went.vote_second, went.mission_second) == (3, 4, 5)
    assert [m.failed for m in boards[-1].missions] == [True, None, None, None, None]


def test_the_lead_passes_over_moderators_and_players_who_are_out():
    roster = roster_of(["P1", Seat(id="host", player=False), "P2", "P3", "P4"], game="avalon")
    assert board(roster, [team(1, "12"), out(2)]).leader == "P3"


@pytest.mark.parametrize(
    ("players", "fails", "winner"),
    [(6, "0101", None), (6, "1101", "deceivers"), (7, "0101", "loyal"), (7, "1102", "deceivers")],
)
def test_the_fourth_mission_of_seven_needs_two_fails(players, fails, winner):
    marks = [mark for count in fails for mark in (team(1, "123"), mission(int(count)))]
    assert board(table(players), marks).winner == winner


def test_five_rejected_teams_lose_the_game_unless_the_last_goes_anyway():
    rejected = [team(1, "12"), vote("12")] * 5
    assert board(table(5), rejected).winner == "deceivers"
    assert board(table(5), [*rejected, mission(0)]).winner is None


@pytest.mark.parametrize(
    ("before", "mark", "cause"),
    [
        ([], vote("1"), "needs a team"),
        ([], team(1, ""), "team is empty"),
        ([], team(9, "12"), 'no participant "P9"'),
        ([], team(1, "22"), "P2 is named twice"),
        ([out(2)], team(1, "12"), "P2 is out"),
        ([team(1, "12")], mission(3), "a team of 2 cannot play 3 fails"),
        ([team(1, "12"), vote("")], vote("1"), "already has its vote"),
        ([team(1, "12"), mission(0)], mission(1), "already has its mission"),
        ([out(1, "deceiver"), out(2, "deceiver")], out(3, "deceiver"), "every deceiver"),
        ([out(1, "loyal")], out(1, "deceiver"), "the other role"),
        ([team(1, "12")] * MAX_PROPOSALS, team(1, "12"), "limit is 200 teams"),
    ],
)
def test_a_mark_that_cannot_be_true_is_refused(before, mark, cause):
    assert cause in objection(table(5), before, mark)


def test_house_rules_are_accepted():
    marks = [team(3, "12345"), vote(""), mission(5), team(3, "1"), mission(0), vote("12")] * 3
    assert not any(objection(table(5), marks[:at], mark) for at, mark in enumerate(marks))
    assert [played.size for played in board(table(5), marks).missions] == [5, 1] * 3
