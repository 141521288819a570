import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from analyzer.engine.liarrank.ranks import liar_rank

NAN = np.nan


def test_worked_example_of_algorithm_1():
    bank = np.array([[0.9, 0.5, 0.1, NAN], [0.3, 0.2, 0.1, 0.0], [0.8, 0.7, 0.4, 0.4]])[:, :, None]
    ranks = liar_rank(np.array([[0.4], [1.0], [-1.0], [NAN]]), bank)[:, 0]
    np.testing.assert_array_equal(ranks, [[3, 1, 3], [1, 1, 1], [4, 5, 5], [NAN] * 3])


@given(
    st.lists(st.integers(0, 4), min_size=2, max_size=2),
    st.lists(
        st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=8),
        min_size=1,
        max_size=5,
    ),
)
def test_equals_sorting_each_game_in_descending_order(player, games):
    bank = np.array([game + [(NAN, NAN)] * (8 - len(game)) for game in games])
    expected = [
        [sorted([value, *(p[h] for p in game)], reverse=True).index(value) + 1 for game in games]
        for h, value in enumerate(player)
    ]
    assert liar_rank(np.array([player], float), bank)[0].tolist() == expected
