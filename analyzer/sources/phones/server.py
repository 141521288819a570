"""The HTTPS server that phones talk to. It has no route to scores, roles, marks or pictures.

Each request but those for scripts and styles needs the link's secret. A phone tells who it is by
a random token of its own making. All are plain requests, since Safari is reported to refuse a
WebSocket under a self-signed certificate.
"""

import hmac
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Protocol

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from analyzer.sources.phones.messages import Call, JoinRequest, PhoneView
from bridge.dashboard.web import add_headers, listen, static_response
from bridge.errors import UserError
from bridge.messages import Message
from bridge.wire import read

STATIC = Path(__file__).parent / "static"
DEFAULT_PORT = 8443
MAX_REQUEST_BYTES = 64_000  # a browser's offer is under 10 kB
TOKEN_CHARS = range(20, 101)
FAREWELL_S = 1.0


class Seats(Protocol):
    """What a phone can ask for. A UserError's words are shown to the player."""

    async def view(self, token: str, after: str | None = None) -> PhoneView: ...
    async def join(self, token: str, name: str) -> None: ...
    async def call(self, token: str, offer: str) -> Call: ...
    async def leave(self, token: str) -> None: ...


class JoinRoutes:
    def __init__(self, seats: Seats, secret: str) -> None:
        self._seats, self._secret = seats, secret
        self._files = {f"/join/{file.name}": file for file in STATIC.iterdir()}

    def application(self) -> web.Application:
        app = web.Application(middlewares=[self._guard], client_max_size=MAX_REQUEST_BYTES)
        app.add_routes([web.get(path, self._file) for path in ("/join", *self._files)])
        app.add_routes(
            [
                web.get("/join/view", self._view),
                web.post("/join/seat", self._join),
                web.delete("/join/seat", self._leave),
                web.post("/join/call", self._call),
            ]
        )
        app.on_response_prepare.append(add_headers)
        return app

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        given = request.query.get("key", "").encode(errors="replace")
        if request.path not in self._files and not hmac.compare_digest(
            given, self._secret.encode()
        ):
            raise web.HTTPForbidden(text="This link is not valid now. Scan the host's code again.")
        try:
            return await handler(request)
        except UserError as error:
            raise web.HTTPConflict(text=str(error)) from None

    async def _file(self, request: web.Request) -> web.Response:
        return static_response(self._files.get(request.path, STATIC / "join.html"))

    async def _view(self, request: web.Request) -> web.Response:
        return _json(await self._seats.view(_token(request), request.query.get("after")))

    async def _join(self, request: web.Request) -> web.Response:
        token, wish = _token(request), await _body(request, JoinRequest)
        if not wish.consent:
            raise UserError("To join, tick the box to say that you agree.")
        await self._seats.join(token, wish.name)
        return _json(await self._seats.view(token))

    async def _leave(self, request: web.Request) -> web.Response:
        await self._seats.leave(token := _token(request))
        return _json(await self._seats.view(token))

    async def _call(self, request: web.Request) -> web.Response:
        return _json(await self._seats.call(_token(request), (await _body(request, Call)).sdp))


@asynccontextmanager
async def serve_phones(
    routes: JoinRoutes, address: str, port: int | None, tls: ssl.SSLContext
) -> AsyncIterator[int]:
    """Yield the port. Given none, it takes DEFAULT_PORT or the next free one."""
    runner = web.AppRunner(routes.application(), access_log=None, shutdown_timeout=FAREWELL_S)
    await runner.setup()
    try:
        yield await listen(runner, address, port, DEFAULT_PORT, tls)
    finally:
        await runner.cleanup()


def _token(request: web.Request) -> str:
    token = request.headers.get("X-Seat", "")
    if len(token) not in TOKEN_CHARS:
        raise web.HTTPBadRequest(text="the X-Seat header needs 20 to 100 random characters")
    return token


async def _body[T: Message](request: web.Request, kind: type[T]) -> T:
    if (body := read(await request.read(), kind)) is None:
        raise web.HTTPBadRequest(text="the request's body is not what this address takes")
    return body


def _json(message: msgspec.Struct) -> web.Response:
    return web.Response(body=msgspec.json.encode(message), content_type="application/json")
