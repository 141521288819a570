"""One client of the embedded broker, as amqtt's reader and writer."""

import asyncio
import time
from collections.abc import Callable

from amqtt.adapters import StreamWriterAdapter
from amqtt.mqtt.publish import PublishPacket

from bridge.limits import MAX_PACKET_BYTES

MAX_UNREAD_BYTES = 64_000_000  # a subscriber that is further behind is cut off
PACKET_IDS = 65_535
LENGTH_BYTES = 4
PUBACK = 0x40
PLAIN_PUBLISH = {0x30, 0x31, 0x32, 0x33, 0x3A, 0x3B}  # QoS 0 or 1, retained or not, or sent again


class Peer(StreamWriterAdapter):  # type: ignore[misc]
    """Takes plain messages and their acknowledgements itself, and gives amqtt all other packets.

    amqtt acknowledges a message before passing it on, loses it if the client then leaves, and
    spends several tasks on each. No session outlives its connection, so nothing is kept to resend.
    """

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        super().__init__(writer)
        self.transport = writer.transport
        self.on_publish: Callable[[str, bytes, bool], None] | None = None  # set once it is let in
        self._reader = reader
        self._for_amqtt = b""
        self._sent = self._acknowledged = 0
        self._heard_s = time.monotonic()

    @property
    def unread(self) -> int:
        return 0 if self.transport.is_closing() else self._sent - self._acknowledged

    def deliver(self, topic: str, data: bytes, qos: int, *, retain: bool = False) -> None:
        self._sent += bool(qos)
        number = self._sent % PACKET_IDS + 1 if qos else None
        self.write(PublishPacket.build(topic, data, number, False, min(qos, 1), retain).to_bytes())
        if self.transport.get_write_buffer_size() > MAX_UNREAD_BYTES:
            self.transport.abort()

    def expect_within(self, limit_s: float) -> None:
        """Hang up on a client that is silent for this long, so that its will is sent."""
        if (left_s := self._heard_s + limit_s - time.monotonic()) <= 0:
            self.transport.abort()
        elif not self.transport.is_closing():
            asyncio.get_running_loop().call_later(left_s, self.expect_within, limit_s)

    def write(self, data: bytes) -> None:
        if not self.transport.is_closing():
            super().write(data)

    async def drain(self) -> None:
        """Never hold a client's own messages up because it reads slowly."""

    async def read(self, n: int) -> bytes:
        if n and not self._for_amqtt:
            await asyncio.sleep(0)  # amqtt drops a packet that it has not begun when the input ends
            while not self._for_amqtt:
                await self._read_packet()
        taken, self._for_amqtt = self._for_amqtt[:n], self._for_amqtt[n:]
        return taken

    async def _read_packet(self) -> None:
        head = await self._reader.readexactly(2)
        while head[-1] & 0x80 and len(head) <= LENGTH_BYTES:
            head += await self._reader.readexactly(1)
        size = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(head[1:]))
        if size > MAX_PACKET_BYTES:
            raise ConnectionError(f"the packet is past the limit of {MAX_PACKET_BYTES:,} bytes")
        body = await self._reader.readexactly(size)
        self._heard_s = time.monotonic()
        if head[0] == PUBACK:
            self._acknowledged += 1
        elif head[0] in PLAIN_PUBLISH and self.on_publish:
            end = 2 + int.from_bytes(body[:2])
            topic, number = body[2:end].decode(), body[end : end + 2] if head[0] & 2 else b""
            if not topic or "+" in topic or "#" in topic:
                raise ConnectionError("no message may have this topic")
            self.on_publish(topic, body[end + len(number) :], bool(head[0] & 1))
            if number:
                self.write(bytes([PUBACK, len(number)]) + number)
        else:
            self._for_amqtt = head + body
