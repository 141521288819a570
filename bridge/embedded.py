"""The embedded broker: amqtt on a loopback port, with its faults mended.

As it comes, amqtt 0.12.1 sends retained messages to clients that never subscribed to them, loses
what a client publishes just before it leaves, sends no will for a frozen client, and queues
without bound for a stalled one.
"""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import lru_cache
from typing import Any

import amqtt.broker
from amqtt.session import Session

from bridge.broker import Broker
from bridge.errors import BrokerError
from bridge.peer import Peer

HOST = "127.0.0.1"
LINGER_S = 0.5  # at the end, for as long as subscribers keep reading
KEEPALIVE_GRACE = 1.5  # as the standard sets it
MATCHES_KEPT = 4096


class _Broker(amqtt.broker.Broker):  # type: ignore[misc]
    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__(config)
        self._matching = lru_cache(MATCHES_KEPT)(self._matches)

    async def _initialize_client_session(self, peer: Peer, *rest: Any) -> Any:
        handler, session = await super()._initialize_client_session(peer, *rest)
        if session.keep_alive:
            peer.expect_within(KEEPALIVE_GRACE * session.keep_alive)
        session.keep_alive = 0
        peer.on_publish = self._take
        return handler, session

    async def _broadcast_message(self, _: Any, topic: str, data: bytes, *__: Any) -> None:
        self._take(topic, data, retain=False)

    def _take(self, topic: str, data: bytes, retain: bool) -> None:
        for pattern, subscribers in self._subscriptions.items():
            if self._matching(topic, pattern):
                for session, qos in subscribers:
                    if peer := self._peer(session):
                        peer.deliver(topic, data, qos)
        if retain and data:
            kept = amqtt.broker.RetainedApplicationMessage(None, topic, data)
            self._retained_messages[topic] = kept
        elif retain:
            self._retained_messages.pop(topic, None)

    async def _publish_retained_messages_for_subscription(
        self, subscription: tuple[str, int], session: Session
    ) -> None:
        pattern, qos = subscription
        subscribed = any(other is session for other, _ in self._subscriptions.get(pattern, ()))
        if subscribed and (peer := self._peer(session)):
            for topic, kept in self._retained_messages.items():
                if self._matches(topic, pattern):
                    peer.deliver(topic, bytes(kept.data), qos, retain=True)

    def _peer(self, session: Session) -> Peer | None:
        handler = self._get_handler(session)
        return handler.writer if handler and isinstance(handler.writer, Peer) else None


@asynccontextmanager
async def embedded_broker(port: int = 0) -> AsyncIterator[Broker]:
    """Run a broker with no login on loopback. Port 0 is any free one."""
    logging.getLogger("amqtt").setLevel(logging.CRITICAL)  # it warns of each ordinary hang-up
    broker = _Broker(
        {
            "listeners": {"default": {"type": "external"}},
            "plugins": {"amqtt.plugins.authentication.AnonymousAuthPlugin": {}},
        }
    )
    peers: dict[Peer, asyncio.Task[Any] | None] = {}

    async def connected(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        peers[peer := Peer(reader, writer)] = asyncio.current_task()
        try:
            with suppress(OSError, EOFError, ValueError, asyncio.CancelledError):
                await broker.external_connected(peer, peer, "default")
        finally:
            peer.transport.close()
            del peers[peer]

    await broker.start()
    try:
        try:
            server = await asyncio.start_server(connected, HOST, port)
        except OSError:
            raise BrokerError(f"port {port} is in use or not allowed; choose another") from None
        try:
            yield Broker(HOST, server.sockets[0].getsockname()[1])
        finally:
            server.close()
            await _linger(list(peers))
            for peer in peers:
                peer.transport.abort()
            if tasks := list(filter(None, peers.values())):
                await asyncio.wait(tasks, timeout=LINGER_S)
    finally:
        await broker.shutdown()


async def _linger(peers: list[Peer]) -> None:
    """Let subscribers read the end of the meeting."""
    before = None
    while unread := sum(peer.unread for peer in peers):
        if unread == before:
            return
        before = unread
        await asyncio.sleep(LINGER_S)
