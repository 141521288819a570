"""Every measure of a game or a round: turns and scores, then each kind of evidence's own."""

from dataclasses import dataclass

import numpy as np

from analyzer.analysis import speech
from analyzer.common.arrays import Floats
from analyzer.engine.graph.deceptionrank import known_sum
from analyzer.engine.kinds import Columns
from analyzer.engine.timeline import Span, Timeline, scores_of
from analyzer.evidence.kinds import KINDS
from bridge.messages import Roster


@dataclass
class Measures:
    """The keys are the columns that the codebook describes. NaN is unknown."""

    span: Span
    people: Columns
    pairs: Columns
    turns: list[speech.Turn]


def game_turns(timeline: Timeline, game: Span) -> list[speech.Turn]:
    """Return a game's turns at speaking. Its pauses are silent."""
    seconds = timeline.index[game.indices]
    start_s = int(seconds[0])
    speaking = np.zeros((seconds[-1] - start_s + 1, len(timeline.names)))
    speaking[seconds - start_s] = timeline.speaking[game.indices]
    spoken = (speech.stretches(shares) for shares in speaking.T)
    return speech.turns([[(a + start_s, b + start_s) for a, b in own] for own in spoken])


def measure(timeline: Timeline, span: Span, turns: list[speech.Turn]) -> Measures:
    """Measure a span, given its game's turns. A turn belongs to the round in which it starts."""
    at, n = span.indices, len(timeline.names)
    within = set(timeline.index[at].tolist())
    turns = [turn for turn in turns if int(turn.start_s) in within]
    heard = np.isfinite(timeline.speaking[at]).any(axis=0)
    shared = np.array([seat.microphone == "shared" for seat in timeline.roster.participants])
    told_apart = heard & heard[:, None] & ~(timeline.unsplit & shared & shared[:, None])
    interruptions = np.where(told_apart, _interruptions(turns, n), np.nan)
    seats = [turn.seat for turn in turns]
    count = np.where(heard, np.bincount(seats, minlength=n), np.nan)
    length_s = np.bincount(seats, [turn.end_s - turn.start_s for turn in turns], minlength=n)
    # Someone who is voted out keeps their last score.
    latest = at[-1 - np.isfinite(timeline.scores[at[::-1], :, 0]).argmax(axis=0)]
    final = scores_of(span.last, n)
    suspicion, low, high, _ = np.where(
        np.isnan(final[:, :1]), timeline.scores[latest, np.arange(n)], final
    ).T
    people = {
        "in_game_share": timeline.suspects[at].mean(axis=0),
        "present_share": timeline.present[at].mean(axis=0),
        "suspicion": suspicion,
        "suspicion_low": low,
        "suspicion_high": high,
        "turns": count,
        "mean_turn_s": length_s / np.where(count, count, np.nan),
        "interruptions": known_sum(interruptions, axis=1),
        "interrupted": known_sum(interruptions, axis=0),
    }
    pairs: Columns = {}
    for kind in KINDS:
        of_people, of_pairs = kind.measure(timeline, span)
        people, pairs = people | of_people, pairs | of_pairs
    return Measures(span, people, pairs | {"interruptions": interruptions}, turns)


def why_unknown(roster: Roster, people: Columns) -> list[str | None]:
    """Say for each person why their looks or their speech have no figures."""
    unseen = "their face was not seen, or its calibration never settled"
    if roster.layout == "call":
        unseen = "a call does not show whom people look at"
    causes = {
        "gaze_known_share": f"Looks: {unseen}.",
        "speech_known_share": "Speech: no sound, lips or transcript showed when they spoke.",
    }
    return [
        " ".join(cause for share, cause in causes.items() if not people[share][seat]) or None
        for seat in range(len(roster.participants))
    ]


def _interruptions(turns: list[speech.Turn], n: int) -> Floats:
    counts = np.zeros((n, n))
    for turn in turns:
        if turn.interrupts is not None:
            counts[turn.seat, turn.interrupts] += 1
    np.fill_diagonal(counts, np.nan)
    return counts
