"""The pages, their live connection, and the host's marks."""

import asyncio
from contextlib import suppress
from pathlib import Path

from aiohttp import web

from bridge.client import Client
from bridge.dashboard.boards import Boards
from bridge.dashboard.guard import add_headers, guard
from bridge.dashboard.viewer import Viewer
from bridge.limits import MAX_MESSAGE_BYTES
from bridge.loop import race
from bridge.messages import SCREEN, Mark
from bridge.topics import topic
from bridge.wire import read

STATIC = Path(__file__).parent / "static"
PAGES = {"/": "index.html", "/overlay": "overlay.html"}
# The system's own table is no guide: on Windows it may call a script plain text.
TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
PING_S = 60.0  # finds browsers that vanished
CONFIRM_S = 5.0


class Routes:
    def __init__(self, boards: Boards, client: Client) -> None:
        self._boards, self._client = boards, client
        self._files = {f"/static/{file.name}": file for file in STATIC.iterdir()}
        self._files |= {path: STATIC / name for path, name in PAGES.items()}
        self._closing = asyncio.Event()

    def application(self, token: str | None) -> web.Application:
        app = web.Application(middlewares=[guard(token)], client_max_size=MAX_MESSAGE_BYTES)
        app.add_routes([web.get(path, self._file) for path in self._files])
        app.add_routes([web.get("/live", self._live), web.post("/marks", self._mark)])
        app.on_response_prepare.append(add_headers)
        app.on_shutdown.append(self._close)
        return app

    async def _file(self, request: web.Request) -> web.Response:
        file = self._files[request.path]
        return web.Response(
            body=file.read_bytes(), content_type=TYPES[file.suffix], charset="utf-8"
        )

    async def _live(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(heartbeat=PING_S, compress=False, max_msg_size=1024)
        await socket.prepare(request)
        viewer = Viewer(self._boards, self._client, request.query.get("meeting"))

        async def answer() -> None:
            async for _ in socket:
                await viewer.changed()
                await socket.send_str(viewer.update())

        async def see_off() -> None:
            await self._closing.wait()
            await socket.send_str(viewer.update())  # so that the page is left showing the end
            await socket.close()

        with suppress(ConnectionError):
            await race(answer(), see_off())
        return socket

    async def _mark(self, request: web.Request) -> web.Response:
        board = self._boards.get(request.query.get("meeting", ""))
        if board is None or board.state == "ended":
            raise web.HTTPNotFound(text="no such meeting is running")
        if request.content_type != "application/json":
            raise web.HTTPUnsupportedMediaType(text="send the mark as application/json")
        if (mark := read(await request.read(), Mark)) is None:
            raise web.HTTPBadRequest(text="this is not a valid mark")
        if not {mark.participant, *mark.deceivers} <= {None, SCREEN, *board.ids}:
            raise web.HTTPBadRequest(text="the mark names someone who is not in this meeting")
        if not self._client.connected:
            raise web.HTTPServiceUnavailable(text="the broker does not answer")
        self._client.publish(topic(board.meeting, "marks"), mark)
        if not await self._client.flush(CONFIRM_S):
            raise web.HTTPGatewayTimeout(
                text="the mark is waiting for the broker; do not repeat it"
            )
        return web.Response(status=204)

    async def _close(self, app: web.Application) -> None:
        self._closing.set()
