"""Models of format 1, trained on simulated games at commit 04d0e94, score as they did there."""

import json
from pathlib import Path

import msgspec
import pytest

from analyzer.analysis import offline
from analyzer.evidence.load import load_model
from analyzer.sources.opening import open_source

RELEASED = Path(__file__).with_name("released")


@pytest.mark.parametrize("method", ["gaze", "liarornot"])
def test_a_released_model_scores_a_released_recording_as_before(method):
    model = load_model(RELEASED / f"{method}.json")
    *_, (_, frame) = offline.frames(open_source([RELEASED / "game.jsonl"]), model)
    now = json.loads(msgspec.json.encode(frame))
    then = json.loads((RELEASED / "last-frames.json").read_text())[method]
    assert now["base_rate"] == then["base_rate"]
    assert now["model"].items() >= then["model"].items()
    for id_, score in then["participants"].items():
        assert {field: now["participants"][id_][field] for field in score} == score
