"""Real brokers on loopback, each a process that a test may kill and start again.

The `broker` fixture runs a test once with each kind.
"""

import getpass
import socket
import subprocess
import sys
import time

import pytest

from tests.support import program

WAIT_S = 60
EMBEDDED = """
import asyncio, sys
from bridge.embedded import embedded_broker
async def main():
    async with embedded_broker(int(sys.argv[1])):
        await asyncio.Event().wait()
asyncio.run(main())
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def eventually(condition, timeout_s=WAIT_S):
    """Return the condition's first true value."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


class BrokerProcess:
    def __init__(self, command, port):
        self.command, self.port, self.url = command, port, f"mqtt://127.0.0.1:{port}"

    def start(self):
        self.process = subprocess.Popen(self.command, stderr=subprocess.DEVNULL)
        eventually(self._listening)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def _listening(self):
        assert self.process.poll() is None, f"{self.command[0]} did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


def mosquitto_process(folder, settings="allow_anonymous true"):
    """Mosquitto with its default settings, apart from these."""
    port = free_port()
    config = folder / "mosquitto.conf"
    config.write_text(f"user {getpass.getuser()}\nlistener {port} 127.0.0.1\n{settings}\n")
    return BrokerProcess([program("mosquitto"), "-c", str(config)], port)


def embedded_process():
    port = free_port()
    return BrokerProcess([sys.executable, "-c", EMBEDDED, str(port)], port)


@pytest.fixture
def mosquitto(tmp_path):
    with mosquitto_process(tmp_path) as running:
        yield running


@pytest.fixture
def embedded():
    with embedded_process() as running:
        yield running


@pytest.fixture(params=["mosquitto", "embedded"])
def broker(request, tmp_path):
    kind = mosquitto_process(tmp_path) if request.param == "mosquitto" else embedded_process()
    with kind as running:
        yield running
