"""The pages and their updates."""

import asyncio
import secrets
import time
from pathlib import Path

import msgspec
from aiohttp import web

from bridge.dashboard.access import guard
from bridge.dashboard.controls import Controls
from bridge.dashboard.site import Site
from bridge.dashboard.viewer import Viewer
from bridge.dashboard.web import add_headers, static_response
from bridge.limits import MAX_MESSAGE_BYTES
from bridge.loop import wait

STATIC = Path(__file__).parent / "static"
PAGES = {
    "/": "index.html",
    "/audience": "index.html",
    "/players": "index.html",
    "/overlay": "overlay.html",
}
POLL_S = 0.1  # also the least time between updates, however fast a replay runs
BEAT_S = 2.0  # the most time between updates, by which a page knows that the server is there


class Routes:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._files = {f"/static/{file.name}": file for file in STATIC.iterdir()}
        self._files |= {path: STATIC / name for path, name in PAGES.items()}
        self._closing = asyncio.Event()
        self._drawing: set[str] = set()  # the cursors of pages that will soon ask again

    def application(self, *, open_to_audience: bool) -> web.Application:
        check = guard(self._site.tokens, open_to_audience=open_to_audience)
        app = web.Application(middlewares=[check], client_max_size=MAX_MESSAGE_BYTES)
        app.add_routes([web.get(path, self._file) for path in self._files])
        app.add_routes([web.get("/live", self._live), *Controls(self._site).routes()])
        app.on_response_prepare.append(add_headers)
        return app

    @property
    def settled(self) -> bool:
        """Whether closing now would leave every page showing its meeting's end."""
        meetings = self._site.meetings.values()
        return not (self._drawing or any(known.running for known in meetings))

    def close(self) -> None:
        self._closing.set()

    async def _file(self, request: web.Request) -> web.Response:
        return static_response(self._files[request.path])

    async def _live(self, request: web.Request) -> web.Response:
        """Answer at once or, given the cursor of an earlier answer, when there is news."""
        viewer, after = Viewer(self._site, request), request.query.get("after")
        self._drawing.discard(after or "")
        deadline = time.monotonic() + BEAT_S
        while after and not await wait(self._closing, POLL_S):
            if time.monotonic() > deadline or not after.startswith(viewer.version()):
                break
        self._drawing.add(cursor := viewer.version() + secrets.token_hex(4))
        asyncio.get_running_loop().call_later(BEAT_S, self._drawing.discard, cursor)
        update = msgspec.json.encode(viewer.update() | {"cursor": cursor})
        return web.Response(body=update, content_type="application/json")
