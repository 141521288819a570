"""The tables' columns of looks and speech. They come from the live engine's own tally."""

import numpy as np

from analyzer.common.arrays import Floats
from analyzer.engine.graph.deceptionrank import known_mean, known_sum, mutual_avoidance, ndin
from analyzer.engine.graph.measures import FEATURES, NETWORKS, network_measures
from analyzer.engine.graph.tally import LOOK_AT
from analyzer.engine.kinds import Columns
from analyzer.engine.liarrank.signals import mean_or_nan
from analyzer.engine.second import AWAY_COLUMN, SCREEN_COLUMN
from analyzer.engine.timeline import Span, Timeline
from analyzer.evidence.gaze.cues import strongest

PEOPLE = {
    "gaze_known_share": "Share of the seconds behind the measures of where they look.",
    "speech_known_share": "Share of the seconds behind the measures of their speech.",
    "calibration": "Mean of how settled their look-at calibration was, from 0 to 1.",
    "talk_s": "Seconds spent speaking.",
    "speaking": "Share of the measured time spent speaking.",
    "looks_at_people": "Share of the measured time spent looking at people.",
    "looks_at_screen": "Share of the measured time spent looking at the screen or table.",
    "looks_away": "Share of the measured time spent looking anywhere else.",
    "gaze_entropy": "Entropy of their periods of steady gaze, in nats. It grows with the span.",
    "watched": "Mean number of people looking at them: in-degree in Look-At.",
    "watched_s": "Seconds of others' gaze received, summed over the others.",
    "watched_speaking": "Mean number of people looking at them while they speak.",
    "mutual_gaze_s": "Seconds in which they and someone else looked at each other.",
    "gaze_reciprocity": "Mean gaze that comes back from the person whom they look at, from 0 to 1.",
    "reciprocity_speaking": "gaze_reciprocity over the time in which they speak.",
    "pagerank": "PageRank in Look-At: watched by those who are watched. Sums to 1.",
    "betweenness": "Betweenness in Look-At, with 1 / weight as an edge's length. From 0 to 1.",
    "prior": "DeceptionRank's prior over the whole span, from 0 to 1.",
    "deception_rank": "DeceptionRank over the whole span. The players' ranks sum to 1.",
}
PAIRS = {
    "look_at": "Share of the measured time in which the participant looks at the target.",
    "speak_to": "Share in which the participant speaks while looking at the target.",
    "listen_to": "Share in which the participant looks at the target, who speaks.",
    "look_at_s": "look_at in seconds.",
    "speak_to_s": "speak_to in seconds.",
    "listen_to_s": "listen_to in seconds.",
    "mutual_gaze_s": "Seconds in which each looks at the other. The same both ways.",
    "avoidance": "Mutual avoidance, as DeceptionRank weighs it: 1 if neither ever looks.",
    "both_known_share": "Share of the seconds in which both people's gaze was known.",
}


def measure(timeline: Timeline, span: Span) -> tuple[Columns, Columns]:
    at = span.indices
    looks, tally = timeline.looks[at], timeline.tally(at)
    result = network_measures(tally, timeline.suspects[at].any(axis=0))
    seconds_on, shares = tally.totals_s(), known_mean(looks, axis=0)
    pairs = {
        **dict(zip(NETWORKS, result.networks, strict=True)),
        **{f"{name}_s": total for name, total in zip(NETWORKS, seconds_on, strict=True)},
        **_reciprocal(looks[:, :, :-2], result.networks[LOOK_AT]),
    }
    people = {
        "gaze_known_share": np.isfinite(looks[:, :, 0]).mean(axis=0),
        "speech_known_share": np.isfinite(timeline.speaking[at]).mean(axis=0),
        "calibration": known_mean(timeline.calibration[at], axis=0),
        "talk_s": tally.talk_s(),
        **dict(zip(FEATURES, result.features.T, strict=True)),
        "watched_s": known_sum(seconds_on[LOOK_AT], axis=0),
        "looks_at_people": shares[:, :-2].sum(axis=1),
        "looks_at_screen": shares[:, SCREEN_COLUMN],
        "looks_away": shares[:, AWAY_COLUMN],
        "mutual_gaze_s": known_sum(pairs["mutual_gaze_s"], axis=1),
        "gaze_reciprocity": _returned(looks, np.ones(looks.shape[:2])),
        "reciprocity_speaking": _returned(looks, np.nan_to_num(timeline.speaking[at])),
        **_centralities(result.networks[LOOK_AT]),
        "prior": result.prior,
        "deception_rank": result.rank,
    }
    return people, pairs


def _returned(looks: Floats, weights: Floats) -> Floats:
    """Return [n]: how much each person's target looks back, over weighted seconds [T, n]."""
    back = looks[..., :-2].swapaxes(1, 2)
    targets = strongest(looks)[..., :-1] * weights[..., None] * ~np.isnan(back)
    return mean_or_nan(np.nansum(targets * back, axis=(0, 2)), targets.sum(axis=(0, 2)))


def _reciprocal(gaze: Floats, look_at: Floats) -> dict[str, Floats]:
    """Return what needs both people's gaze, from gaze [T, n, n] and the mean network [n, n]."""
    known = np.isfinite(gaze[:, :, 0]).astype(float)
    both_s = known.T @ known
    gaze = np.nan_to_num(gaze)
    measured = np.isfinite(look_at + look_at.T)
    return {
        "mutual_gaze_s": np.where(measured, np.einsum("tuv,tvu->uv", gaze, gaze), np.nan),
        "avoidance": np.where(measured, mutual_avoidance(ndin(look_at)), np.nan),
        "both_known_share": both_s / len(gaze),
    }


def _centralities(look_at: Floats) -> dict[str, Floats]:
    """Return centralities among those whose gaze was measured and who could be looked at."""
    import networkx as nx  # too slow to import for a live service, which never gets here

    known = np.isfinite(look_at)
    seats = np.flatnonzero(known.any(axis=0) & known.any(axis=1))
    pagerank, betweenness = np.full((2, len(look_at)), np.nan)
    if len(seats) > 1:
        graph = nx.from_numpy_array(
            np.nan_to_num(look_at[np.ix_(seats, seats)]), create_using=nx.DiGraph
        )
        for _, _, edge in graph.edges(data=True):
            edge["distance"] = 1 / edge["weight"]
        pagerank[seats] = list(nx.pagerank(graph, max_iter=1000, tol=1e-9).values())
        betweenness[seats] = list(nx.betweenness_centrality(graph, weight="distance").values())
    return {"pagerank": pagerank, "betweenness": betweenness}
