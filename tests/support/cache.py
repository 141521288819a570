"""Each test has its own cache of data sets, so that none reads or fills the user's."""

import pytest


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("MEETING_ANALYZER_CACHE", str(folder))
    return folder
