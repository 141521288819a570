"""The product as separate processes, and a stock subscriber that watches them."""

import json
import subprocess
import threading
import time

import psutil
import pytest

from tests.support import COMMAND, program
from tests.support.brokers import WAIT_S, eventually


class Tap:
    """`mosquitto_sub` on every topic. `heard` holds (arrival, topic, payload)."""

    def __init__(self, port, *login):
        self.heard = []
        self._client = ["-h", "127.0.0.1", "-p", str(port), "-q", "1", *login]
        command = [program("stdbuf"), "-oL", program("mosquitto_sub"), *self._client, "-d", "-v"]
        self._process = subprocess.Popen([*command, "-t", "meetings/#"], stdout=subprocess.PIPE)
        self._subscribed = threading.Event()
        threading.Thread(target=self._listen, daemon=True).start()
        assert self._subscribed.wait(WAIT_S)

    def _listen(self):
        for line in self._process.stdout:
            if line.startswith(b"Subscribed"):
                self._subscribed.set()
            elif line.startswith(b"meetings/"):
                topic, _, payload = line.rstrip().partition(b" ")
                self.heard.append((time.time(), topic.decode(), payload))

    def messages(self, ending):
        """Return the messages on the topics that end so, but for those that clear one."""
        payloads = [payload for _, topic, payload in self.heard if topic.endswith(ending)]
        return [json.loads(payload) for payload in payloads if payload != b"(null)"]

    def frames(self, meeting=""):
        return self.messages(f"{meeting}/dashboard")

    def seconds(self, meeting=""):
        return [frame["second"] for frame in self.frames(meeting)]

    def state(self, meeting=""):
        return (self.messages(f"{meeting}/state") or [{}])[-1]

    def wait_for_end(self, meeting=""):
        eventually(lambda: self.state(meeting).get("state") == "ended")

    def next_frame(self, condition=lambda frame: True):
        start = len(self.frames())
        return eventually(lambda: next(filter(condition, self.frames()[start:]), None))

    def publish(self, topic, message, *options):
        payload = message if isinstance(message, bytes) else json.dumps(message).encode()
        command = [program("mosquitto_pub"), *self._client, "-t", topic, "-s", *options]
        subprocess.run(command, input=payload, check=True)

    def retained(self):
        """Return the topics that hold a retained message."""
        command = [program("mosquitto_sub"), *self._client, "-t", "meetings/#", "-F", "%t"]
        done = subprocess.run([*command, "--retained-only", "-W", "1"], capture_output=True)
        return done.stdout.decode().split()

    def close(self):
        self._process.kill()
        self._process.wait()


class Command(subprocess.Popen):
    """A command in the background. All that it prints is in `output`."""

    def __init__(self, args, log, prefix=(), **options):
        self._log = log
        with log.open("wb") as file:
            command = [*prefix, *COMMAND, *map(str, args)]
            super().__init__(command, stdout=file, stderr=file, cwd=log.parent, **options)

    @property
    def output(self):
        return self._log.read_text(encoding="utf-8")

    def says(self, text):
        eventually(lambda: text in self.output or self.poll() is not None)
        assert text in self.output
        return self

    def children(self):
        return psutil.Process(self.pid).children(recursive=True)

    def ends(self, status=0):
        assert self.wait(4 * WAIT_S) == status, self.output
        assert "Traceback" not in self.output, self.output


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def tap():
    """Call it with a broker."""
    taps = []
    yield lambda broker, *login: taps.append(Tap(broker.port, *login)) or taps[-1]
    for made in taps:
        made.close()


@pytest.fixture
def background(tmp_path):
    """Call it with a command's arguments. It runs in tmp_path."""
    started = []

    def start(*args, **options):
        started.append(Command(args, tmp_path / f"{args[0]}-{len(started)}.log", **options))
        return started[-1]

    yield start
    for command in started:
        command.kill()
        command.wait()
