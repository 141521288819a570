"""Carries a phone's WebRTC offer to its worker, and the answer back, over loopback.

The worker connects, gives the line's secret and waits. Each connection carries one offer and its
answer, so an exchange that is cut short cannot put the next out of step.
"""

import asyncio
import hmac
import secrets
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from typing import Self

LOOPBACK = "127.0.0.1"
SECRET_BYTES = 16


@dataclass(frozen=True)
class LineEnd:
    """The worker's end."""

    port: int
    secret: bytes = field(repr=False)

    async def answer_offers(self, answer: Callable[[str], Awaitable[str]]) -> None:
        """Answer until the other end has gone."""
        with suppress(ConnectionError):
            while True:
                reader, writer = await asyncio.open_connection(LOOPBACK, self.port)
                with closing(writer):
                    writer.write(self.secret)
                    if offer := await reader.read():
                        writer.write((await answer(offer.decode())).encode())


class Line:
    """The server's end."""

    def __init__(self) -> None:
        self._secret = secrets.token_bytes(SECRET_BYTES)
        self._waiting = asyncio.Queue[tuple[asyncio.StreamReader, asyncio.StreamWriter]]()

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(self._admit, LOOPBACK, 0)
        self.end = LineEnd(self._server.sockets[0].getsockname()[1], self._secret)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        self._server.close_clients()

    async def ask(self, offer: str) -> str:
        """Wait for the worker, and return its answer. That is empty if it cannot give one."""
        while True:
            reader, writer = await self._waiting.get()
            with closing(writer), suppress(OSError):
                if not reader.at_eof():  # else that worker has died, and another is starting
                    writer.write(offer.encode())
                    writer.write_eof()
                    return (await reader.read()).decode()

    async def _admit(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(EOFError, OSError):
            if hmac.compare_digest(await reader.readexactly(SECRET_BYTES), self._secret):
                self._waiting.put_nowait((reader, writer))
                return
        writer.close()
