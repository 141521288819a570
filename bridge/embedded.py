"""The embedded broker: amqtt on a loopback port, with its faults mended.

As it comes, amqtt 0.12.1 sends retained messages to clients that never subscribed to them, loses
what a client publishes just before it leaves, sends no will for a frozen client, and queues
without bound for a stalled one.
"""

import asyncio
import logging
import math
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

import amqtt.broker
from amqtt.adapters import StreamReaderAdapter, StreamWriterAdapter
from amqtt.mqtt.protocol.broker_handler import BrokerProtocolHandler
from amqtt.mqtt.publish import PublishPacket
from amqtt.session import Session

from bridge.broker import Broker
from bridge.errors import BrokerError
from bridge.limits import MAX_PACKET_BYTES

HOST = "127.0.0.1"
MAX_UNREAD_BYTES = 64_000_000  # a subscriber that is further behind is cut off
LINGER_S = 0.5  # at the end, for as long as subscribers keep reading
PACKET_IDS = 65_535


class _Reader(StreamReaderAdapter):
    async def read(self, n: int = -1) -> bytes:
        if n > MAX_PACKET_BYTES:
            raise ConnectionError("the packet is too large")  # amqtt hangs up
        return await super().read(n)


class _Peer(StreamWriterAdapter):
    """Sends each message at once. No session outlives its connection, so none is kept to resend."""

    def __init__(self, writer: asyncio.StreamWriter) -> None:
        super().__init__(writer)
        self.transport = writer.transport
        self.sent = self.acknowledged = 0

    def deliver(self, topic: str, data: bytes, qos: int, *, retain: bool = False) -> None:
        if self.is_closed or self.transport.is_closing():
            return
        self.sent += bool(qos)
        number = self.sent % PACKET_IDS + 1 if qos else None
        self.write(PublishPacket.build(topic, data, number, False, min(qos, 1), retain).to_bytes())
        if self.transport.get_write_buffer_size() > MAX_UNREAD_BYTES:
            self.transport.abort()

    async def acknowledge(self, _: object) -> None:
        self.acknowledged += 1

    async def drain(self) -> None:
        """Never hold a client's own messages up because it reads slowly."""


class _Broker(amqtt.broker.Broker):
    async def _initialize_client_session(self, reader: Any, writer: Any, *peer: Any) -> Any:  # type: ignore[override]
        handler, session = await super()._initialize_client_session(reader, writer, *peer)
        session.keep_alive = math.ceil(1.5 * session.keep_alive)  # as the standard allows
        vars(handler).update(
            handle_publish=partial(self._take, handler),
            handle_puback=writer.acknowledge,
            handle_read_timeout=writer.transport.abort,
        )
        return handler, session

    def _take(self, handler: Any, packet: Any) -> Coroutine[Any, Any, None]:
        """Pass a message on as it is read, and return the rest of amqtt's work on it."""
        topic, data = packet.topic_name, bytes(packet.data or b"")
        if packet.qos == 2 or not topic or topic.startswith("$") or {"+", "#"} & set(topic):
            return BrokerProtocolHandler.handle_publish(handler, packet)
        self._route(topic, data)
        if packet.retain_flag and data:
            kept = amqtt.broker.RetainedApplicationMessage(None, topic, data, packet.qos)
            self._retained_messages[topic] = kept
        elif packet.retain_flag:
            self._retained_messages.pop(topic, None)
        if packet.qos and not handler.writer.transport.is_closing():
            handler.writer.write(b"\x40\x02" + packet.packet_id.to_bytes(2))  # PUBACK
        return asyncio.sleep(0)

    async def _broadcast_message(self, _: Any, topic: Any, data: Any, __: Any = None) -> None:  # type: ignore[override]
        self._route(topic, data)

    def _route(self, topic: str, data: bytes) -> None:
        for pattern, subscribers in self._subscriptions.items():
            if self._matches(topic, pattern):
                for session, qos in subscribers:
                    if peer := self._peer(session):
                        peer.deliver(topic, data, qos)

    async def _publish_retained_messages_for_subscription(
        self, subscription: tuple[str, int], session: Session
    ) -> None:
        pattern, qos = subscription
        subscribed = any(other is session for other, _ in self._subscriptions.get(pattern, ()))
        if subscribed and (peer := self._peer(session)):
            for topic, kept in self._retained_messages.items():
                if self._matches(topic, pattern):
                    peer.deliver(topic, bytes(kept.data), qos, retain=True)

    def _peer(self, session: Session) -> _Peer | None:
        handler = self._get_handler(session)
        return handler.writer if handler and isinstance(handler.writer, _Peer) else None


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
    peers: dict[_Peer, asyncio.Task[Any] | None] = {}

    async def connected(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        peers[peer := _Peer(writer)] = asyncio.current_task()
        try:
            with suppress(OSError, EOFError, ValueError, asyncio.CancelledError):
                await broker.external_connected(_Reader(reader), peer, "default")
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


async def _linger(peers: list[_Peer]) -> None:
    """Let subscribers read the end of the meeting."""
    before = None
    while unread := sum(p.sent - p.acknowledged for p in peers if not p.transport.is_closing()):
        if unread == before:
            return
        before = unread
        await asyncio.sleep(LINGER_S)
