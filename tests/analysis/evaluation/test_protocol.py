"""The protocol finds what is there, and nothing else."""

from types import SimpleNamespace

import numpy as np
import pytest

from analyzer.analysis.evaluation import splits, training
from analyzer.analysis.evaluation.protocol import Experiment
from analyzer.evidence.gaze.fitting import GazeMethod
from analyzer.setup.labels import Label
from tests.support.datasets import simulated_game


def short_games(count, persons=lambda game, seat: None):
    games = [simulated_game(seed, players=4, seconds=5) for seed in range(count)]
    for number, game in enumerate(games):
        for seat, id_ in enumerate(game.roster.ids):
            game.labels[id_] = Label("", game.name, id_, None, persons(number, seat))
    return games


def overlaps(games):
    """Return the evaluation, and how many tested persons' roles each fold was taught."""
    counts = []

    def fit(taught):
        known = {p for s in taught for p in np.array(s.game.persons)[~np.isnan(s.deceiver)]}

        def predict(tested):
            assert all(np.isnan(sample.deceiver).all() for sample in tested)
            assert {s.game.name for s in taught}.isdisjoint(s.game.name for s in tested)
            counts.append(len(known & {p for sample in tested for p in sample.game.persons}))
            return {"guess": [np.full((1, 4), 0.5)] * len(tested)}

        return SimpleNamespace(predict=predict)

    experiment = Experiment(games)
    experiment.cross_validate(fit, [None] * len(games))
    return experiment.evaluation(), counts


@pytest.mark.parametrize(
    "persons",
    [lambda game, seat: f"{game // 2}-{seat}", lambda game, seat: str(3 * game + seat)],
    ids=["tables that play twice", "a chain in which each game shares a player with the next"],
)
def test_nobody_is_on_both_sides_of_a_split(persons):
    evaluation, counts = overlaps(short_games(10, persons))
    assert (evaluation.split, counts) == ("game and person", [0] * 5)


def test_one_circle_of_friends_is_split_by_game_and_told_so():
    evaluation, _ = overlaps(short_games(5, lambda game, seat: str(seat)))
    assert evaluation.split == "game"
    assert "these people only" in evaluation.notes[0]


def test_without_persons_the_result_says_what_could_leak():
    evaluation, _ = overlaps(short_games(5))
    assert evaluation.split == "game"
    assert 'no "person" in 5 of 5 games' in evaluation.notes[0]


def test_seat_numbers_cannot_help():
    games = short_games(60)
    for game in games:
        game.deceiver = np.array([0, 0, 0, 1.0])
    experiment = Experiment(games)
    experiment.add("seat", [np.arange(4.0)[None]] * 60)
    (result,) = experiment.evaluation().results
    assert result.ci95[0] < 0.5 < result.ci95[1]


def test_roles_are_permuted_within_games_or_between_groups_of_single_speakers():
    games, rng = short_games(6), np.random.default_rng(0)
    games[0].deceiver[0] = np.nan
    for game, roles in zip(games, splits.labellings(games, np.arange(6), 50, rng), strict=True):
        np.testing.assert_array_equal(np.sort(roles), np.tile(np.sort(game.deceiver), (51, 1)))
        assert (np.isnan(roles) == np.isnan(game.deceiver)).all() and np.nanstd(roles[:, 1]) > 0
    for number, game in enumerate(games):
        game.deceiver = np.array([number < 2], float)
    roles = np.hstack(splits.labellings(games, np.arange(6) // 2, 50, rng))
    assert (roles[:, ::2] == roles[:, 1::2]).all() and len(np.unique(roles, axis=0)) == 3


@pytest.fixture(scope="module")
def planted():
    games = [simulated_game(seed, seconds=900) for seed in range(12)]
    for number, game in enumerate(games):
        game.deceivers_won = number < 5
    return games


def test_planted_effects_are_found(planted):
    evaluation = training.evaluate(planted, GazeMethod(), [60])
    rows = {(result.method, result.window_s): result for result in evaluation.results}
    for name in ("gaze", "five-input classifier", "deceptionrank live"):
        whole = rows[name, None]
        assert whole.auroc >= 0.85 and whole.p_value < 0.01 and whole.top_suspect > 0.9
        assert 0.5 < rows[name, 60].auroc < whole.auroc
    assert (
        rows["gaze", None].brier < 0.1 < rows["gaze", 60].brier < rows["gaze", 60].brier_base_rate
    )
    outcomes = {(result.outcome, result.games) for result in evaluation.by_outcome}
    assert outcomes == {("deceivers won", 5), ("deceivers lost", 7)}


def test_with_shuffled_roles_nothing_is_found_and_little_is_claimed(planted):
    results = training.evaluate(planted, GazeMethod(), [300], shuffle_roles=True).results
    assert min(result.p_value for result in results) > 0.05
    assert all(r.brier < r.brier_base_rate + 0.002 for r in results if r.method == "gaze")


def test_three_games_that_agree_by_luck_claim_no_certainty():
    experiment = Experiment([simulated_game(seed, seconds=5) for seed in range(3)], windows_s=())
    experiment.add("lucky", [game.deceiver[None] for game in experiment.games])
    (result,) = experiment.evaluation().results
    assert result.auroc == 1
    assert result.ci95[0] < 0.7
