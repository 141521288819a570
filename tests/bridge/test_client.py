import asyncio
import socket
import subprocess
import time

import pytest

from bridge import client as client_module
from bridge import connection
from bridge.broker import Broker
from bridge.client import Client
from bridge.errors import BrokerError
from bridge.messages import Frame, State
from bridge.subscriber import subscribe
from bridge.topics import topic
from tests.support import program
from tests.support.brokers import free_port


async def take(client, count):
    messages = aiter(client)
    return [await anext(messages) for _ in range(count)]


async def test_it_reconnects_subscribes_again_and_sends_what_waited(broker):
    async with Client(broker.url, ["a/+"]) as client:
        broker.stop()
        for number in range(100):
            client.publish("a/b", b"%d" % number)
        await asyncio.to_thread(broker.start)
        assert [int(message.payload) for message in await take(client, 100)] == list(range(100))
        assert client.connections == 2


async def test_hostile_ids_pass_through_a_broker(broker):
    name = topic("a/#\0\x85\uffff", "events", "+ %2F 李\U0010ffff")
    async with Client(broker.url, [topic(None, "events")]) as client:
        client.publish(name, b"1")
        assert await take(client, 1) == [(name, b"1", False)]


async def test_a_full_queue_drops_the_oldest(monkeypatch):
    monkeypatch.setattr(client_module, "MAX_QUEUED", 10)
    async with Client(f"127.0.0.1:{free_port()}", patient=True) as client:
        for _ in range(50):
            client.publish("a", b"1")
        assert client.backlog == 10


async def test_a_server_that_never_answers_is_an_error_and_its_socket_is_closed(monkeypatch):
    monkeypatch.setattr(connection, "ANSWER_S", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as server:
        with pytest.raises(BrokerError, match="no MQTT broker answers"):
            await Client(f"127.0.0.1:{server.getsockname()[1]}").__aenter__()
        with server.accept()[0] as peer:
            peer.settimeout(5)
            assert peer.makefile("rb").read().startswith(b"\x10")  # CONNECT, and then the end


async def test_subscribe_outlasts_an_old_end_and_a_restart_and_gives_each_frame_once(broker):
    seconds = []

    async def follow():
        async for frame in subscribe(broker.url, "m"):
            seconds.append(frame.second)

    async def repeat_until_heard(second):
        while second not in seconds:
            for _ in range(2):
                frame = Frame(meeting="m", second=second, participants={})
                service.publish(topic("m", "dashboard"), frame)
            service.publish(topic("m", "dashboard"), b"\xff not a frame")
            await asyncio.sleep(0.05)

    async with Client(broker.url) as service:
        service.publish(topic("m", "state"), State(state="ended", session="old"), retain=True)
        await service.flush(None)
        following = asyncio.create_task(follow())
        await repeat_until_heard(0)
        broker.stop()
        await asyncio.to_thread(broker.start)
        await repeat_until_heard(1)
        service.publish(topic("m", "state"), State(state="ended", session="new"), retain=True)
        await following
    assert seconds == [0, 1]


async def test_a_burst_is_read_in_few_turns_of_the_loop(mosquitto):
    """This and the closed socket above rest on private parts of the pinned aiomqtt and paho."""
    heard, turns = [], 0
    async with connection.Connection(Broker.at(mosquitto.url), None, heard.append) as reader:
        await reader.subscribe("a")
        sender = [
            program("mosquitto_pub"),
            "-h",
            "127.0.0.1",
            "-p",
            str(mosquitto.port),
            "-t",
            "a",
            "-l",
        ]
        subprocess.run(sender, input=b"1\n" * 400, check=True)  # the loop stands still meanwhile
        time.sleep(0.2)
        while len(heard) < 400:
            turns += 1
            await asyncio.sleep(0.001)
        assert len(reader.messages) == 0  # nothing waits in aiomqtt's own unbounded queue
    assert heard == [("a", b"1", False)] * 400
    assert turns < 50
