"""Every measure of a game or a round. Networks and features come from the engine's own tally."""

from dataclasses import dataclass

import networkx as nx
import numpy as np

from analyzer.graph.deceptionrank import known_mean, mutual_avoidance, ndin
from analyzer.graph.standing import FEATURES, NETWORKS, standing
from analyzer.graph.tally import LOOK_AT, Tally
from analyzer.report import speech
from analyzer.report.history import History, Span
from analyzer.second import AWAY_COLUMN, SCREEN_COLUMN, Floats


@dataclass
class Measures:
    """The keys are the columns that the codebook describes. NaN is unknown."""

    span: Span
    people: dict[str, Floats]  # each [n]
    pairs: dict[str, Floats]  # each [n, n], from row to column
    turns: list[speech.Turn]


def measure(history: History, span: Span) -> Measures:
    """Measure a span. A turn belongs to the round in which it starts."""
    at, n = span.indices, len(history.names)
    tally = Tally(n)
    for index in at:
        tally.add(history.seconds[index])
    result = standing(tally, history.suspects[at].max(axis=0))
    features = dict(zip(FEATURES, result.features.T, strict=True))
    looks, seconds_on = history.looks[at], tally.totals_s()
    turns = _turns(history, span)
    heard = ~np.isnan(features["speaking"])
    pairs = {
        **dict(zip(NETWORKS, result.networks, strict=True)),
        **{f"{name}_s": total for name, total in zip(NETWORKS, seconds_on, strict=True)},
        **_reciprocal(looks[:, :, :n], result.networks[LOOK_AT]),
        "interruptions": np.where(heard & heard[:, None], _interruptions(turns, n), np.nan),
    }
    np.fill_diagonal(pairs["interruptions"], np.nan)
    seats = [turn.seat for turn in turns]
    count = np.where(heard, np.bincount(seats, minlength=n), np.nan)
    length_s = np.bincount(seats, [turn.end_s - turn.start_s for turn in turns], minlength=n)
    shares = known_mean(looks, axis=0)
    # Someone who is voted out keeps their last score.
    latest = at[-1 - np.isfinite(history.scores[at[::-1], :, 0]).argmax(axis=0)]
    suspicion, low, high, _ = history.scores[latest, np.arange(n)].T
    people = {
        "in_game_share": history.suspects[at].mean(axis=0),
        "present_share": tally.present_s() / len(at),
        "gaze_known_share": np.isfinite(looks[:, :, 0]).mean(axis=0),
        "speech_known_share": np.isfinite(history.speaking[at]).mean(axis=0),
        "face_found_share": known_sum(history.face_found[at], axis=0) / len(at),
        "calibration": known_mean(np.array([history.seconds[i].calibration for i in at]), axis=0),
        "talk_s": tally.talk_s(),
        "speaking": features["speaking"],
        "turns": count,
        "mean_turn_s": length_s / np.where(count, count, np.nan),
        "interruptions": known_sum(pairs["interruptions"], axis=1),
        "interrupted": known_sum(pairs["interruptions"], axis=0),
        "looks_at_people": shares[:, :n].sum(axis=1),
        "looks_at_screen": shares[:, SCREEN_COLUMN],
        "looks_away": shares[:, AWAY_COLUMN],
        "gaze_entropy": features["gaze_entropy"],
        "watched": features["watched"],
        "watched_s": known_sum(seconds_on[LOOK_AT], axis=0),
        "watched_speaking": features["watched_speaking"],
        "mutual_gaze_s": known_sum(pairs["mutual_gaze_s"], axis=1),
        **_centralities(result.networks[LOOK_AT]),
        "prior": result.prior,
        "deception_rank": result.rank,
        "suspicion": suspicion,
        "suspicion_low": low,
        "suspicion_high": high,
        "blinks_per_min": 60 * known_mean(history.blinks[at], axis=0),
        **{unit: known_mean(values[at], axis=0) for unit, values in history.units.items()},
        **_liar_ranks(span),
    }
    return Measures(span, people, pairs, turns)


def known_sum(values: Floats, axis: int) -> Floats:
    """Return the sum of the values that are not NaN, or NaN if there are none."""
    return np.where(np.isnan(values).all(axis=axis), np.nan, np.nansum(values, axis=axis))


def _turns(history: History, span: Span) -> list[speech.Turn]:
    game = next(game for game in history.games if game.game == span.game).indices
    speaking = np.zeros_like(history.speaking)
    speaking[game] = history.speaking[game]
    within = set(span.indices.tolist())
    turns = speech.turns([speech.stretches(shares) for shares in speaking.T])
    return [turn for turn in turns if int(turn.start_s) in within]


def _interruptions(turns: list[speech.Turn], n: int) -> Floats:
    counts = np.zeros((n, n))
    for turn in turns:
        if turn.interrupts is not None:
            counts[turn.seat, turn.interrupts] += 1
    return counts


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


def _liar_ranks(span: Span) -> dict[str, Floats]:
    ranks = [score.liar_rank or {} for score in span.last.participants.values()]
    return {
        f"liar_rank_{signal}": np.array([own.get(signal) for own in ranks], np.float64)
        for signal in sorted({signal for own in ranks for signal in own})
    }
