"""Two machines on a network of their own: fresh network namespaces, joined by a virtual cable."""

import shlex
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from tests.support import program

CABLE = "lan0"


class Machine:
    """A command runs on it if it starts with `prefix`."""

    def __init__(self, pid, address):
        self.pid, self.address = pid, address
        self.prefix = [program("nsenter"), f"--target={pid}", "--user", "--net"]
        self.prefix.append("--preserve-credentials")

    def ip(self, words):
        subprocess.run([*self.prefix, program("ip"), *words.split()], check=True)

    def link(self, up):
        self.ip(f"link set {CABLE} {'up' if up else 'down'}")

    def wrap(self, executable, folder):
        """Return a script that starts a program here, such as a browser for Playwright."""
        script = folder / f"on-{self.address}"
        script.write_text(f'#!/bin/sh\nexec {shlex.join([*self.prefix, executable])} "$@"\n')
        script.chmod(0o755)
        return script


@contextmanager
def machine(address, *unshare):
    """`cat` holds the namespace open, until its input ends."""
    command = [*unshare, "--net", "sh", "-c", "echo ready; exec cat"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this system allows no network namespaces")
        yield Machine(holder.pid, address)


@pytest.fixture
def lan():
    """`lan.host` and `lan.guest` reach each other and nothing else."""
    with (
        machine("192.168.77.1", program("unshare"), "--map-root-user") as host,
        machine("192.168.77.2", *host.prefix, program("unshare")) as guest,
    ):
        host.ip(f"link add name {CABLE} type veth peer name {CABLE} netns {guest.pid}")
        for each in (host, guest):
            each.ip("link set lo up")
            each.ip(f"address add {each.address}/24 dev {CABLE}")
            each.link(up=True)
        yield SimpleNamespace(host=host, guest=guest)
