"""LiarRank: where a value would stand in a game."""

import numpy as np

from analyzer.common.arrays import Floats

TIE = 1e-9  # closer values differ only by the order in which they were summed


def liar_rank(values: Floats, bank: Floats) -> Floats:
    """Return Algorithm 1's positions [person, feature, game]; 1 is the highest value.

    `values` is [person, feature] and `bank` is [game, player, feature], with NaN for an empty seat.
    Equal values share the best position, so it is 1 plus the number of players above.
    """
    above = bank.transpose(1, 2, 0)[:, None] > values[:, :, None] + TIE
    return np.where(np.isnan(values)[:, :, None], np.nan, 1.0 + above.sum(axis=0))
