import pytest

from analyzer import analyze
from analyzer.analysis.export.meeting import FILES, export
from analyzer.evidence.load import load_model
from analyzer.sources.opening import open_source
from tests.support.recordings import AWKWARD, TWO_GAMES, random_recording


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    path = random_recording(folder / "night.jsonl", AWKWARD, marks=TWO_GAMES)
    export(open_source([path]), load_model(), folder / "out", set(FILES) - {"video"})
    return analyze(path), folder / "out"
