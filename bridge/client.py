"""The MQTT client: it reconnects, subscribes again, and keeps both of its queues bounded."""

import asyncio
import itertools
import logging
import math
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AsyncExitStack
from typing import Self

import aiomqtt
import msgspec

from bridge.broker import Broker
from bridge.connection import Connection, Delivery, explain
from bridge.loop import race, running, wait

FIRST_RETRY_S = 0.1
LAST_RETRY_S = 1.0  # the service waits a little longer than this for everyone to be back
IN_FLIGHT = 20
MAX_QUEUED = 20_000
MAX_QUEUED_BYTES = 64_000_000
FLUSH_S = 2.0

log = logging.getLogger(__name__)


class _Queue:
    """When it is full, the oldest messages go."""

    def __init__(self) -> None:
        self.items: deque[Delivery] = deque()
        self.dropped = 0
        self._bytes = 0
        self._any = asyncio.Semaphore(0)

    def put(self, item: Delivery, *, first: bool = False) -> None:
        (self.items.appendleft if first else self.items.append)(item)
        self._bytes += len(item.payload)
        self._any.release()
        while len(self.items) > MAX_QUEUED or self._bytes > MAX_QUEUED_BYTES:
            if not self.dropped:
                log.warning("messages come faster than they are handled; dropping the oldest")
            self.dropped += 1
            self._bytes -= len(self.items.popleft().payload)

    async def get(self) -> Delivery:
        await self._any.acquire()
        while not self.items:
            await self._any.acquire()
        self._bytes -= len(self.items[0].payload)
        return self.items.popleft()


class Client:
    """`async with Client(broker, filters) as client: async for message in client: ...`

    Entering raises BrokerError if the broker cannot be reached, unless the client is `patient`.
    `on_connect` runs after each connection, once the subscriptions are in place. All is QoS 1.
    """

    def __init__(
        self,
        broker: Broker | str,
        filters: Iterable[str] = (),
        *,
        will: Delivery | None = None,
        on_connect: Callable[[], None] | None = None,
        patient: bool = False,
        quiet: bool = False,
    ) -> None:
        self.broker = Broker.at(broker)
        self.connections = 0
        self._filters = set(filters)
        self._will, self._on_connect, self._patient = will, on_connect, patient
        self._level = logging.DEBUG if quiet else logging.WARNING
        self._inbox, self._outbox = _Queue(), _Queue()
        self._flying: dict[int, Delivery] = {}
        self._numbers = itertools.count()
        self._up, self._flushed, self._refiltered = (asyncio.Event() for _ in range(3))
        self._flushed.set()
        self._stack = AsyncExitStack()

    @property
    def connected(self) -> bool:
        return self._up.is_set()

    @property
    def backlog(self) -> int:
        """Messages that wait to be sent."""
        return len(self._outbox.items)

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            [task] = await stack.enter_async_context(running(self._stay_connected()))
            if not self._patient:
                async with running(self._connected()) as waiting:
                    await asyncio.wait([task, *waiting], return_when=asyncio.FIRST_COMPLETED)
            if task.done():
                task.result()
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        async with self._stack:
            await self.flush(FLUSH_S if self.connected else 0)

    async def __aiter__(self) -> AsyncIterator[Delivery]:
        while True:
            yield await self._inbox.get()

    def publish(self, topic: str, message: msgspec.Struct | bytes, *, retain: bool = False) -> None:
        """Queue a message. It is sent again after a reconnection, until the broker has taken it."""
        payload = message if isinstance(message, bytes) else msgspec.json.encode(message)
        self._flushed.clear()
        self._outbox.put(Delivery(topic, payload, retain))

    def clear(self, topic: str) -> None:
        """Remove a topic's retained message."""
        self.publish(topic, b"", retain=True)

    def subscribe(self, filters: Iterable[str]) -> None:
        self._filters.update(filters)
        self._refiltered.set()

    def unsubscribe(self, filters: Iterable[str]) -> None:
        self._filters.difference_update(filters)
        self._refiltered.set()

    async def flush(self, timeout_s: float | None) -> bool:
        """Wait until the broker has taken all that was published, and return whether it has."""
        return await wait(self._flushed, timeout_s)

    async def _connected(self) -> None:
        await self._up.wait()

    async def _stay_connected(self) -> None:
        retry_s = FIRST_RETRY_S
        while True:
            connection = Connection(self.broker, self._will, self._inbox.put)
            try:
                async with connection:
                    await self._use(connection)
            except aiomqtt.MqttError as error:
                if not (self.connections or self._patient):
                    raise explain(self.broker, error) from None
            finally:
                connection.discard()
            if self.connected:
                log.log(self._level, f"{self.broker.url}: lost the broker; trying again")
                self._up.clear()
                retry_s = FIRST_RETRY_S
            while self._flying:
                self._outbox.put(self._flying.popitem()[1], first=True)
            await asyncio.sleep(retry_s)
            retry_s = min(2 * retry_s, LAST_RETRY_S)

    async def _use(self, connection: Connection) -> None:
        senders = (self._send(connection) for _ in range(IN_FLIGHT))
        await race(connection.lost(), self._keep_subscribed(connection), *senders)

    async def _keep_subscribed(self, connection: Connection) -> None:
        held: set[str] = set()
        while True:
            self._refiltered.clear()
            added, removed, held = self._filters - held, held - self._filters, set(self._filters)
            if added:
                await connection.subscribe([(name, 1) for name in sorted(added)], timeout=math.inf)
            if removed:
                await connection.unsubscribe(list(removed), timeout=math.inf)
            if not self.connected:
                self._welcome()
            await self._refiltered.wait()

    def _welcome(self) -> None:
        if self.connections:
            log.log(self._level, f"{self.broker.url}: the broker is back")
        self.connections += 1
        self._up.set()
        if self._on_connect:
            self._on_connect()

    async def _send(self, connection: Connection) -> None:
        await self._up.wait()
        while True:
            topic, payload, retain = item = await self._outbox.get()
            self._flying[number := next(self._numbers)] = item
            # The keep-alive notices a dead broker, so no message needs a timer of its own.
            await connection.publish(topic, payload, qos=1, retain=retain, timeout=math.inf)
            del self._flying[number]
            if not (self._flying or self.backlog):
                self._flushed.set()
