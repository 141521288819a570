import numpy as np
import pytest
from sklearn import metrics as reference

from analyzer.analysis.evaluation import metrics

RNG = np.random.default_rng(0)
ROLES = RNG.integers(0, 2, 120).astype(float)
SCORES = (RNG.random(120) + 0.3 * ROLES).round(1)
GAMES = np.arange(120) // 6


def test_auroc_equals_scikit_learns_for_each_labelling():
    roles = np.array([ROLES, 1 - ROLES, ROLES[::-1]])
    expected = [reference.roc_auc_score(labels, SCORES) for labels in roles]
    assert metrics.aurocs(SCORES[None], roles) == pytest.approx(expected)


def test_a_resample_weighs_whole_groups_of_games():
    draws = metrics.resamples(np.arange(20) // 2, np.random.default_rng(1))
    assert (draws[:, ::2] == draws[:, 1::2]).all()
    draw, weights = draws[0], draws[0][GAMES]
    pairs = (weights @ ROLES) * (weights @ (1 - ROLES))
    assert draw @ metrics.wins(SCORES, ROLES, GAMES, 20) @ draw / pairs == pytest.approx(
        reference.roc_auc_score(ROLES, SCORES, sample_weight=weights)
    )


def test_decisions_equal_scikit_learns():
    flagged = (SCORES > 0.6).astype(float)
    found = metrics.decisions(flagged, ROLES)
    expected = reference.precision_recall_fscore_support(ROLES, flagged, average="binary")[:3]
    assert (found["precision"], found["recall"], found["f1"]) == pytest.approx(expected)
    rates = reference.confusion_matrix(ROLES, flagged, normalize="true")
    assert (found["fpr"], found["fnr"]) == pytest.approx((rates[0, 1], rates[1, 0]))


def test_tied_top_suspects_share_the_credit():
    scores, roles = np.array([1, 1, 0, 0, 2, 0.0]), np.array([1, 0, 0, 0, 1, 0.0])
    assert metrics.top_suspect(scores, roles, np.arange(6) // 3) == pytest.approx((0.75, 1 / 3))


def test_a_p_value_counts_every_test():
    null = np.array([[3, 0, 0], [0, 3, 0.0]])
    alone, together = metrics.p_values(np.array([2, 4.0]), null)
    assert (alone.tolist(), together.tolist()) == ([0.5, 0.25], [0.75, 0.25])
