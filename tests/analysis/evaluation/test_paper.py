"""Training measures what the engine measures."""

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from analyzer.analysis.evaluation import splits, training
from analyzer.analysis.findings.verdicts import findings
from analyzer.engine.graph.measures import network_measures
from analyzer.engine.graph.tally import Tally
from analyzer.engine.scoring import logit
from analyzer.evidence.gaze import model as gaze
from analyzer.evidence.gaze import paper
from analyzer.evidence.gaze.fitting import GazeMethod
from analyzer.evidence.method import Sample
from tests.support.datasets import simulated_game
from tests.support.games import random_game


def ragged_game(seed):
    """Return a game with ties, gaps in gaze and speech, and a player who goes out."""
    game = simulated_game(seed, players=5, seconds=130)
    game.looks, game.speaking = random_game(seed, 5, 130)
    rng = np.random.default_rng(seed)
    game.looks[1:][rng.random((129, 5)) < 0.3] = np.nan
    game.speaking[1:][rng.random((129, 5)) < 0.3] = np.nan
    game.looks[55:125, 1] = np.nan
    game.suspects[90:, 3] = False
    return game


@pytest.mark.parametrize("seed", range(3))
def test_the_papers_inputs_equal_the_engines(seed):
    game, tally = ragged_game(seed), Tally(5, 50)
    for second in list(game.seconds())[:70]:
        tally.add(second)
    live = network_measures(tally, game.suspects[69])
    (measured,) = paper.measure(game, np.array([[20, 70]]))
    np.testing.assert_allclose(measured[:, :4], live.features, atol=1e-7)
    np.testing.assert_allclose(measured[:, -1], live.rank * 5, atol=1e-6)
    means = game.tally(slice(20, 70)).means()
    np.testing.assert_allclose(means[:3], live.networks, atol=1e-9)


@pytest.mark.parametrize("deceivers", [None, 2])
def test_live_scores_equal_the_evaluated_ones(deceivers):
    games = [simulated_game(seed, seconds=600) for seed in range(2)]
    model, method, whole = (
        gaze.load(training.train(games, GazeMethod(), "m")),
        GazeMethod(),
        np.array([[0, 600]]),
    )
    assert len(model.parameters.weights) >= 5
    taught = [
        Sample(g, whole, method.measure(g, whole), g.deceiver, i) for i, g in enumerate(games)
    ]
    game, spans = ragged_game(0), splits.spans(130, [20, 60])
    game.roster.deceivers = deceivers
    tested = Sample(game, spans, method.measure(game, spans), np.full(5, np.nan), 0)
    (evaluated,) = method.fit(taught).predict([tested])["gaze"]
    assert np.isnan(evaluated).any() and np.nanstd(evaluated) > 0.001
    np.testing.assert_allclose(training.live_scores(model, game, spans), evaluated, atol=1e-6)


def test_the_five_input_classifier_is_a_linear_discriminant():
    rng, game = np.random.default_rng(0), simulated_game(0, seconds=1)
    y = rng.integers(0, 2, 400).astype(float)
    x = rng.normal(size=(400, 5)) + np.outer(y, [1, 0.5, 0, 0, -0.5])
    samples = [Sample(game, np.array([[0, 1]]), x[None], y[None], 0)]
    (found,) = paper.Discriminant.fit("it", samples).predict(samples)["it"]
    expected = LinearDiscriminantAnalysis().fit(x, y).decision_function(x)
    np.testing.assert_allclose(logit(found[0, 0]), expected, rtol=0.05, atol=0.1)


def verdicts(games):
    return {(f.claim.finding, f.claim.measure): f.verdict for f in findings(games)}


def test_findings_reproduce_where_the_papers_pattern_is_planted():
    games = [simulated_game(seed, effect=seed % 2) for seed in range(24)]
    for seed, game in enumerate(games):
        game.deceivers_won = seed % 2 == 0
    found = verdicts(games)
    # The simulation has no conscious camouflage: deceivers avoid each other while speaking too.
    assert found.pop(("F6", "speaking to")) == "does not reproduce"
    assert set(found.values()) == {"reproduces"}


def test_findings_say_what_is_missing_and_mistake_no_unpopularity_for_avoidance():
    games = [simulated_game(seed, seconds=300, effect=0) for seed in range(12)]
    for game in games:
        game.speaking[:] = np.nan
        game.looks[::2, :, :7] *= 1 - game.deceiver
        game.looks[..., -1] += 1 - game.looks.sum(axis=2)
    found = verdicts(games)
    assert found["F6", "looking"] == "does not reproduce"
    assert found["F2", "gaze entropy"] == "cannot be tested without outcomes"
    assert found["F3", "speaking"] == "cannot be tested without speech"


def test_a_few_games_tell_nothing_and_the_verdict_says_why():
    games = [simulated_game(seed, seconds=120) for seed in range(4)]
    for seed, game in enumerate(games):
        game.deceivers_won = seed == 0
    games[0].speaking[:] = np.nan
    causes = {claim: verdict.split(": ") for claim, verdict in verdicts(games).items()}
    assert {verdict for verdict, _ in causes.values()} == {"too few games to tell"}
    assert causes["F1", "gaze entropy"][1] == "deceivers won 1 of 4, and it needs 5"
    assert causes["F3", "speaking"][1] == "it could be measured in 3 of 4, and it needs 5"
    assert causes["F6", "looking"][1] == "there are 4, and it needs 5"


def test_a_wide_interval_does_not_show_that_roles_are_alike():
    games = [simulated_game(seed, seconds=120, effect=4) for seed in range(6)]
    for seed, game in enumerate(games):
        game.deceivers_won = True
        game.deceiver = game.deceiver if seed % 2 else 1 - game.deceiver
    assert verdicts(games)["F1", "gaze entropy"].startswith("too few games to tell: the interval")
