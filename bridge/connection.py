"""One connection to a broker: aiomqtt's client, mended where a reconnecting client needs it."""

import asyncio
import logging
import socket
import ssl
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import aiomqtt
from aiomqtt.exceptions import MqttConnectError

from bridge.broker import CA_ENV, PASSWORD_ENV, USER_ENV, Broker
from bridge.errors import BrokerError

ANSWER_S = 5.0
READS_A_TURN = 200
KEEPALIVE_S = 10  # a broker sends the will after one and a half times this

_quiet = logging.Logger(__name__, logging.CRITICAL)  # the client reports each outage once


class Delivery(NamedTuple):
    topic: str
    payload: bytes  # empty when a retained message is cleared
    retained: bool = False


class Connection(aiomqtt.Client):
    def __init__(
        self, broker: Broker, will: Delivery | None, receive: Callable[[Delivery], None]
    ) -> None:
        super().__init__(
            broker.host,
            broker.port,
            username=broker.username,
            password=broker.password,
            tls_context=_tls(broker) if broker.tls else None,
            will=will and aiomqtt.Will(will.topic, will.payload, qos=1, retain=will.retained),
            timeout=ANSWER_S,
            keepalive=KEEPALIVE_S,
            max_inflight_messages=0,  # the client bounds them
            # Without it, each small message waits up to 40 ms for the one before.
            socket_options=[(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)],
            logger=_quiet,
        )
        self._receive = receive
        self._received = 0
        vars(self._client)["loop_read"] = partial(self._read_all, self._client.loop_read)

    async def lost(self) -> None:
        await asyncio.wait([self._disconnected])

    def discard(self) -> None:
        """Close the socket, which aiomqtt leaves open when a broker never answers."""
        self._client._sock_close()
        for future in (self._connected, self._disconnected):
            if future.done() and not future.cancelled():
                future.exception()  # or asyncio logs it

    def _read_all(self, read: Callable[[], object]) -> None:
        """aiomqtt reads one message in each turn of the loop, and so falls behind a busy one."""
        for _ in range(READS_A_TURN):
            before = self._received
            read()
            if self._received == before:
                return

    def _on_message(self, client: Any, userdata: Any, message: Any) -> None:
        """Pass by aiomqtt's queue, which costs a task a message and is lost on disconnection."""
        self._received += 1
        self._receive(Delivery(message.topic, bytes(message.payload), message.retain))

    def _on_socket_register_write(self, client: Any, userdata: Any, sock: Any) -> None:
        """aiomqtt watches the socket a moment later, and fails if it has closed by then."""

        def watch() -> None:
            if sock.fileno() >= 0:
                self._loop.add_writer(sock.fileno(), client.loop_write)

        self._loop.call_soon_threadsafe(watch)


def explain(broker: Broker, error: aiomqtt.MqttError) -> BrokerError:
    if isinstance(error, MqttConnectError):
        cause = f"the broker refused the login; set {USER_ENV} and {PASSWORD_ENV}"
    elif "CERTIFICATE_VERIFY_FAILED" in str(error):
        cause = f"its certificate is not trusted for this host name; name its authority in {CA_ENV}"
    else:
        reason = str(error).rpartition("] ")[2].lower()
        cause = f"no MQTT broker answers ({reason}); check the address, and that it is running"
    return BrokerError(f"{broker.url}: {cause}")


def _tls(broker: Broker) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=broker.ca_file)
    except OSError:
        raise BrokerError(f"{broker.ca_file}: {CA_ENV} must name a certificate in PEM") from None
