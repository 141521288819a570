"""Where a broker is, and how to log in to it."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

from bridge.errors import BrokerError
from bridge.topics import level

USER_ENV = "MEETING_ANALYZER_BROKER_USER"
PASSWORD_ENV = "MEETING_ANALYZER_BROKER_PASSWORD"
PASSWORD_FILE_ENV = "MEETING_ANALYZER_BROKER_PASSWORD_FILE"
CA_ENV = "MEETING_ANALYZER_BROKER_CA"
PORTS = {"mqtt": 1883, "mqtts": 8883}


@dataclass(frozen=True)
class Broker:
    host: str
    port: int = PORTS["mqtt"]
    tls: bool = False
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    ca_file: str | None = None  # None trusts the system's authorities

    @property
    def url(self) -> str:
        """The address with no login, as it may be shown."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'mqtts' if self.tls else 'mqtt'}://{host}:{self.port}"

    def for_participant(self, id_: str) -> Broker:
        """With a password and no user name, a worker logs in as its participant, for the ACL."""
        return replace(self, username=level(id_)) if self.password and not self.username else self

    @staticmethod
    def at(address: str | Broker) -> Broker:
        """Read `mqtt://[USER@]HOST[:PORT]`, and take the secrets from the environment."""
        if isinstance(address, Broker):
            return address
        # The address stays out of these messages: it may hold a password.
        scheme, _, rest = address.strip().rpartition("://")
        if ":" in rest.rpartition("@")[0]:
            raise BrokerError(
                "other users of a machine can read a password in the broker's address; "
                f"put it in {PASSWORD_ENV}, or in a file named by {PASSWORD_FILE_ENV}"
            )
        try:
            url = urlsplit(f"{scheme or 'mqtt'}://{rest}")
            host = (url.hostname or "").encode("idna").decode()
            port = url.port or PORTS[url.scheme]
        except ValueError, KeyError:
            host = ""
        if not host:
            raise BrokerError(
                "a broker's address is mqtt://HOST:PORT, or mqtts://HOST:PORT for TLS"
            )
        username = unquote(url.username or "") or os.environ.get(USER_ENV) or None
        ca_file = os.environ.get(CA_ENV) or None
        return Broker(host, port, url.scheme == "mqtts", username, _password(), ca_file)


def _password() -> str | None:
    if not (name := os.environ.get(PASSWORD_FILE_ENV)):
        return os.environ.get(PASSWORD_ENV) or None
    try:
        return Path(name).read_text(encoding="utf-8-sig").rstrip("\r\n")
    except OSError, UnicodeError:
        raise BrokerError(f"{PASSWORD_FILE_ENV} must name a readable UTF-8 text file") from None
