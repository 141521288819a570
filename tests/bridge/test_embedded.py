"""The faults of amqtt that the embedded broker mends, shown with clients that write raw packets."""

import asyncio

import pytest

from bridge import peer
from bridge.client import Client
from bridge.embedded import embedded_broker
from bridge.errors import BrokerError
from bridge.limits import MAX_PACKET_BYTES

DISCONNECT = b"\xe0\x00"


def text(value):
    return len(value).to_bytes(2) + value


def packet(first, body):
    return bytes([first, len(body)]) + body


async def raw_client(broker, keepalive_s=60):
    """Connect with the will "gone" on the topic "t"."""
    reader, writer = await asyncio.open_connection(broker.host, broker.port)
    settings = text(b"MQTT") + b"\x04\x06" + keepalive_s.to_bytes(2)
    writer.write(packet(0x10, settings + text(b"raw") + text(b"t") + text(b"gone")))
    await reader.readexactly(4)
    return reader, writer


async def first(client):
    return await anext(aiter(client))


async def test_retained_messages_go_only_to_those_who_subscribe():
    async with embedded_broker() as broker, Client(broker, ["secret"]) as one:
        one.publish("secret", b"1", retain=True)
        await first(one)
        async with Client(broker, ["other"]) as stranger, Client(broker, ["secret"]) as two:
            one.publish("other", b"2")
            assert (await first(stranger)).topic == "other"
            assert await first(two) == ("secret", b"1", True)


async def test_what_a_client_publishes_as_it_leaves_arrives_and_its_will_does_not():
    async with embedded_broker() as broker, Client(broker, ["t"]) as client:
        reader, writer = await raw_client(broker)
        writer.write(b"".join(packet(0x30, text(b"t") + b"%d" % n) for n in range(50)) + DISCONNECT)
        writer.write_eof()
        await reader.read()
        client.publish("t", b"50")
        assert [int((await first(client)).payload) for _ in range(51)] == list(range(51))


async def test_a_frozen_client_leaves_its_will():
    async with embedded_broker() as broker, Client(broker, ["t"]) as client:
        _, writer = await raw_client(broker, keepalive_s=1)
        assert (await first(client)).payload == b"gone"
        writer.close()


async def test_a_stalled_subscriber_is_cut_off(monkeypatch):
    monkeypatch.setattr(peer, "MAX_UNREAD_BYTES", 1_000_000)
    async with embedded_broker() as broker, Client(broker, ["t"]) as client:
        reader, writer = await raw_client(broker)
        writer.write(packet(0x82, b"\x00\x01" + text(b"big") + b"\x01"))
        await reader.readexactly(5)
        for _ in range(40):
            client.publish("big", bytes(500_000))
        assert (await first(client)).payload == b"gone"


@pytest.mark.parametrize(
    "bad",
    [b"\x30\xff\xff\xff\x7f", packet(0x30, text(b"a/#")), packet(0x30, text(b"\xff")), b"\x30\x00"],
    ids=[f"over {MAX_PACKET_BYTES} bytes", "wildcard", "not UTF-8", "no topic"],
)
async def test_a_bad_packet_ends_that_connection_alone(bad):
    async with embedded_broker() as broker, Client(broker, ["t"]) as client:
        _, writer = await raw_client(broker)
        writer.write(bad)
        assert (await first(client)).payload == b"gone"


async def test_qos_2_is_delivered_too():
    async with embedded_broker() as broker, Client(broker, ["t"]) as client:
        reader, writer = await raw_client(broker)
        writer.write(packet(0x34, text(b"t") + b"\x00\x07once"))
        await reader.readexactly(4)
        writer.write(packet(0x62, b"\x00\x07"))
        assert (await first(client)).payload == b"once"


async def test_a_port_in_use_is_one_line():
    async with embedded_broker() as broker:
        with pytest.raises(BrokerError, match=f"port {broker.port} is in use"):
            await embedded_broker(broker.port).__aenter__()
