"""docker-compose.yml's own commands and settings, run with no Docker. Only the addresses differ."""

import asyncio
import json
import os
import re
import shutil
import ssl
import subprocess
import urllib.error
import urllib.request
from base64 import b64encode
from contextlib import AsyncExitStack, suppress
from pathlib import Path

import pytest

from bridge.broker import CA_ENV, PASSWORD_ENV, Broker
from bridge.client import Client
from bridge.errors import BrokerError
from tests.support import ROOT, cli, program
from tests.support.brokers import BrokerProcess, eventually, free_port, mosquitto_process

SECRETS = {
    "SERVICE_PASSWORD": "s:sec:ret",
    "HOST_PASSWORD": "h:sec:ret",
    "VIEWER_PASSWORD": "v:sec:ret",
    "WORKER_PASSWORDS": "P1:w:sec:ret P2:w:sec:ret",
    "PHONE_PASSWORD": "p-secret",
    "DASHBOARD_TOKEN": "t-secret",
}


def compose_config(**environment):
    command = [program("docker-compose"), "--env-file", os.devnull, "--profile", "*", "config"]
    return subprocess.run(
        [*command, "--format", "json"], cwd=ROOT, env=environment, capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def services():
    done = compose_config(**SECRETS)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


@pytest.fixture
def guarded(services, tmp_path):
    """The compose file's broker."""
    port, settings = free_port(), tmp_path / "settings"
    shutil.copytree(services["broker"]["volumes"][0]["source"], settings)
    config = settings / "mosquitto.conf"
    config.write_text(config.read_text().replace("listener 1883", f"listener {port} 127.0.0.1"))
    environment = services["broker"]["environment"] | {"TMPDIR": str(tmp_path)}
    environment["PATH"] = f"{Path(program('mosquitto')).parent}:{os.environ['PATH']}"
    shell, script = services["broker"]["entrypoint"]
    variables = [f"{name}={value}" for name, value in environment.items()]
    with BrokerProcess(["env", *variables, shell, f"{tmp_path}{script}"], port) as broker:
        yield broker


@pytest.fixture
def certificates(tmp_path):
    folder = tmp_path / "certificates"
    folder.mkdir()
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=hub"
    request += " -addext subjectAltName=IP:127.0.0.1 -keyout server.key -out server.crt"
    subprocess.run([program("openssl"), *request.split()], cwd=folder, check=True)
    return folder


def http_status(url, headers=None, context=None):
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}),
        urllib.request.HTTPCookieProcessor(),
        urllib.request.HTTPSHandler(context=context),
    )
    try:
        with opener.open(urllib.request.Request(url, headers=headers or {})) as response:
            return response.status
    except urllib.error.HTTPError as error:
        return error.code


def test_it_needs_passwords_and_listens_on_loopback_unless_told(services):
    assert "put it in .env" in compose_config().stderr
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}


def test_the_image_holds_what_the_wheel_is_built_from():
    copied = [
        name
        for line in (ROOT / "Dockerfile").read_text().splitlines()
        if line.startswith("COPY")
        for name in line.split()[1:-1]
    ]
    ignore = (ROOT / ".dockerignore").read_text().splitlines()
    assert {"pyproject.toml", "README.md", "analyzer", "bridge", "models"} <= set(copied)
    assert all((ROOT / name).exists() and f"!{name}" in ignore for name in copied)


def test_the_service_the_dashboard_the_demo_and_a_worker(
    services, guarded, background, tap, tmp_path
):
    def start(name, *more):
        swaps = {"broker:1883": f"127.0.0.1:{guarded.port}", "0.0.0.0": "127.0.0.1", "8765": "0"}
        command = services[name]["command"]
        for old, new in swaps.items():
            command = [word.replace(old, new) for word in command]
        return background(*command, *more, env=os.environ | services[name]["environment"])

    viewer = tap(guarded, "-u", "viewer", "-P", "v:sec:ret")
    (tmp_path / "turns.rttm").write_text("SPEAKER m 1 0 2 <NA> <NA> P1 <NA> <NA>\n")
    (tmp_path / "m.toml").write_text('turns = "turns.rttm"\nparticipants = [{id = "P1"}]')
    commands = [start("service"), start("dashboard")]
    worker = {"env": os.environ | {PASSWORD_ENV: "w:sec:ret"}, "cwd": tmp_path}
    cli("capture", "m.toml", "--broker", guarded.url, **worker)
    viewer.wait_for_end("m")
    assert [frame["participants"]["P1"]["speaking"] for frame in viewer.frames("m")] == [1, 1]
    assert viewer.retained() == ["meetings/m/state"]

    url = re.search(r"Dashboard: (\S+)", commands[1].says("Dashboard: ").output)[1]
    assert http_status(url) == 200
    assert http_status(url.partition("?")[0]) in (401, 403)
    commands.append(start("demo", "--seconds", 1, "--speed", "max"))
    commands[-1].ends()
    viewer.wait_for_end("demo")
    assert viewer.frames("demo")[0]["simulated"]
    (recording,) = (tmp_path / "recordings").iterdir()
    for text in (recording.read_text(), commands[0].output, commands[2].output):
        assert "sec:ret" not in text


async def test_a_worker_writes_only_its_own_topics_and_a_viewer_only_reads(guarded):
    ends = ["roster", "state", "marks", "dashboard"]
    kinds = ("events", "status", "hello", "control", "scores")
    ends += [f"{kind}/{who}" for kind in kinds for who in ("P1", "viewer")]
    public = {"roster", "state", "marks", "dashboard"}
    public |= {end for end in ends if end.startswith(("status", "scores"))}
    allowed = {  # to write, and to read
        "P1": ({"events/P1", "status/P1", "hello/P1"}, {"control/P1"}),
        "viewer": (set(), public - {"status/viewer"}),
        "host": ({"marks", "roster"}, public),
    }

    def login(name, password):
        address = Broker("127.0.0.1", guarded.port, username=name, password=password)
        return Client(address, ["meetings/#"])

    async def heard(client):
        found = []
        with suppress(TimeoutError):
            while True:
                found.append(await asyncio.wait_for(anext(aiter(client)), 0.3))
        return found

    for name, (writes, reads) in allowed.items():
        async with AsyncExitStack() as stack:
            service = await stack.enter_async_context(login("service", "s:sec:ret"))
            password = {"P1": "w"}.get(name, name[0]) + ":sec:ret"
            user = await stack.enter_async_context(login(name, password))
            for client, payload in ((user, b"user"), (service, b"service")):
                for end in ends:
                    client.publish(f"meetings/m/{end}", payload)
                await client.flush(None)
            for client, payload, wanted in ((service, b"user", writes), (user, b"service", reads)):
                topics = {m.topic for m in await heard(client) if m.payload == payload}
                assert topics == {f"meetings/m/{end}" for end in wanted}, name

    for stranger in (login("P1", "wrong"), login(None, None)):
        with pytest.raises(BrokerError, match="refused the login"):
            await stranger.__aenter__()


def test_tls_checks_the_certificate(certificates, data, tmp_path):
    settings = f"certfile {certificates}/server.crt\nkeyfile {certificates}/server.key"
    with mosquitto_process(tmp_path, f"allow_anonymous true\n{settings}") as broker:
        args = ["replay", data / "resistance/network/network7.csv.gz", "--no-dashboard"]
        args += ["--speed", "max", "--seconds", 70, "--broker", f"mqtts://127.0.0.1:{broker.port}"]
        assert "certificate is not trusted" in cli(*args, status=1).stderr
        trusting = os.environ | {CA_ENV: str(certificates / "server.crt")}
        assert "network7: 70 s" in cli(*args, env=trusting).stdout


def test_a_phone_needs_the_password_and_gets_its_page_over_https(services, certificates, tmp_path):
    port, command = free_port(), [program("mediamtx"), ROOT / "bridge" / "mediamtx.yml"]
    loopback = {
        "MTX_RTSPADDRESS": f"127.0.0.1:{free_port()}",
        "MTX_WEBRTCADDRESS": f"127.0.0.1:{port}",
        "MTX_WEBRTCLOCALUDPADDRESS": f"127.0.0.1:{free_port()}",
    }
    unset = json.loads(compose_config(**SECRETS | {"PHONE_PASSWORD": ""}).stdout)["services"]
    environment = unset["mediamtx"]["environment"] | loopback
    assert subprocess.run(command, cwd=tmp_path, env=environment, timeout=60).returncode == 1

    def status(password):
        login = {"Authorization": "Basic " + b64encode(f"phone:{password}".encode()).decode()}
        trust = ssl.create_default_context(cafile=certificates / "server.crt")
        with suppress(urllib.error.URLError):
            return http_status(f"https://127.0.0.1:{port}/P1/publish", login, trust)
        return None

    environment = services["mediamtx"]["environment"] | loopback
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            assert eventually(lambda: status("p-secret")) == 200
            assert status("wrong") == 401
        finally:
            server.kill()
