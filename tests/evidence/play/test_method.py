from types import SimpleNamespace

import msgspec
import numpy as np
import pytest

from analyzer.engine.timeline import Span
from analyzer.evidence.fusion import play_probabilities
from analyzer.evidence.load import load_model
from analyzer.evidence.method import Sample
from analyzer.evidence.model_file import FORMAT, ModelFile, write_model
from analyzer.evidence.play.kind import PROPOSALS, proposal_rows
from analyzer.evidence.play.method import PlayMethod
from bridge.messages import ModelSummary
from tests.support.play import mission, out, table, team, timed, vote

MARKS = timed(team(1, "12"), vote(""), team(2, "24"), mission(0), out(1, "deceiver"))
SPANS = np.array([[0, 2], [0, 6]])
GAME = SimpleNamespace(
    roster=table(5), index=np.arange(6), games=[Span("1", None, np.arange(6), marks=tuple(MARKS))]
)


def fitted_on(deceivers):
    roles = np.isin(range(5), deceivers).astype(float)
    sample = Sample(GAME, SPANS, PlayMethod().measure(GAME, SPANS), roles, 0)
    return PlayMethod().fit([sample] * 30), sample


def test_training_grows_surer_where_play_points_the_right_way_and_less_sure_where_not():
    order = play_probabilities(table(5), MARKS[:-1]).argsort()
    assert fitted_on(order[:2])[0].sharpness < 0.5 < 1.5 < fitted_on(order[-2:])[0].sharpness


def test_a_trained_model_scores_as_training_predicted_without_the_revealed_role(tmp_path):
    fitted, sample = fitted_on([1, 3])
    parameters = msgspec.Raw(msgspec.json.encode(fitted.parameters()))
    summary = ModelSummary(name="ours", calibrated=True)
    file = ModelFile(
        format=FORMAT, software="0", method="play", summary=summary, games=30, parameters=parameters
    )
    write_model(tmp_path / "model.json", file)
    model = load_model(tmp_path / "model.json").play
    scores = [play_probabilities(table(5), MARKS[:count], model=model) for count in (1, 4)]
    assert fitted.predict([sample])["play"][0] == pytest.approx(np.array(scores))


def test_the_table_of_proposals_tells_no_vote_from_nobodys():
    game = Span("1", None, GAME.index, marks=tuple(MARKS), roles={"P1": True, "P2": False})
    rejected, went = proposal_rows(GAME, game)
    assert rejected.keys() == PROPOSALS.keys()
    columns = ("team", "approvals", "fails", "deceiver_led", "deceivers_on_team")
    assert [rejected[column] for column in columns] == ["P1; P2", 0, None, 1, 1]
    assert [went[column] for column in columns] == ["P2; P4", None, 0, 0, None]
