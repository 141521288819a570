import itertools
from dataclasses import dataclass

import numpy as np
import pytest

from analyzer.engine.core import Engine
from analyzer.engine.scoring import Suspicion
from analyzer.evidence.fusion import FusedModel, play_probabilities
from analyzer.evidence.load import load_model
from analyzer.sources.simulation.game import simulate
from bridge.errors import UserError
from bridge.messages import Mark, ModelSummary, Roster, Seat
from tests.support.games import engine_of, names, play, roster_of
from tests.support.play import mission, out, table, team, timed, vote


@dataclass
class Fixed:
    """A model of behaviour that always says the same."""

    probability: list[float]
    base_rate: float = 0.4
    summary = ModelSummary(name="fixed", calibrated=True)

    def start(self, roster):
        return self

    def update(self, second, window):
        assert second.scored
        return Suspicion(np.array(self.probability), [None] * 5, self.base_rate)


def frames_of(roster, marks, model=None, seconds=None):
    """Score a meeting in which no camera sees anyone."""
    engine = Engine(roster, FusedModel(model) if model else load_model())
    for mark in marks:
        engine.feed(mark)
    return play(engine, [[]] * (seconds or len(marks) + 1))


def scores(frame):
    return [score.suspicion for score in frame.participants.values()]


def two_failed():
    return timed(team(1, "12"), vote("123"), mission(1), team(2, "234"), mission(1))


@pytest.mark.parametrize("layout", ["table", "call"])
def test_play_needs_no_camera_and_each_mark_counts_from_its_own_second(layout):
    frames = frames_of(table(5, layout=layout), two_failed(), seconds=8)
    assert scores(frames[0]) == [0.4] * 5 and not frames[0].likeliest
    assert [scores(a) != scores(b) for a, b in itertools.pairwise(frames)] == [True] * 5 + [
        False
    ] * 2
    assert all(sum(scores(frame)) == pytest.approx(2, abs=1e-3) for frame in frames)
    assert "on both failed missions" in [r.feature for r in frames[-1].participants["P2"].reasons]
    chances = [likely.probability for likely in frames[-1].likeliest]
    assert chances == sorted(chances, reverse=True) and len(chances) == 5
    assert all({"P1", "P2"} & set(likely.deceivers) for likely in frames[-1].likeliest)
    assert [frames[at].stage for at in (2, 3, 5)] == [
        "before any mission",
        "after 1 mission",
        "after 2 missions",
    ]
    assert frames[3].model.auroc < frames[5].model.auroc < 0.75


def test_a_mark_counts_in_a_pause_and_none_counts_after_the_end():
    marks = timed(Mark(kind="pause"), team(1, "12"), mission(2), Mark(kind="end"))
    frames = frames_of(table(5), marks, Fixed([0.4] * 5))
    assert not frames[3].scored and scores(frames[3]) == [1, 1, 0, 0, 0]
    revealed = frames_of(table(5), timed(Mark(kind="end"), out(1, "deceiver")))
    assert scores(revealed[-1]) == [0.4] * 5


def test_behaviour_at_chance_moves_nothing():
    alone = scores(frames_of(table(5), two_failed())[-1])
    for chance in (
        Fixed([0.25] * 5, 0.25),
        Fixed([np.nan] * 5),
        Fixed([0.1, 0.6] + [0.1] * 3, None),
    ):
        assert scores(frames_of(table(5), two_failed(), chance)[-1]) == alone


def test_behaviour_multiplies_the_odds_from_play():
    behaviour = [0.8, 0.4, 0.4, 0.4, np.nan]  # 4 to 1 against 2 to 3 is a ratio of 6
    alone = play_probabilities(table(5), two_failed())[0]
    frame = frames_of(table(5), two_failed(), Fixed(behaviour))[-1]
    assert scores(frame)[0] == pytest.approx(6 * alone / (6 * alone + 1 - alone), abs=1e-4)
    joined = play_probabilities(table(5), two_failed(), np.array(behaviour), 0.4)
    assert scores(frame) == joined.round(4).tolist()


@pytest.mark.parametrize("game", ["avalon", None])
def test_a_revealed_role_settles_its_player_and_moves_the_others(game):
    marks = timed(out(1, "deceiver"), out(2), out(3, "loyal"), out(4, "deceiver"))
    frames = frames_of(table(5, game=game, deceivers=2), marks)
    assert scores(frames[1]) == scores(frames[2]) == [1, 0.25, 0.25, 0.25, 0.25]
    assert scores(frames[3]) == [1, 0.3333, 0, 0.3333, 0.3333]
    assert scores(frames[4]) == [1, 0, 0, 1, 0]
    assert frames[4].participants["P1"].reasons[0].feature == "revealed as a deceiver"


def test_a_revealed_role_counts_at_a_table_of_any_size():
    frame = frames_of(table(41, game=None, deceivers=11), timed(out(1, "deceiver")))[-1]
    assert scores(frame) == [1] + [0.25] * 40


def test_with_no_game_play_moves_no_score_and_the_frame_says_why():
    game = simulate(0, players=5, seconds=40)
    alone = play(Engine(game.roster(), load_model().behaviour), game.events())
    marked = play(engine_of(game.roster(), two_failed()), game.events())
    assert [frame.participants for frame in marked] == [frame.participants for frame in alone]
    assert marked[-1].board is None and "until game is set" in marked[-1].notice


def test_a_loyal_players_fail_leaves_finite_scores_and_a_notice():
    frames = frames_of(table(6), timed(team(1, "12"), mission(2), team(2, "345"), mission(1)))
    assert frames[-2].notice is None and "No set of deceivers fits" in frames[-1].notice
    assert sum(scores(frames[-1])) == pytest.approx(2, abs=1e-3) and scores(frames[-1])[5] == 0


def test_an_undone_mark_leaves_no_trace():
    wrong = Mark(kind="team", second=6, team=["P5"], id="wrong")
    engine = engine_of(table(5), [*two_failed(), wrong])
    *_, before, after = play(engine, [[]] * 7)
    engine.feed(Mark(kind="undo", undoes="wrong", second=7))
    assert scores(play(engine, [[]])[0]) == scores(before) != scores(after)


def test_a_moderator_is_no_suspect_and_changes_nothing():
    roster = roster_of([Seat(id="host", player=False), *names(5)], game="resistance")
    frame = frames_of(roster, two_failed())[-1]
    assert scores(frame) == [None, *scores(frames_of(table(5), two_failed())[-1])]


def test_play_outlasts_a_change_of_seats():
    engine = engine_of(table(6), timed(team(1, "12"), mission(2)))
    play(engine, [[]] * 3)
    engine.feed(roster_of(["P7", "P2", "P1", "P3", "P4"], game="resistance"))
    assert scores(play(engine, [[]])[0]) == [0, 1, 1, 0, 0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("players", range(1, 4))
def test_an_open_table_has_no_scores_until_it_fills(players):
    seats = [Seat(id=id_) for id_ in names(players)]
    roster = Roster(meeting="m", participants=seats, game="avalon", deceivers=3, open=True)
    frame = frames_of(roster, [])[0]
    assert scores(frame) == [None] * players and frame.board.expects == "team"


def test_a_table_with_too_many_sets_is_refused_with_the_limit():
    with pytest.raises(UserError, match="limit is 20,000 possible sets"):
        load_model().start(table(19))
