"""`train`, `evaluate` and `study` on games with play. The games are simulated."""

import numpy as np
import pandas as pd
import pytest

from analyzer import analyze
from analyzer.analysis.dataset.folder import open_dataset
from analyzer.analysis.evaluation import training
from analyzer.analysis.study import write_study
from analyzer.evidence.gaze.fitting import GazeMethod
from analyzer.evidence.load import load_model
from analyzer.evidence.model_file import write_model
from bridge.messages import Mark
from tests.support.datasets import simulated_game


def write_sheet_game(folder, number):
    """Two neighbours of five deceive. Both fail the last mission, on which the game ends."""
    a, b, c, d, _ = ids = np.roll([f"P{seat}" for seat in range(1, 6)], number).tolist()
    teams = ((f"{c} {d}", 0), (f"{a} {c} {d}", 1), (f"{a} {b}", 2))
    rows = ["time,mark,participant,team,fails"]
    for second, (team, fails) in enumerate(teams):
        rows += [f'{2 * second},team,{team[:2]},"{team.replace(" ", ", ")}",']
        rows += [f"{2 * second + 1},mission,,,{fails}"]
    rows += ["5,end,,,", f'5,roles,"{a}, {b}",,']
    (folder / f"{number}.csv").write_text("\n".join(rows))
    people = "".join(f'[[participants]]\nid = "{id_}"\n' for id_ in sorted(ids))
    (folder / f"g{number}.toml").write_text(
        f'game = "resistance"\nmarks = "{number}.csv"\n{people}'
    )


@pytest.fixture(scope="module")
def sheets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sheets")
    for number in range(5):
        write_sheet_game(folder, number)
    return folder


def test_marks_alone_are_evaluated_and_train_a_model_that_scores(sheets, tmp_path):
    games = training.labelled_games(open_dataset(sheets), jobs=1)
    method = training.choose_method("auto", games, ())
    for evaluation in (
        training.evaluate(games, method),
        training.evaluate_model(games, load_model(), [60]),
    ):
        assert [(r.method, r.auroc, r.rows) for r in evaluation.results] == [("play", 1, 25)]
    write_model(tmp_path / "ours.json", training.train(games, method, "ours"))
    people = analyze(sheets / "g0.toml", model=tmp_path / "ours.json").people
    assert (people["suspicion"] > 0.5).tolist() == people["deceiver"].tolist()


def test_a_study_has_the_proposals_and_the_score_after_the_last_mission(sheets, tmp_path):
    write_study(open_dataset(sheets), tmp_path, model=None, settings={}, jobs=1, force=False)
    proposals = pd.read_csv(tmp_path / "proposals.csv").query("game == 'g0'")
    assert proposals[["team", "fails", "deceivers_on_team"]].to_numpy().tolist() == [
        ["P3; P4", 0, 0],
        ["P1; P3; P4", 1, 1],
        ["P1; P2", 2, 2],
    ]
    alone = analyze(sheets / "g0.toml")
    assert alone.proposals["team"].tolist() == proposals["team"].tolist()
    last = alone.seconds.query("second == 5")
    assert not last["scored"].any()
    people = pd.read_csv(tmp_path / "people.csv").query("game == 'g0'")
    assert people["suspicion"].tolist() == last["suspicion"].tolist()


@pytest.mark.parametrize(("effect", "verdict"), [(1, "helps"), (0, "is not shown to add anything")])
def test_evaluate_tells_whether_behaviour_adds_to_play(effect, verdict):
    games = [simulated_game(seed, seconds=400, effect=effect) for seed in range(8)]
    for game in games:
        game.roster.game, game.roster.deceivers = "resistance", int(game.deceiver.sum())
        spy = game.roster.ids[game.deceiver.argmax()]
        game.games[0].marks = (
            Mark(kind="team", second=0, participant="P1", team=["P1", "P2"]),
            Mark(kind="mission", second=1, fails=int(game.deceiver[:2].sum())),
            Mark(kind="out", second=2, participant=spy, role="deceiver"),
        )
    evaluation = training.evaluate(games, GazeMethod(), ())
    gaze, play, both = evaluation.results[:3]
    assert (gaze.method, play.method, both.method) == ("gaze", "play", "play and behaviour")
    assert 0.6 < play.auroc < 0.9 and play.top_suspect < 1  # the revealed role is not used
    assert (both.auroc > 0.95) == bool(effect)
    assert evaluation.notes[0].startswith(f"Behaviour (gaze) {verdict}:")
