"""Serves the dashboard for as long as a block runs."""

import asyncio
import logging
import os
import ssl
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import NamedTuple
from urllib.parse import urlencode

from aiohttp import web

from bridge.broker import Broker
from bridge.client import Client
from bridge.dashboard.access import is_loopback
from bridge.dashboard.links import Link, kept_token, link_tokens, new_token
from bridge.dashboard.meetings import KINDS
from bridge.dashboard.phones import PhoneEntrance
from bridge.dashboard.routes import Routes
from bridge.dashboard.site import Site
from bridge.dashboard.web import listen, origin
from bridge.errors import UserError
from bridge.loop import running
from bridge.topics import topic

TOKEN_ENV = "MEETING_ANALYZER_DASHBOARD_TOKEN"
DEFAULT_PORT = 8765
FAREWELL_S = 1.0  # at the end, for the last messages to arrive, and again for browsers to take them
FIND_S = 0.5
EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}

log = logging.getLogger(__name__)


class Links(NamedTuple):
    host: str
    audience: str
    players: str
    host_on_phone: str | None

    def announce(self) -> None:
        """Print the host's link, alone on standard output, and tell the others."""
        print(f"Dashboard: {self.host}", flush=True)
        if self.host_on_phone:
            log.info(f"The same, for the host's phone: {self.host_on_phone}")
        log.info(f"For an audience: {self.audience}")
        log.info(f"For the players: {self.players}")


@asynccontextmanager
async def serve_dashboard(
    broker: Broker | str,
    *,
    host: str = "127.0.0.1",
    port: int | None = None,
    token: str | None = None,
    meeting: str | None = None,
    phones: PhoneEntrance | None = None,
    find_broker: Callable[[], Broker] | None = None,
) -> AsyncIterator[Links]:
    """Yield the dashboard's links, once it hears the topics.

    With no port it takes DEFAULT_PORT or the next free one. `token` is the host's. The links pin
    `meeting`. With `phones`, it also listens where they do. While the broker is away,
    `find_broker` is asked for another.
    """
    token = token or os.environ.get(TOKEN_ENV)
    local = is_loopback(host) and not token
    tokens = link_tokens(token or (kept_token() if local and not phones else new_token()))

    def link(at: str, whose: Link) -> str:
        query = {"meeting": meeting} if meeting else {}
        return f"{at}/{'' if whose == 'host' else whose}?" + urlencode(
            query | {"token": tokens[whose]}
        )

    async with AsyncExitStack() as stack:
        client = Client(broker, [topic(None, kind) for kind in KINDS], quiet=True)
        site = Site(await stack.enter_async_context(client), tokens, phones=phones)
        await stack.enter_async_context(running(_follow(site), _keep_finding(site, find_broker)))
        routes = Routes(site)

        async def serve(address: str, port: int | None, tls: ssl.SSLContext | None) -> int:
            app = routes.application(open_to_audience=local and not tls)
            runner = web.AppRunner(app, access_log=None, shutdown_timeout=FAREWELL_S)
            await runner.setup()
            stack.push_async_callback(runner.cleanup)
            return await listen(runner, address, port, DEFAULT_PORT, tls)

        here = shared = origin("http", EVERY_ADDRESS.get(host, host), await serve(host, port, None))
        if phones:
            secure_port = await serve(phones.address, 0 if port == 0 else None, phones.tls)
            shared = origin("https", phones.host, secure_port)
            site.phone_link = link(shared, "host")
        if host in EVERY_ADDRESS:
            log.info("On another device, put this machine's name or address in the links.")
        stack.push_async_callback(_leave_pages_at_the_end, routes)
        yield Links(
            link(here, "host"), link(shared, "audience"), link(shared, "players"), site.phone_link
        )


async def _follow(site: Site) -> None:
    async for delivery in site.client:
        if known := site.meetings.take(delivery):
            site.tell_phones(known)


async def _keep_finding(site: Site, find: Callable[[], Broker] | None) -> None:
    """Each `run` has a broker of its own, and its meeting goes with it."""
    while find:
        await asyncio.sleep(FIND_S)
        with suppress(UserError):
            if not site.client.connected and (found := find()) != site.client.broker:
                site.client.broker = found
                site.meetings.clear()


async def _leave_pages_at_the_end(routes: Routes) -> None:
    deadline = time.monotonic() + FAREWELL_S
    while not routes.settled and time.monotonic() < deadline:
        await asyncio.sleep(0.02)
    routes.close()
