import json
import pickle
from pathlib import Path

import pytest

from analyzer.evidence.load import load_model
from bridge.errors import UserError
from tests.support.datasets import simulated_game
from tests.support.games import roster_of

# As release 0.1 writes it. Every later release must score it the same.
FORMAT_1 = {
    "type": "model",
    "format": 1,
    "software": "0.1.0",
    "method": "gaze",
    "summary": {"name": "ours", "calibrated": True, "auroc": 0.7, "ci95": [0.6, 0.8]},
    "games": 9,
    "parameters": {
        "base_rate": 0.5,
        "base_variance": 0.0,
        "weights": {"speaking": -3.0},
        "covariance": [[0.25]],
        "shrink": 1.0,
    },
}


def saved(tmp_path, parameters=None, **fields):
    model = FORMAT_1 | fields | {"parameters": FORMAT_1["parameters"] | (parameters or {})}
    (path := tmp_path / "model.json").write_text(json.dumps(model))
    return path


def last_suspicion(model, game):
    scorer = model.start(game.roster)
    return [scorer.update(second, None) for second in game.seconds()][-1]


def test_format_1_gives_the_scores_worked_out_by_hand(tmp_path):
    game = simulated_game(0, players=3, seconds=301)
    game.speaking[:] = (0.0, 0.2, 0.8)
    # Ranks -2/3, 0 and 2/3, at half weight after 300 s, give log odds 1, 0 and -1.
    suspicion = last_suspicion(load_model(saved(tmp_path)), game)
    assert suspicion.probability == pytest.approx([0.73106, 0.5, 0.26894], abs=1e-5)
    assert suspicion.interval[0] == pytest.approx([0.66226, 0.79029], abs=1e-4)


@pytest.mark.parametrize(
    ("settings", "channel"), [({"layout": "call"}, "gaze"), ({"lacks": ["speech"]}, "speech")]
)
def test_a_missing_channel_is_refused_by_name(tmp_path, settings, channel):
    with pytest.raises(UserError, match=f'"ours" needs {channel}'):
        load_model(saved(tmp_path)).start(roster_of("abc", **settings))


def test_speech_that_never_comes_gives_no_score(tmp_path):
    game = simulated_game(0, seconds=5)
    game.speaking[:] = float("nan")
    suspicion = last_suspicion(load_model(saved(tmp_path)), game)
    assert suspicion.unscored[0] == "the model needs speech"
    assert (suspicion.probability != suspicion.probability).all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 2}, "format 2 needs a newer"),
        ({"method": "os"}, 'method "os" needs a newer'),
        ({"type": "recording"}, "not a model"),
        ({"parameters": {"base_rate": 1.0}}, "damaged"),
        ({"parameters": {"weights": {"seat": 1.0}}}, 'no cue "seat"'),
        ({"parameters": {"covariance": []}}, "does not match"),
    ],
)
def test_a_bad_model_file_is_refused_with_the_cause(tmp_path, change, cause):
    with pytest.raises(UserError, match=cause):
        load_model(saved(tmp_path, **change))


def test_a_pickle_is_not_a_model(tmp_path):
    (path := tmp_path / "model.pkl").write_bytes(pickle.dumps(FORMAT_1))
    with pytest.raises(UserError, match="not a model"):
        load_model(path)


def test_the_shipped_models_have_names():
    assert load_model(Path("default")).summary == load_model().summary
    assert not load_model(Path("deceptionrank")).summary.calibrated
