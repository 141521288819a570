"""Serves the dashboard for as long as a block runs."""

import asyncio
import errno
import logging
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlencode

from aiohttp import web

from bridge.broker import Broker
from bridge.client import Client
from bridge.dashboard.boards import FILTERS, Boards
from bridge.dashboard.guard import is_loopback
from bridge.dashboard.routes import Routes
from bridge.errors import UserError
from bridge.loop import running

DEFAULT_PORT = 8765
PORTS_TRIED = 100
FAREWELL_S = 1.0  # at the end, for the last messages to arrive, and again for browsers to take them
EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}

log = logging.getLogger(__name__)


@asynccontextmanager
async def serve_dashboard(
    broker: Broker | str,
    *,
    host: str = "127.0.0.1",
    port: int | None = None,
    token: str | None = None,
) -> AsyncIterator[str]:
    """Yield the dashboard's URL, once it hears the topics.

    With no port it takes DEFAULT_PORT or the next free one. Off loopback it needs a token, and
    makes one if given none.
    """
    token = token or (None if is_loopback(host) else secrets.token_urlsafe(16))
    boards = Boards()
    async with (
        Client(broker, FILTERS, quiet=True) as client,
        running(_follow(client, boards)),
    ):
        app = Routes(boards, client).application(token)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=FAREWELL_S)
        await runner.setup()
        try:
            yield _url(host, await _listen(runner, host, port), token)
        finally:
            await _hear_the_end(boards)
            await runner.cleanup()


async def _follow(client: Client, boards: Boards) -> None:
    async for delivery in client:
        boards.take(delivery)


async def _hear_the_end(boards: Boards) -> None:
    deadline = time.monotonic() + FAREWELL_S
    while any(board.active for board in boards.values()) and time.monotonic() < deadline:
        await asyncio.sleep(0.02)


async def _listen(runner: web.AppRunner, host: str, port: int | None) -> int:
    ports = range(DEFAULT_PORT, DEFAULT_PORT + PORTS_TRIED) if port is None else [port]
    for candidate in ports:
        try:
            await web.TCPSite(runner, host, candidate).start()
        except (OSError, UnicodeError) as error:
            if getattr(error, "errno", None) not in (errno.EADDRINUSE, errno.EACCES):
                raise UserError(f"{host} is not an address of this machine") from None
        else:
            return int(runner.addresses[0][1])
    raise UserError(f"the dashboard's port {ports[0]} is in use or not allowed; choose another")


def _url(host: str, port: int, token: str | None) -> str:
    if host in EVERY_ADDRESS:
        log.info("On another device, put this machine's name or address in the dashboard's URL.")
    host = EVERY_ADDRESS.get(host, host)
    query = f"?{urlencode({'token': token})}" if token else ""
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/{query}"
