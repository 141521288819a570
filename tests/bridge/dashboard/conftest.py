from types import SimpleNamespace

import pytest_asyncio

from bridge.client import Client
from bridge.dashboard.server import serve_dashboard
from bridge.embedded import embedded_broker
from bridge.topics import topic


@pytest_asyncio.fixture(loop_scope="session")
async def site():
    """A broker, its dashboard, and a client that hears the marks."""
    async with (
        embedded_broker() as broker,
        serve_dashboard(broker, port=0) as url,
        Client(broker, [topic(None, "marks")]) as client,
    ):
        yield SimpleNamespace(broker=broker, url=url, client=client)
