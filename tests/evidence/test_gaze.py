"""The default model, as the engine runs it."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from msgspec.structs import replace as changed

from analyzer.analysis.evaluation.splits import reseated
from analyzer.evidence.load import load_model
from analyzer.sources.simulation.game import simulate
from bridge.messages import Event, Mark, Seat
from tests.support.datasets import simulated_game
from tests.support.games import engine_of, play, roster_of


def suspicions(game):
    scorer = load_model().start(game.roster)
    return np.array([scorer.update(second, None).probability for second in game.seconds()])


def test_suspicion_starts_at_the_base_rate_and_moves_as_evidence_gathers():
    simulated = simulate(0, seconds=400)
    frames = play(engine_of(simulated.roster()), simulated.events())
    base = frames[0].base_rate
    moved = [max(abs(s.suspicion - base) for s in f.participants.values()) for f in frames]
    assert base == pytest.approx(0.4, abs=0.01)
    assert moved[0] == 0 and max(moved[:20]) < 0.01 < moved[-1] < 0.1
    for score in frames[-1].participants.values():
        assert score.interval[0] < score.suspicion < score.interval[1]
        effects = [abs(reason.effect) for reason in score.reasons]
        assert effects == sorted(effects, reverse=True) and effects


def test_reasons_name_what_was_measured():
    game = simulated_game(0, seconds=300)
    game.looks[:, 1:] = np.eye(9)[0]
    scorer = load_model().start(game.roster)
    last = [scorer.update(second, None) for second in game.seconds()][-1]
    assert {r.feature: r.effect for r in last.reasons[0]}["was watched more"] < 0


@pytest.mark.parametrize("players", [3, 8, 100])
def test_suspicions_sum_to_the_number_of_deceivers_when_it_is_given(players):
    game = simulated_game(1, players=players, seconds=80)
    game.roster.deceivers = 2
    scores = suspicions(game)
    assert scores[0] == pytest.approx(2 / players)
    assert scores.sum(axis=1) == pytest.approx(2, abs=1e-5)
    assert np.ptp(scores[-1]) > 0


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_the_seats_changes_nothing(seed):
    game = simulated_game(seed, seconds=100)
    game.looks = (game.looks + np.roll(game.looks, 1, axis=0)) / 2  # with ties
    order = np.random.default_rng(seed).permutation(7)
    assert suspicions(reseated(game, order)) == pytest.approx(suspicions(game)[:, order])


def test_binary_weighted_and_live_looks_give_the_same_scores():
    game = simulated_game(2, seconds=150)
    soft = game.looks + 0.5 * np.random.default_rng(0).random(game.looks.shape) * (1 - np.eye(7, 9))
    laptop = game.looks.copy()
    laptop[..., -2], laptop[..., -1] = laptop[..., -2:].sum(axis=2), 0
    for looks in (soft / soft.sum(axis=2, keepdims=True), laptop):
        assert suspicions(replace(game, looks=looks)) == pytest.approx(suspicions(game), abs=2e-3)


def test_a_gap_in_a_feed_leaves_that_score_where_it_was():
    game = simulated_game(3, seconds=400)
    game.looks[100:300, 2] = game.speaking[100:300, 2] = np.nan
    scores = suspicions(game)[:, 2]
    assert set(scores[99:300]) == {scores[99]}
    assert scores[-1] != scores[99]


def test_a_call_gets_null_and_the_reason():
    events = [[Event(participant=id_, second=0, speaking=1.0) for id_ in "abc"]]
    (frame,) = play(engine_of(roster_of("abc", layout="call")), events)
    for score in frame.participants.values():
        assert (score.suspicion, score.unscored) == (None, "gaze is unknown in a call")


def test_a_moderator_and_a_player_who_is_out_are_not_ranked():
    simulated = simulate(4, players=6, seconds=120)
    roster = simulated.roster()
    seats = [Seat(id="P1", player=False), *roster.participants[1:]]
    out = Mark(kind="out", participant="P2", second=60)
    engine = engine_of(changed(roster, participants=seats, deceivers=2), [out])
    scores = list(play(engine, simulated.events())[-1].participants.values())
    assert [score.unscored for score in scores[:2]] == ["not a player", "out of the game"]
    assert np.mean([score.suspicion for score in scores[2:]]) == pytest.approx(2 / 5, abs=1e-4)


def test_the_default_needs_no_heavy_library():
    code = "import sys, analyzer.evidence.load as m; m.load_model(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"scipy", "sklearn", "onnxruntime", "pandas", "networkx"}.isdisjoint(loaded)
