"""What a tally says about each person: networks, the paper's four features, prior and rank."""

from dataclasses import dataclass

import numpy as np

from analyzer.common.arrays import Bools, Floats
from analyzer.engine.graph import deceptionrank
from analyzer.engine.graph.tally import LOOK_AT, WATCHED_SPEAKING, Tally

FEATURES = ("speaking", "gaze_entropy", "watched", "watched_speaking")
NETWORKS = ("look_at", "speak_to", "listen_to")
GAZE_ENTROPY = FEATURES.index("gaze_entropy")


@dataclass(slots=True)
class NetworkMeasures:
    seconds: int
    networks: Floats  # [3, n, n] mean FFDINs, in the order of NETWORKS
    features: Floats  # [n, 4] in the order of FEATURES
    prior: Floats  # [n]
    rank: Floats  # [n] live DeceptionRank; NaN for all but suspects whose gaze was measured


def network_measures(tally: Tally, suspects: Bools) -> NetworkMeasures:
    means = tally.means()
    n = len(suspects)
    # In-degree, scaled up from the watchers whose gaze is known.
    in_degree = deceptionrank.known_mean(means, axis=1) * (n - 1)
    features = np.array(
        (
            tally.speaking_share(),
            tally.gaze_entropy(),
            in_degree[LOOK_AT],
            in_degree[WATCHED_SPEAKING],
        )
    ).T
    prior, rank = np.full((2, n), np.nan)
    ranked = suspects & ~np.isnan(features[:, GAZE_ENTROPY])
    if ranked.sum() > 1:
        prior[ranked] = start = deceptionrank.prior(features[ranked])
        negative = deceptionrank.ndin(means[LOOK_AT][ranked][:, ranked])
        rank[ranked] = deceptionrank.live_rank(negative, start)
    return NetworkMeasures(tally.seconds, means[:3], features, prior, rank)
