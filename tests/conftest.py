import os

import pytest
from hypothesis import settings

from tests.support import DATA, ROOT

# Each module in tests/support may define fixtures.
pytest_plugins = [
    f"tests.support.{path.stem}" for path in sorted((ROOT / "tests/support").glob("[!_]*.py"))
]
pytest.register_assert_rewrite(*pytest_plugins)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip(f"no shared data in {DATA}; set MEETING_ANALYZER_DATA")
    return DATA


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """In CI everything is installed, so a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"skipped in CI: {report.longrepr}"
    return report
