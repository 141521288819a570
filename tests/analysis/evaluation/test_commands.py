import json
from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

from analyzer.analysis.dataset.folder import open_dataset
from analyzer.analysis.evaluation.protocol import Experiment
from analyzer.analysis.evaluation.training import add_method, choose_method, labelled_games, train
from analyzer.cli.app import app
from analyzer.evidence.gaze import model as gaze
from analyzer.evidence.gaze.fitting import GazeMethod
from analyzer.evidence.load import load_model
from analyzer.sources.simulation.game import simulate
from bridge.errors import UserError
from tests.support.datasets import roles_mark, simulated_game, write_recording
from tests.support.games import read_frames


def cli(*args):
    """Run a command in this process, which spares it the slow imports."""
    return CliRunner().invoke(app, list(map(str, args)), catch_exceptions=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("games")
    for seed in range(6):
        game = simulate(seed, seconds=600)
        write_recording(folder / f"game{seed}.jsonl", game, [roles_mark(game)])
    return folder


def test_a_trained_model_carries_planted_effects_into_a_new_game(folder, tmp_path):
    model, scores, game = (
        tmp_path / "ours.json",
        tmp_path / "scores.jsonl",
        simulate(99, seconds=400),
    )
    assert "AUROC on games left out" in cli("train", folder, "--out", model, "--jobs", 1).stdout
    with pytest.raises(UserError, match="already exists"):
        cli("train", folder, "--out", model)
    source = write_recording(tmp_path / "new.jsonl", game)
    cli("analyze", source, "--model", model, "--scores", scores)
    last = read_frames(scores)[-1]
    suspicion = [score["suspicion"] for score in last["participants"].values()]
    assert roc_auc_score(game.deceiver, suspicion) >= 0.85 and np.ptp(suspicion) > 0.4
    assert last["model"]["name"] == "ours" and last["model"]["auroc"] >= 0.85


def test_evaluate_writes_the_agreed_json_and_spares_the_inputs(folder, tmp_path):
    done = cli("evaluate", folder, "--json", tmp_path / "r.json", "--windows", 60, "--jobs", 1)
    assert "0.753" in done.stdout and "never evidence of lying" in done.stdout
    results = json.loads((tmp_path / "r.json").read_text())["results"]
    assert {result["window_s"] for result in results} == {60, None}
    for result in results:
        assert result["ci95"][0] <= result["auroc"] <= result["ci95"][1]
        assert 0 < result["p_alone"] <= result["p_value"] <= 1
    with pytest.raises(UserError, match="one of the inputs"):
        cli("evaluate", folder, "--json", folder / "game0.jsonl")


def test_a_ready_model_is_judged_without_training(tmp_path):
    for seed in range(3):
        game = simulate(seed, seconds=30)
        write_recording(tmp_path / f"{seed}.jsonl", game, [roles_mark(game)])
    done = cli("evaluate", tmp_path, "--model", "default", "--windows", "none", "--jobs", 1)
    assert "| default " in done.stdout and "not trained on these games" in done.stdout


def test_findings_writes_a_table_and_a_figure(folder, tmp_path):
    assert "| reproduces" in cli("findings", folder, "--out", tmp_path, "--jobs", 1).stdout
    assert len((tmp_path / "findings.csv").read_text().splitlines()) == 11
    figure = ElementTree.parse(tmp_path / "findings.svg")
    assert "F6: looking" in [text.text for text in figure.iterfind(".//{*}text")]


def test_train_turns_to_speech_and_faces_where_gaze_is_unknown():
    games = [simulated_game(seed, seconds=5) for seed in range(3)]
    assert choose_method("auto", games, ()).name == "gaze"
    for game in games[1:]:
        game.looks[:] = np.nan
    assert choose_method("auto", games, ()).name == "liarornot"


def test_the_default_is_rebuilt_from_the_public_games_and_claims_no_more_than_they_show(data):
    games = labelled_games(open_dataset(data / "resistance"), jobs=1)
    rebuilt, shipped = gaze.load(train(games, GazeMethod(), "default")), load_model().behaviour
    assert rebuilt.parameters.weights == pytest.approx(shipped.parameters.weights, abs=1e-6)
    assert rebuilt.summary == shipped.summary
    add_method(experiment := Experiment(games), GazeMethod())
    results = experiment.evaluation().results
    assert len(results) == 8
    assert all(result.brier <= result.brier_base_rate + 0.002 for result in results)
