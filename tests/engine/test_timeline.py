"""Live frames, study tables and training rows are the same numbers."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from analyzer.analysis import offline
from analyzer.analysis.dataset.folder import open_dataset
from analyzer.analysis.dataset.games import load_games
from analyzer.analysis.study import write_study
from analyzer.engine.graph.measures import FEATURES, NETWORKS
from analyzer.engine.timeline import timeline_of
from analyzer.evidence.gaze import paper
from analyzer.evidence.load import load_model
from analyzer.sources.opening import open_source
from bridge.messages import Mark
from tests.support.games import events_of, names, random_game, roster_of
from tests.support.liars import second_of
from tests.support.recordings import write_recording

SECONDS = 90


def ragged_recording(path, seed):
    """Write a game with a latecomer, a pause, a lost feed, lost faces and lost sound."""
    rng = np.random.default_rng(seed)
    n = int(rng.integers(4, 8))
    looks, speaking = random_game(seed, n, SECONDS)
    arrives, lost, pause = rng.integers(10, 60, 3).tolist()
    looks[:arrives, :, -1] += looks[:arrives, :, 0]
    looks[:arrives, :, 0] = 0
    batches = events_of(names(n), looks, speaking)
    for second, batch in enumerate(batches):
        for event in batch:
            event.looks_at = event.looks_at if rng.random() < 0.9 else None
            event.speaking = event.speaking if rng.random() < 0.9 else None
        gone = {"P1": second < arrives, "P2": lost <= second < lost + 20}
        batch[:] = [event for event in batch if not gone.get(event.participant)]
    marks = [
        Mark(kind="start", second=3),
        Mark(kind="pause", second=pause),
        Mark(kind="resume", second=pause + 7),
        Mark(kind="roles", second=SECONDS, deceivers=["P3"]),
    ]
    return write_recording(path, roster_of(names(n), window_s=SECONDS), batches, marks)


@pytest.mark.parametrize("seed", range(6))
def test_live_features_study_tables_and_training_rows_agree(tmp_path, seed):
    path = ragged_recording(tmp_path / "games" / "a.jsonl", seed)
    *_, (_, frame) = offline.frames(open_source([path]), load_model())
    scores = frame.participants.values()
    live = [[*(s.features[name] for name in FEATURES), s.deception_rank] for s in scores]

    dataset = open_dataset(path.parent)
    write_study(dataset, tmp_path / "out", model=None, settings={}, jobs=1, force=False)
    people, pairs = (pd.read_csv(tmp_path / "out" / f"{name}.csv") for name in ("people", "pairs"))
    np.testing.assert_allclose(people[[*FEATURES, "deception_rank"]], live, atol=1e-4)
    assert people["suspicion"].tolist() == [score.suspicion for score in scores]
    for name in NETWORKS:
        network = np.array(getattr(frame.networks, name), float)
        np.testing.assert_allclose(pairs[name], network[~np.eye(len(live), dtype=bool)], atol=1e-4)

    (game,) = load_games(dataset, jobs=1)
    (row,) = paper.measure(game, np.array([[0, game.length_s]]))
    assert game.length_s == SECONDS - 3 - 7
    training = np.column_stack((row[:, : len(FEATURES)], row[:, -1] / len(live)))
    np.testing.assert_allclose(training, live, atol=1e-4)


def test_people_keep_their_columns_when_the_seats_change():
    """P1 and P2 look at each other. Then P3 joins, they swap seats, and P2 looks at P3."""
    first = second_of(0, [None] * 2, speaking=[1, 0], looks=np.eye(4)[[1, 0]])
    later = second_of(1, [None] * 3, speaking=[0, 0.5, 1], looks=np.eye(5)[[1, 4, 0]])
    seconds = [first, replace(later, ids=("P2", "P3", "P1"))]
    timeline = timeline_of(roster_of(names(3)), [(second, None) for second in seconds], [])
    np.testing.assert_array_equal(timeline.speaking, [[1, 0, np.nan], [1, 0, 0.5]])
    np.testing.assert_array_equal(timeline.looks[0], [*np.eye(5)[[1, 0]], [np.nan] * 5])
    np.testing.assert_array_equal(timeline.looks[1], np.eye(5)[[1, 2, 4]])
    assert timeline.suspects.tolist() == [[True, True, False], [True, True, True]]
