import pytest

from bridge.broker import PASSWORD_ENV, PASSWORD_FILE_ENV, USER_ENV, Broker
from bridge.errors import BrokerError


@pytest.mark.parametrize(
    ("address", "url"),
    [
        ("hub", "mqtt://hub:1883"),
        ("hub:1999", "mqtt://hub:1999"),
        (" MQTTS://P1@hub/ ", "mqtts://hub:8883"),
        ("mqtt://[::1]:2000", "mqtt://[::1]:2000"),
    ],
)
def test_addresses_as_people_type_them(address, url):
    assert Broker.at(address).url == url


@pytest.mark.parametrize(
    "address", ["", "http://hub", "mqtt://hub:port", "mqtt://a..b", "mqtt://me:hunter2@hub"]
)
def test_a_bad_address_is_refused_and_not_repeated(address):
    with pytest.raises(BrokerError) as raised:
        Broker.at(address)
    assert "hunter2" not in str(raised.value)


def test_secrets_come_from_the_environment_or_a_file_and_are_never_shown(monkeypatch, tmp_path):
    monkeypatch.setenv(PASSWORD_ENV, "hunter2")
    broker = Broker.at("hub")
    assert broker.password == "hunter2"
    assert "hunter2" not in repr(broker)
    assert broker.for_participant("a/b").username == "a%2Fb"

    (tmp_path / "secret").write_bytes(b"\xef\xbb\xbf p@ss#\r\n")
    monkeypatch.setenv(PASSWORD_FILE_ENV, str(tmp_path / "secret"))
    monkeypatch.setenv(USER_ENV, "room")
    broker = Broker.at("hub").for_participant("P1")
    assert (broker.username, broker.password) == ("room", " p@ss#")
