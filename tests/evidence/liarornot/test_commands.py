"""LiarOrNot as a user meets it. The games are simulated."""

import json

import numpy as np
import pytest

from analyzer.analysis.dataset.folder import open_dataset
from analyzer.analysis.evaluation import training
from analyzer.sources.simulation.game import simulate
from tests.support import cli
from tests.support.liars import acted_game, write_game, write_games


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MEETING_ANALYZER_CACHE", str(tmp_path / "cache"))


def test_a_model_trained_on_calls_scores_a_replay_through_the_broker(tmp_path):
    games = write_games(tmp_path / "games", range(8), ["smile"], seconds=30, gaze=False)
    model, scores, new = (tmp_path / name for name in ("m.json", "scores.jsonl", "new.jsonl"))
    assert "a liarornot model from 8" in cli("train", games, "--out", model, "--jobs", 1).stdout
    roster, batches, deceiver = acted_game(99, ["smile"], seconds=30, gaze=False)
    write_game(new, roster, batches)
    cli("replay", new, "--speed", "max", "--no-dashboard", "--model", model, "--scores", scores)
    last = json.loads(scores.read_text().splitlines()[-1])
    suspicion = np.array([score["suspicion"] for score in last["participants"].values()])
    assert suspicion[deceiver].min() > suspicion[~deceiver].max()
    assert suspicion[deceiver].mean() > last["base_rate"] > suspicion[~deceiver].mean()
    assert last["model"]["auroc"] > 0.9

    looks = tmp_path / "looks.csv"
    looks.write_text("TIME,P1_TO_LAPTOP,P1_TO_P1\n0,1,0\n")
    assert "the model needs faces" in cli("analyze", looks, "--model", model, status=1).stderr


def test_speech_alone_is_enough(tmp_path):
    rows = ["game,participant,deceiver"]
    for seed in range(10):
        game = simulate(seed, players=5, seconds=240, effect=4)
        batches = list(game.events())
        for event in (event for batch in batches for event in batch):
            event.looks_at = None
        write_game(tmp_path / f"game{seed}.jsonl", game.roster(), batches)
        rows += [f"game{seed},P{i + 1},{int(role)}" for i, role in enumerate(game.deceiver)]
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    games = training.labelled_games(open_dataset(tmp_path), jobs=1)
    results = training.evaluate(games, training.choose_method("auto", games, ()), [120]).results
    auroc = {(result.method, result.window_s): result.auroc for result in results}
    assert min(auroc["liarornot", None], auroc["liarornot: speaking time, plain", None]) > 0.85
    assert auroc["liarornot", 120] > 0.75
