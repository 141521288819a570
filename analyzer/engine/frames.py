"""Writes a second and its game's evidence as a dashboard frame."""

from typing import Any

import numpy as np

from analyzer.common.arrays import Floats
from analyzer.engine.evidence import GameEvidence
from analyzer.engine.graph.measures import FEATURES, NetworkMeasures
from analyzer.engine.graph.tally import LOOK_AT
from analyzer.engine.rules import MIN_PLAYERS, player_ids
from analyzer.engine.scoring import Assessment
from analyzer.engine.second import Second
from bridge.messages import AWAY, SCREEN, Frame, ModelSummary, Networks, Roster, Score

DECIMALS = 4
FEATURE_NAMES = (*FEATURES, "prior")


def plain(values: Floats) -> Any:
    """Return nested lists of rounded numbers, with None for NaN."""
    cells = values.round(DECIMALS).astype(object)
    cells[values != values] = None
    return cells.tolist()


def build_frame(
    roster: Roster, second: Second, game: GameEvidence, window: NetworkMeasures, model: ModelSummary
) -> Frame:
    gaze_s = game.totals.totals_s()[LOOK_AT]
    watched_s = np.where((gaze_s == gaze_s).any(axis=0), np.fmax(gaze_s, 0).sum(axis=0), np.nan)
    columns = (window.rank, second.speaking, second.calibration, game.totals.talk_s(), watched_s)
    rows = plain(np.concatenate((columns, window.features.T, [window.prior])).T)
    looks = second.looks.round(DECIMALS).tolist()
    summaries = game.histograms.summaries(second.suspects)
    targets = (*second.ids, SCREEN, AWAY)
    scores = []
    for seat, present in enumerate(second.present.tolist()):
        rank, speaking, calibration, talk_s, watched, *features = rows[seat]
        looks_at = None
        if looks[seat][0] == looks[seat][0]:
            looks_at = dict(zip(targets, looks[seat], strict=True))
            del looks_at[targets[seat]]
        scores.append(
            Score(
                present=present,
                deception_rank=rank,
                liar_rank=summaries[seat].ranks,
                speaking=speaking,
                looks_at=looks_at,
                calibration=calibration,
                features=dict(zip(FEATURE_NAMES, features, strict=True)),
                talk_s=talk_s,
                watched_s=watched,
                histograms=summaries[seat].histograms,
            )
        )
    marked = (game.suspicion and game.suspicion.assessment) or Assessment()
    _add_suspicion(scores, roster, second, game, marked.from_marks)
    look_at, speak_to, listen_to = plain(window.networks)
    base_rate = game.suspicion.base_rate if game.suspicion else None
    return Frame(
        meeting=roster.meeting,
        second=second.index,
        participants=dict(zip(second.ids, scores, strict=True)),
        scored=second.scored,
        game=second.game,
        round=second.round,
        base_rate=base_rate and round(base_rate, DECIMALS),
        model=marked.model or model,
        stage=marked.stage,
        likeliest=marked.likeliest,
        notice=marked.notice,
        board=marked.board,
        networks=Networks(
            window_s=window.seconds,
            look_at=look_at,
            speak_to=speak_to,
            listen_to=listen_to,
            measured_s=game.window.measured_s().tolist(),
            game_look_at_s=plain(gaze_s),
        ),
        simulated=roster.simulated,
    )


def _too_few(roster: Roster, second: Second, game: GameEvidence) -> str | None:
    """Say why behaviour cannot be compared at this table."""
    if (second.suspects & (game.window.present_s() > 0)).sum() < MIN_PLAYERS:
        return "fewer than three players"
    if roster.open and (roster.deceivers or 0) >= len(player_ids(roster)):
        return "too few players for the number of deceivers"
    return None


def _add_suspicion(
    scores: list[Score], roster: Roster, second: Second, game: GameEvidence, from_marks: bool
) -> None:
    suspicion = game.suspicion
    why = None if from_marks else _too_few(roster, second, game)
    if suspicion is None or why:
        for score in scores:
            score.unscored = why if suspicion else "no game is being scored"
        return
    probability = plain(suspicion.probability)
    interval = None if suspicion.interval is None else suspicion.interval.round(DECIMALS).tolist()
    for seat, (score, suspect) in enumerate(zip(scores, second.suspects.tolist(), strict=True)):
        if not roster.participants[seat].player:
            score.unscored = "not a player"
        elif not (suspect or from_marks):
            score.unscored = "out of the game"
        elif probability[seat] is None:
            score.unscored = suspicion.unscored[seat]
        else:
            score.suspicion = probability[seat]
            score.interval = interval and (interval[seat][0], interval[seat][1])
            score.reasons = suspicion.reasons[seat] if suspicion.reasons else []
            if suspicion.reference_rank:
                score.reference_rank = suspicion.reference_rank[seat]
