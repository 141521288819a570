import json
import subprocess
import sys
from contextlib import ExitStack

from tests.support import COMMAND, ROOT, program
from tests.support.brokers import WAIT_S, eventually, mosquitto_process

EXAMPLES = ROOT / "examples"


def test_a_tracker_feeds_the_service_and_three_clients_read_it(tmp_path):
    program("mosquitto_sub")
    log = tmp_path / "subscriptions.log"
    settings = f"allow_anonymous true\nlog_type subscribe\nlog_dest file {log}"
    with mosquitto_process(tmp_path, settings) as broker, ExitStack() as stack:

        def start(*command):
            process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        start(*COMMAND, "serve", "--broker", broker.url, "--no-record")
        clients = [
            start(sys.executable, EXAMPLES / "subscribe.py", broker.url, "night"),
            start(sys.executable, EXAMPLES / "plain_paho.py", "127.0.0.1", broker.port, "night"),
            start("sh", EXAMPLES / "mosquitto_sub.sh", "127.0.0.1", broker.port, "night", "P2"),
        ]
        eventually(lambda: log.read_text().count("meetings/night/") == 5)
        clients.append(start(sys.executable, EXAMPLES / "tracker.py", broker.url, "night", 4))
        ours, paho, shell, _ = (client.communicate(timeout=WAIT_S)[0] for client in clients)

    assert [client.returncode for client in clients] == [0, 0, 0, 0]
    assert "speaking ['P1'], most watched P1" in ours
    assert len(paho.splitlines()) == len(ours.splitlines()) >= 4
    assert "{'P1': 0." in paho
    scores = [json.loads(line) for line in shell.splitlines()]
    assert [score["participant"] for score in scores] == ["P2"] * 3
    assert scores[-1]["looks_at"]["P1"] == 0.9
