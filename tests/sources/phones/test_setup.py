"""The address, the certificate, names and the command's refusals."""

import socket
import stat
from datetime import timedelta
from types import SimpleNamespace

import ifaddr
import pytest
from cryptography import x509
from hypothesis import given
from hypothesis import strategies as st

from analyzer.cli.phones import PhoneOptions
from analyzer.evidence.load import load_model
from analyzer.live.phone_seating import MAX_TYPED_CHARS, free_name, tidy_name
from analyzer.live.phone_views import pickup, terms
from analyzer.setup.meeting import Meeting, Participant
from analyzer.sources.opening import meeting_source
from analyzer.sources.phones import certificate
from analyzer.sources.phones.address import choose_address
from analyzer.sources.phones.certificate import kept_certificate, server_tls
from bridge.errors import UserError
from bridge.messages import Event, Face
from tests.support import cli

pytestmark = pytest.mark.usefixtures("own_data_folder")


def with_adapters(monkeypatch, **addresses):
    adapters = [
        SimpleNamespace(nice_name=name, ips=[ifaddr.IP(ip, 24, name)])
        for name, ip in addresses.items()
    ]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)


def test_the_wifi_is_chosen_over_containers_and_vpns(monkeypatch):
    others = {
        "lo": "127.0.0.1",
        "virbr0": "192.168.122.1",
        "tun0": "10.8.0.2",
        "usb": "169.254.1.1",
    }
    with_adapters(monkeypatch, **others, wlan0="10.0.0.7")
    assert choose_address(None) == choose_address("0.0.0.0") == ("10.0.0.7", "10.0.0.7")
    assert choose_address("localhost") == ("localhost", "127.0.0.1")
    with_adapters(monkeypatch, lo="127.0.0.1")
    with pytest.raises(UserError, match="on no network"):
        choose_address(None)


def test_a_certificate_is_private_and_kept_until_it_runs_out(monkeypatch):
    path = kept_certificate("192.168.1.9")
    first = path.read_bytes()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    names = x509.load_pem_x509_certificate(first).extensions[0].value
    assert [str(name.value) for name in names] == ["192.168.1.9"]
    assert kept_certificate("192.168.1.9").read_bytes() == first
    monkeypatch.setattr(certificate, "MARGIN", timedelta(days=800))
    assert kept_certificate("192.168.1.9").read_bytes() != first
    path.write_bytes(b"damaged")
    server_tls(kept_certificate("192.168.1.9"))


def test_a_key_must_match_its_certificate():
    with pytest.raises(UserError, match=r"a\.local\.pem: not a PEM certificate that matches"):
        server_tls(kept_certificate("a.local"), kept_certificate("b.local"))


def test_options_that_cannot_work_are_refused(tmp_path):
    for settings, options, words in [
        ({"game": "avalon"}, PhoneOptions(host="127.0.0.1"), "need --phones"),
        ({"phones": True}, PhoneOptions(host="127.0.0.1", key=tmp_path), "--key needs --cert"),
        ({"phones": True, "layout": "room"}, PhoneOptions(host="127.0.0.1"), "phones need layout"),
    ]:
        meeting = Meeting(id="m", participants=[Participant(id=id_) for id_ in "ABCDE"], **settings)
        with pytest.raises(UserError, match=words):
            options.table(meeting_source(meeting, "the test"), load_model(None), kept=True)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        options = ["--phones", "--host", "127.0.0.1", "--phone-port", port]
        assert f"port {port} is in use" in cli("run", *options, status=1, cwd=tmp_path).stderr


@pytest.mark.parametrize(
    ("typed", "name"),
    [("  Zoe\u0308 \n M ", "Zoë M"), ("\u202eAl\x1b[2J", "Al[2J"), ("👩\u200d🚀", "👩\u200d🚀")],
)
def test_names_are_tidied(typed, name):
    assert tidy_name(typed) == name


@given(st.text(min_size=1, max_size=MAX_TYPED_CHARS - 1), st.lists(st.text(max_size=3)))
def test_any_name_gives_a_free_id(typed, taken):
    name = tidy_name("A" + typed)
    assert tidy_name(name) == name
    assert free_name(name, [*taken, name.lower(), name]) not in [*taken, name, "screen", "away"]


def test_the_terms_say_what_this_meeting_does():
    assert "keeps no file" in " ".join(terms(kept=False, channels=()))
    assert "identify" not in " ".join(terms(kept=True, channels=()))
    assert "your voice that could identify you" in " ".join(terms(kept=True, channels={"mfcc"}))


@pytest.mark.parametrize(
    ("x", "z", "words"),
    [(0, 4, "well placed"), (0, 9, "closer"), (0, 1.5, "further"), (-1.6, 4, "middle")],
)
def test_a_hint_follows_the_face(x, z, words):
    event = Event(participant="A", second=0, frames=1, face=Face(t_s=[0], x=[x], z=[z]))
    assert words in pickup(event).hint
