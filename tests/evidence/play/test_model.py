import itertools

import numpy as np
import pytest

from analyzer.analysis.evaluation.metrics import aurocs
from analyzer.engine.board import Referee
from analyzer.evidence.fusion import play_probabilities
from analyzer.evidence.play import network
from analyzer.evidence.play.arrays import deceiver_sets
from analyzer.evidence.play.model import PlayModel
from analyzer.evidence.play.online import read_logged_games
from analyzer.evidence.play.reasons import play_reasons
from analyzer.evidence.play.story import moves
from bridge.messages import Mark, Seat
from tests.support.games import names, roster_of
from tests.support.play import mission, out, table, team, timed, vote


def random_play(seed):
    """Return a table and its marks under any house rules, with gaps and mistaken fails."""
    rng = np.random.default_rng(seed)
    n = int(rng.integers(3, 13))
    roster, marks = table(n, deceivers=int(rng.integers(1, n // 2 + 1))), []
    for _ in range(rng.integers(1, 12)):
        members = rng.permutation(roster.ids)[: rng.integers(1, n + 1)].tolist()
        leader = str(rng.choice(roster.ids)) if rng.random() < 0.8 else None
        marks.append(Mark(kind="team", participant=leader, team=members))
        if rng.random() < 0.7:
            marks.append(Mark(kind="vote", approve=[i for i in roster.ids if rng.random() < 0.5]))
        if rng.random() < 0.5:
            marks.append(mission(int(rng.binomial(len(members), 0.25))))
    return roster, timed(*marks)


@pytest.mark.parametrize("seed", range(12))
def test_any_play_gives_probabilities_that_no_later_mark_changes(seed):
    roster, marks = random_play(seed)
    whole, earlier = PlayModel().posterior(roster, Referee(roster, marks)), ()
    assert whole.path.sum(axis=1) == pytest.approx(roster.deceivers)
    for count, mark in enumerate(marks, start=1):
        referee = Referee(roster, marks[:count])
        so_far = PlayModel().posterior(roster, referee, earlier)
        earlier = so_far.weighed
        step = 3 * len(referee.proposals) - 2 + ("team", "vote", "mission").index(mark.kind)
        assert so_far.path[-1] == pytest.approx(whole.path[step], abs=1e-4)
    assert (so_far.log_weights == whole.log_weights).all()


@pytest.mark.parametrize("seed", range(4))
def test_it_does_not_matter_whose_seat_is_listed_first(seed):
    roster, marks = random_play(seed)
    turned = roster_of(
        np.roll(roster.ids, 2).tolist(), game=roster.game, deceivers=roster.deceivers
    )
    expected = np.roll(play_probabilities(roster, marks), 2)
    assert play_probabilities(turned, marks) == pytest.approx(expected, abs=1e-4)


def test_sums_over_cases_equal_a_plain_sum_over_every_hypothesis():
    cases = np.random.default_rng(0).normal(size=(1, 1, 5, *network.CASES))
    sets, leader, members = deceiver_sets(5, 2), 1, np.array([1.0, 1, 0, 1, 0])
    expected = np.zeros(len(sets))
    for (index, deceivers), merlin in itertools.product(enumerate(sets), [None, *range(5)]):
        if merlin is None or not deceivers[merlin]:
            roles = [network.MERLIN if i == merlin else int(deceivers[i]) for i in range(5)]
            total = cases[0, 0, range(5), roles[leader], int(deceivers @ members), roles].sum()
            expected[index] += np.exp(total) * (0.1 if merlin is None else 0.9 / 3)
    found = network.hypothesis_weights(cases, np.eye(5)[[leader]], members[None] @ sets.T, sets)
    assert network.set_weights(found, sets, 0.9)[0, 0] == pytest.approx(np.log(expected))


def test_a_players_reasons_add_up_to_their_move_from_the_base_rate():
    roster = table(5)
    marks = [team(1, "12"), vote("123"), mission(1), team(2, "345"), vote("345"), mission(1)]
    marks += [team(3, "13"), vote("135"), mission(2)]
    found = PlayModel().posterior(roster, Referee(roster, marks))
    reasons = play_reasons(found.play, found.path)
    moved = [sum(reason.effect for reason in own) for own in reasons]
    assert moved == pytest.approx([0.6, -0.4, 0.6, -0.4, -0.4])
    assert reasons[0][0].feature == "on 2 of 3 failed missions"
    assert [reason.feature for reason in reasons[1]] == ["cleared by the fails of others"]


def test_the_story_names_each_mark_with_the_scores_around_it():
    roster = roster_of([Seat(id="P1", name="Zoë"), *names(5)[1:]], game="avalon")
    marks = timed(team(1, "12"), vote("123"), Mark(kind="round"), mission(1), out(2, "loyal"))
    story = moves(roster, marks)
    assert [(move.second, move.words) for move in story] == [
        (1, "Zoë proposed Zoë and P2 for mission 1."),
        (2, "The table approved Zoë and P2: Zoë, P2 and P3 voted for the team."),
        (4, "Mission 1 failed, with one fail from Zoë and P2."),
        (5, "P2 was revealed as loyal."),
    ]
    assert [move.before for move in story[1:]] == [move.after for move in story[:-1]]
    assert (story[0].before["P1"], story[-1].after["P1"]) == pytest.approx((0.4, 1))


def test_the_shipped_model_finds_the_deceivers_of_the_latest_real_games(data):
    games = read_logged_games(data / "avalon/games.jsonl.gz")[-150:]
    scores = np.hstack([play_probabilities(game.roster(), game.marks()) for game in games])
    roles = np.hstack([np.isin(range(len(game.people)), game.deceivers) for game in games])
    assert aurocs(scores[None], roles[None])[0] > 0.9
