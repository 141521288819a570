import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from analyzer import analyze
from analyzer.analysis.dataset.folder import open_dataset
from analyzer.analysis.dataset.games import load_games
from analyzer.analysis.findings.verdicts import findings
from analyzer.analysis.study import TABLES, write_study
from analyzer.sources.simulation.game import simulate
from bridge.errors import UserError
from tests.support.datasets import roles_mark, write_recording
from tests.support.games import names
from tests.support.recordings import AWKWARD, TWO_GAMES, random_recording


def study(folder, out):
    dataset = open_dataset(folder)
    return write_study(dataset, out, model=None, settings={}, jobs=1, force=False)


def test_games_rounds_own_columns_and_one_bad_recording(tmp_path):
    games, out = tmp_path / "games", tmp_path / "out"
    night = random_recording(games / "night.jsonl", AWKWARD, marks=TWO_GAMES)
    random_recording(games / "plain.jsonl", names(3), 20)
    (games / "broken.jsonl").write_text("not a recording")
    (games / "labels.csv").write_text(
        "game,participant,deceiver,person,outcome,Mood change,turns\n"
        "plain,P1,1,s1,deceivers won,-2,=HYPERLINK(1)\nplain,P2,0,s2,,3,\nnight/2,zoe,1,s1,,,\n"
    )
    assert study(games, out) == 3
    tables = {name: pd.read_csv(out / f"{name}.csv") for name in (*TABLES, "codebook")}

    rounds = tables["rounds"]
    assert rounds.groupby(["game", "round"]).size().to_dict() == {
        ("night/2", 1): 5,
        ("night/=first", 1): 5,
        ("night/=first", 2): 5,
        ("plain", 1): 3,
    }
    alone = analyze(night).rounds.select_dtypes("float")
    pd.testing.assert_frame_equal(rounds[:15][alone.columns], alone, check_dtype=False)
    first = rounds.query("game == 'plain'").iloc[0]
    own = ["deceiver", "person", "deceivers_won", "Mood change", "own_turns"]
    assert first[own].tolist() == [True, "s1", True, -2, "'=HYPERLINK(1)"]
    assert tables["people"].query("deceiver == True")["participant"].tolist() == [
        "'=1+1",
        "zoe",
        "P1",
    ]
    pair = tables["pairs"].query("game == 'plain'").iloc[0]
    assert pair[["target", "deceiver", "target_deceiver"]].tolist() == ["P2", True, False]
    assert tables["proposals"].empty
    for name in TABLES:
        described = tables["codebook"].query("table == @name").dropna()["column"]
        assert described.tolist() == list(tables[name].columns)

    provenance = json.loads((out / "provenance.json").read_text(encoding="utf-8"))
    assert [problem.split(":")[0] for problem in provenance["left_out"]] == ["broken"]
    assert provenance["recordings"]["plain"]["settings"]["window_s"] == 60
    assert provenance["software"]["meeting-analyzer"]


def test_a_data_set_needs_no_labels(tmp_path):
    random_recording(tmp_path / "games" / "a.jsonl", names(2), 3)
    assert study(tmp_path / "games", tmp_path / "out") == 1
    assert pd.read_csv(tmp_path / "out" / "people.csv")["deceiver"].isna().all()


def test_a_data_set_with_nothing_usable_is_an_error(tmp_path):
    (tmp_path / "a.jsonl").write_text("not a recording")
    with pytest.raises(UserError, match="none of its recordings"):
        study(tmp_path, tmp_path / "out")


def test_every_finding_can_be_recomputed_from_the_tables(tmp_path):
    for seed in range(10):
        game = simulate(seed, seconds=60)
        marks = [roles_mark(game, deceivers_won=seed < 5)]
        write_recording(tmp_path / "games" / f"g{seed}.jsonl", game, marks)
    study(tmp_path / "games", tmp_path)
    people, pairs, book = (
        pd.read_csv(tmp_path / f"{n}.csv") for n in ("people", "pairs", "codebook")
    )
    won = people.groupby("game")["deceivers_won"].first()
    for found in findings(load_games(open_dataset(tmp_path / "games"), jobs=1)):
        claim = found.claim
        meaning = book.set_index(["table", "column"])["meaning"][claim.table, claim.column]
        assert claim.finding in meaning
        if claim.table == "people":
            means = people.pivot_table(claim.column, "game", "deceiver")
            gaps = means[True] - means[False]
        else:
            means = pairs.pivot_table(claim.column, "game", ["deceiver", "target_deceiver"])
            gaps = means[True, True] - means[True, False] - means[False, True] + means[False, False]
        gaps = gaps if claim.deceivers_won is None else gaps[won == claim.deceivers_won]
        assert found.difference == pytest.approx(gaps.mean(), abs=1e-4)


def test_studies_and_training_calibrate_on_the_whole_recording(composed_recording):
    whole, live = (analyze(composed_recording, two_pass=both).timeline for both in (True, False))
    assert np.nanmax(np.abs(whole.looks - live.looks)) > 0.2
    np.testing.assert_array_equal(analyze(composed_recording).timeline.looks, whole.looks)
    for model in (None, Path("default")):
        dataset = open_dataset(composed_recording.parent)
        (game,) = load_games(dataset, labelled=False, model=model, jobs=1)
        np.testing.assert_array_equal(game.looks, whole.looks)
