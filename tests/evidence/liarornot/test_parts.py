import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from analyzer.evidence.liarornot.classifiers import TREE_DEPTH
from analyzer.evidence.liarornot.fitting import classifiers, fusion, selection
from analyzer.evidence.liarornot.fitting.channels import bin_edges
from analyzer.evidence.liarornot.fitting.experts import MAX_BANK_GAMES, reference_bank
from analyzer.evidence.liarornot.fusion import fuse
from tests.support.liars import roster_of

GROUPS = np.arange(120) // 6
ROLES = (np.arange(120) % 2).astype(float)


def noise(seed, width):
    return np.random.default_rng(seed).normal(size=(len(ROLES), width))


@pytest.mark.parametrize("name", classifiers.CLASSIFIERS)
def test_each_classifier_learns_and_ignores_a_constant(name):
    train, test = (np.c_[noise(seed, 3) + ROLES[:, None], np.ones(120)] for seed in (0, 1))
    scores = classifiers.CLASSIFIERS[name](train, ROLES).score(test)
    assert roc_auc_score(ROLES, scores) > 0.8
    assert 0.4 < scores.mean() < 0.6


def test_arrays_score_as_scikit_learn_does(monkeypatch):
    raw, asked = (noise(seed, 4) * 5 + ROLES[:, None] + 3 for seed in (0, 1))
    x, scaled = ((points - raw.mean(axis=0)) / raw.std(axis=0) for points in (raw, asked))
    fit = classifiers.CLASSIFIERS

    def same(ours, theirs):
        np.testing.assert_allclose(ours, theirs[:, 1], atol=1e-6)

    forest = RandomForestClassifier(5, max_depth=TREE_DEPTH, random_state=0).fit(raw, ROLES)
    same(classifiers.forest_arrays(forest).score(asked), forest.predict_proba(asked))
    nearest = KNeighborsClassifier(11).fit(x, ROLES)
    same(fit["k-NN"](raw, ROLES).score(asked), nearest.predict_proba(scaled))
    logistic = LogisticRegression().fit(x / 2, ROLES)
    same(fit["logistic regression"](raw, ROLES).score(asked), logistic.predict_proba(scaled / 2))
    bayes = fit["naive Bayes"](raw, ROLES)
    bayes.temperature = 1
    smoothed = GaussianNB(var_smoothing=classifiers.VARIANCE_FLOOR).fit(x, ROLES)
    same(bayes.score(asked), smoothed.predict_proba(scaled))


def test_the_screen_equals_refitting_without_each_group():
    x = noise(0, 3)
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    parts = selection.screen(x, ROLES, GROUPS).parts
    for group in np.unique(GROUPS):
        held = group == GROUPS
        honest, deceiving = (z[~held & (role == ROLES)].mean(axis=0) for role in (0, 1))
        expected = (z[held] - (honest + deceiving) / 2) * (deceiving - honest)
        np.testing.assert_allclose(parts[held], expected)


def test_selection_finds_what_was_planted():
    x = noise(0, 24)
    x[:, [4, 5, 18, 19]] += 1.5 * ROLES[:, None]
    subset = selection.best_subset(x, np.arange(24) // 2, ROLES, GROUPS).columns
    assert {4, 5, 18, 19} <= set(subset) and len(subset) <= 6
    assert {4, 5, 18, 19} <= set(selection.best_columns(x, ROLES, GROUPS).columns)


def test_bins_hold_about_the_same_and_none_is_empty():
    assert bin_edges(np.ones(64), 4) == [0, 16, 32, 48, 64]
    assert bin_edges(np.r_[97, 2, 1, np.zeros(61)], 6) == [0, 1, 64]
    assert bin_edges(np.zeros(64), 4) == []


def test_the_bank_pads_small_games_and_has_a_limit():
    bank = reference_bank(np.array([[3.0], [1.0], [2.0]]), np.array([7, 7, 9]))
    np.testing.assert_array_equal(bank[:, :, 0], [[1, 3], [2, np.nan]])
    assert len(reference_bank(noise(0, 1), np.arange(120))) == MAX_BANK_GAMES


def test_a_missing_channel_is_left_out_of_the_fusion():
    scores = np.array([[0.8, 0.4, 0.1], [0.8, np.nan, 0.1], [np.nan] * 3])
    np.testing.assert_allclose(fuse(scores, np.array([0.6, 0.2, 0.2])), [0.58, 0.625, np.nan])


def test_the_weight_goes_to_the_channel_that_knows():
    scores = 0.5 + 0.1 * noise(0, 3)
    scores[:, 1] += 0.2 * ROLES
    weights = fusion.best_weights(scores, ROLES)
    assert weights[1] >= 0.6 and weights.sum() == pytest.approx(1)


def calibrated(seed, shift):
    """Return the probabilities of new players, after choosing among many scores."""
    scores, new = (0.5 + 0.1 * noise([seed, k], 30).reshape(-1, 3, 10) for k in (0, 1))
    for part in (scores, new):
        part[:, 0] += shift * (ROLES[:, None] - 0.5)
    fused = fusion.left_out_fusion(scores, ROLES, GROUPS % 4)
    calibration = fusion.calibrate(fused, ROLES, GROUPS, np.full(120, 600))
    best = fusion.best_candidates(scores, ROLES)
    weights = fusion.best_weights(fusion.picked(scores, best), ROLES)
    fused = fuse(fusion.picked(new, best), weights)
    return calibration.estimate(fused, np.full(120, 600), ROLES >= 0, roster_of(6)).probability


def test_the_best_of_many_useless_scores_is_shrunk_to_the_base_rate():
    assert all((calibrated(seed, 0) == 0.5).all() for seed in range(20))
    assert np.mean((calibrated(0, 0.2) - ROLES) ** 2) < 0.15


def test_suspicion_starts_at_the_base_rate_and_grows_with_the_footage():
    fused = 0.4 + 0.1 * noise(0, 1)[:, 0] + 0.2 * ROLES
    calibration = fusion.calibrate(fused, ROLES, GROUPS, np.full(120, 600))
    present_s = np.array([0, 60, 600, 6000])
    evidence = (np.full(4, 0.7), present_s, present_s >= 0)
    base, suspicion, interval, _ = calibration.estimate(*evidence, roster_of(4))
    assert calibration.estimate(*evidence, roster_of(4, deceivers=1)).probability.sum() == (
        pytest.approx(1)
    )
    assert base == 0.5 == pytest.approx(suspicion[0])
    assert suspicion[0] < suspicion[1] < suspicion[2] == suspicion[3]
    assert (interval[1:, 0] < suspicion[1:]).all() and (suspicion[1:] < interval[1:, 1]).all()
