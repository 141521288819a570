import subprocess
import sys

import numpy as np
import pytest

from analyzer import analyze
from analyzer.analysis import offline
from analyzer.evidence.load import load_model
from analyzer.sources.opening import open_source
from bridge.errors import UserError
from bridge.messages import Event, Mark
from tests.support.games import names, roster_of
from tests.support.recordings import AWKWARD, TWO_GAMES, random_recording, write_recording


def test_importing_the_package_loads_nothing_heavy():
    code = "import analyzer, sys; assert not {'numpy', 'pandas', 'msgspec'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_games_figures_are_those_of_its_last_live_frame(tmp_path):
    path = random_recording(tmp_path / "a.jsonl", AWKWARD, marks=TWO_GAMES, window_s=1000)
    result = analyze(path)
    frames = [frame for _, frame in offline.frames(open_source([path]), load_model())]
    assert result.games == ["=first", "2"]
    for game, frame in zip(result.games, (frames[49], frames[-1]), strict=True):
        ids = list(frame.participants)
        for network in ("look_at", "speak_to", "listen_to"):
            graph, live = result.graph(network, game), getattr(frame.networks, network)
            assert graph.number_of_edges() == 20
            for u, v, weight in graph.edges(data="weight"):
                assert weight == pytest.approx(live[ids.index(u)][ids.index(v)], abs=1e-4)
        people = result.people.query("game == @game").set_index("participant")
        for id_, score in frame.participants.items():
            last = frames[29].participants[id_] if score.unscored == "out of the game" else score
            live = [score.talk_s, score.watched_s, last.suspicion, score.features["gaze_entropy"]]
            ours = people.loc[id_, ["talk_s", "watched_s", "suspicion", "gaze_entropy"]]
            np.testing.assert_allclose(ours.astype(float), np.array(live, float), atol=1e-4)


def test_rounds_divide_a_game_and_pauses_are_in_none(tmp_path):
    result = analyze(random_recording(tmp_path / "a.jsonl", AWKWARD, marks=TWO_GAMES))
    p4 = result.rounds.query("participant == 'P4'")
    assert p4[["game", "round", "seconds", "in_game_share"]].to_numpy().tolist() == [
        ["=first", "1", 20, 1],
        ["=first", "2", 20, 0],
        ["2", "1", 30, 1],
    ]
    added = ["talk_s", "turns", "interruptions", "watched_s", "mutual_gaze_s"]
    by_round, whole = (
        table.groupby(["game", "participant"])[added].sum()
        for table in (result.rounds, result.people)
    )
    np.testing.assert_allclose(by_round, whole, atol=1e-3)
    assert len(result.turns) == result.people["turns"].sum() > 0
    unscored = result.seconds.query("not scored")
    assert set(unscored["second"]) == {*range(5), *range(20, 25), *range(50, 60)}
    assert unscored["game"].isna().all()
    assert result.people["deceiver"][:4].tolist() == [False, True, False, False]
    assert result.people["deceiver"][4:].isna().all()


def test_a_worked_example(tmp_path):
    """A and B look at each other for 4 s of 10. C's camera is dead. B cuts in on A."""
    batches = [
        [
            Event(participant="A", second=s, looks_at={"B": 1}, speaking=float(s < 6)),
            Event(
                participant="B",
                second=s,
                looks_at={"A" if s < 4 else "screen": 1},
                speaking=float(s >= 4),
            ),
        ]
        for s in range(10)
    ]
    result = analyze(write_recording(tmp_path / "a.jsonl", roster_of("ABC"), batches))
    people = result.people.set_index("participant")
    columns = ["talk_s", "watched_s", "mutual_gaze_s", "interruptions", "interrupted"]
    assert people.loc[["A", "B"], columns].to_numpy().tolist() == [
        [6, 4, 4, 0, 1],
        [6, 10, 4, 1, 0],
    ]
    assert people.loc["B", "looks_at_screen"] == 0.6
    assert people.loc["C", [*columns, "turns", "pagerank", "looks_at_people"]].isna().all()
    assert people.loc[:, "face_found_share"].isna().all()
    assert people["why_unknown"].isna().tolist() == [True, True, False]
    assert "Speech: no sound" in people.loc["C", "why_unknown"]
    assert people["gaze_known_share"].tolist() == [1, 1, 0]
    assert set(result.graph().edges) == {("A", "B"), ("B", "A")}
    assert result.looks.query("participant == 'B'")["target"].tolist() == ["A"] * 4 + ["screen"] * 6


def test_games_of_one_name_stay_apart(tmp_path):
    marks = [Mark(kind="start", second=second, label="A") for second in (0, 10)]
    result = analyze(random_recording(tmp_path / "a.jsonl", names(3), 30, marks))
    assert result.people.groupby("game")["seconds"].max().to_dict() == {"A": 10, "A (2)": 20}
    with pytest.raises(UserError, match="choose one of the games"):
        result.graph()


def test_marks_that_leave_no_play_are_an_error(tmp_path):
    path = random_recording(tmp_path / "a.jsonl", names(3), 5, [Mark(kind="start", second=99)])
    with pytest.raises(UserError, match="none of its 5 seconds"):
        analyze(path)


def test_a_public_game_finds_its_roles(data):
    folder = data / "resistance"
    rows = np.loadtxt(folder / "node_role.csv", str, delimiter=",")
    table = [dict(zip(map(str.lower, rows[0]), row, strict=True)) for row in rows[1:]]
    game = table[0]["id"]
    spies = {row["node"] for row in table if (row["id"], row["role"]) == (game, "2")}
    path = folder / "network" / f"network{game}.csv.gz"
    people = analyze(path, labels=folder / "node_role.csv", seconds=10).people
    assert set(people.query("deceiver")["participant"]) == spies != set()
