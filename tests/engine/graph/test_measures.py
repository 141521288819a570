import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from analyzer.engine.graph.deceptionrank import literal_rank, ndin
from analyzer.engine.graph.measures import network_measures
from analyzer.engine.graph.tally import Tally
from analyzer.engine.second import Second
from tests.engine.graph import paper
from tests.support.games import names, random_game


def second_of(index, looks, speaking, present=None):
    n = len(speaking)
    everyone = np.ones(n, bool)
    present = everyone if present is None else present
    return Second(index, tuple(names(n)), [None] * n, present, looks, speaking, speaking, everyone)


def standing_after(looks, speaking, window_s=None):
    tally = Tally(looks.shape[1], window_s)
    for index in range(len(looks)):
        tally.add(second_of(index, looks[index], speaking[index], ~np.isnan(looks[index, :, 0])))
    return network_measures(tally, np.ones(looks.shape[1], bool))


def assert_matches_paper(result, looks, speaking):
    close = {"atol": 1e-9, "rtol": 0}
    ffdins = paper.networks(looks, speaking)
    features = paper.features(looks, speaking)
    prior = paper.prior(features)
    assert_allclose(np.nan_to_num(result.networks), ffdins.mean(axis=1), **close)
    assert_allclose(result.features, features, **close)
    assert_allclose(result.prior, prior, **close)
    assert_allclose(result.rank, paper.live_rank(ffdins[0], prior), **close)
    for mean, each in zip(result.networks, ffdins, strict=True):
        rank = literal_rank(ndin(mean), result.prior)
        assert_allclose(rank, paper.deception_rank(each, prior), **close)


@settings(max_examples=15)
@given(st.integers(0, 2**32), st.integers(3, 8), st.sampled_from([None, 2, 7, 15]))
def test_every_second_equals_the_paper_from_scratch(seed, n, window_s):
    looks, speaking = random_game(seed, n, 25)
    tally = Tally(n, window_s)
    for end in range(1, len(looks) + 1):
        tally.add(second_of(end - 1, looks[end - 1], speaking[end - 1]))
        span = slice(max(end - (window_s or end), 0), end)
        assert_matches_paper(network_measures(tally, np.ones(n, bool)), looks[span], speaking[span])


def test_ten_hours_leave_no_drift():
    looks, speaking = random_game(0, 4, 36_000)
    speaking *= np.random.default_rng(1).random(speaking.shape)
    after = standing_after(looks, speaking, 60)
    fresh = standing_after(looks[-60:], speaking[-60:], 60)
    assert_array_equal(after.rank, fresh.rank)
    assert_matches_paper(after, looks[-60:], speaking[-60:])


@pytest.mark.parametrize("n", [4, 5, 6, 8, 12])
def test_two_who_avoid_each_other_rank_highest_when_total_gaze_is_equal(n):
    weights = np.zeros((n, n + 2))
    weights[:2, 2:n] = weights[2:n, :2] = 1 / (n - 2)
    weights[2:n, 2:n] = (1 - 2 / (n - 2)) / (n - 3) * (1 - np.eye(n - 2))
    if n == 4:  # the other two would have no gaze left for each other
        weights[2:, :4] = [[1 / 3, 1 / 3, 0, 1 / 3], [1 / 3, 1 / 3, 1 / 3, 0]]
    assert_allclose(weights.sum(axis=1), 1)
    result = standing_after(np.array([weights] * 60), np.zeros((60, n)))
    assert result.rank[:2].min() > 1.5 * result.rank[2:].max()
    assert_allclose(literal_rank(ndin(result.networks[0]), result.prior), 1 / n)


def test_the_pair_stands_out_from_one_noisy_minute():
    n, found = 6, 0
    weights = 1 - np.eye(n, n + 2)
    weights[:, n:] = weights[0, 1] = weights[1, 0] = 0
    for seed in range(30):
        rng = np.random.default_rng(seed)
        looks = rng.multinomial(1, weights / weights.sum(axis=1, keepdims=True), (60, n))
        rank = standing_after(looks.astype(float), 1.0 * (rng.random((60, n)) < 0.2)).rank
        found += set(np.argsort(rank)[-2:]) == {0, 1}
    assert found >= 28


def test_a_dead_camera_does_not_read_as_avoidance():
    changes = []
    for seed in range(40):
        looks, speaking = random_game(seed, 5, 60)
        whole = standing_after(looks, speaking)
        looks[25:35, 0] = speaking[25:35, 0] = np.nan
        changes.append(standing_after(looks, speaking).rank[0] - whole.rank[0])
    assert np.mean(changes) < 0.01


def test_someone_never_seen_has_no_rank():
    looks, speaking = random_game(0, 4, 20)
    looks[:, 2] = np.nan
    result = standing_after(looks, speaking)
    assert np.isnan(result.rank[2]) and np.isnan(result.networks[0, 2]).all()
    assert np.nansum(result.rank) == pytest.approx(1)
