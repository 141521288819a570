import subprocess
from types import SimpleNamespace

import pytest
import pytest_asyncio

from bridge.client import Client
from bridge.dashboard.server import TOKEN_ENV, serve_dashboard
from bridge.embedded import embedded_broker
from bridge.topics import topic
from tests.support import program


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    """Hide the user's token, and the meetings of other tests."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.delenv(TOKEN_ENV, raising=False)


@pytest.fixture
def certificate(tmp_path):
    """A self-signed certificate's file and its key's."""
    files = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=localhost"
    command = [program("openssl"), *request.split(), "-out", files[0], "-keyout", files[1]]
    subprocess.run(command, check=True, capture_output=True)
    return files


@pytest_asyncio.fixture(loop_scope="session")
async def site():
    """A broker, its dashboard, and a client that hears the marks. `url` has no token."""
    async with (
        embedded_broker() as broker,
        serve_dashboard(broker, port=0) as links,
        Client(broker, [topic(None, "marks")]) as client,
    ):
        url = links.host.partition("?")[0]
        yield SimpleNamespace(broker=broker, url=url, links=links, client=client)
