"""A table that players join by phone, for as long as a meeting runs."""

import secrets
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from analyzer.live.phone_seats import PhoneSeats
from analyzer.perception.weights import ensure_weights
from analyzer.sources.opening import Source
from analyzer.sources.phones.address import choose_address
from analyzer.sources.phones.certificate import kept_certificate, server_tls
from analyzer.sources.phones.server import JoinRoutes, serve_phones
from bridge.broker import Broker
from bridge.client import Client
from bridge.dashboard.web import origin
from bridge.errors import UserError
from bridge.loop import running
from bridge.topics import MeetingKind, topic

SECRET_BYTES = 16
FOLLOWED: list[MeetingKind] = ["roster", "state", "game", "dashboard"]
WARNING_ADVICE = (
    "Each phone warns once that the connection is not private, because this computer made its own "
    "certificate. In Chrome, tap Advanced and then Proceed. In Safari, tap Show Details and then "
    '"visit this website". Pictures and sound are encrypted all the same.'
)


class PhoneTable:
    """`link` is known once it is serving, when `on_listening` is called."""

    def __init__(
        self,
        source: Source,
        terms: Sequence[str],
        *,
        host: str | None = None,
        port: int | None = None,
        certificate: Path | None = None,
        key: Path | None = None,
        on_listening: Callable[[PhoneTable], None] | None = None,
    ) -> None:
        if (layout := source.roster.layout) in ("room", "panorama"):
            raise UserError(
                f'layout "{layout}" is one camera that sees everyone; '
                'phones need layout "table", "seats" or "call"'
            )
        self.host, self.address = choose_address(host)
        self.tls = server_tls(certificate or kept_certificate(self.host), key)
        self.advice = "" if certificate else WARNING_ADVICE
        self.meeting = source.roster.meeting
        self.link = ""
        self.open = True  # whether new players may join
        self.revealed = False  # whether players may see their recaps
        self.source, self.terms = source, list(terms)
        self._port, self._on_listening = port, on_listening
        ensure_weights(source.meeting.tracker)

    @asynccontextmanager
    async def serving(self, broker: Broker) -> AsyncIterator[None]:
        """Enter it before the meeting begins, and leave it after the meeting has ended."""
        secret = secrets.token_urlsafe(SECRET_BYTES)
        filters = [topic(self.meeting, kind) for kind in FOLLOWED]
        async with Client(broker, filters, quiet=True) as client:
            seats = PhoneSeats(self, client)
            routes = JoinRoutes(seats, secret)
            async with (
                serve_phones(routes, self.address, self._port, self.tls) as port,
                running(seats.follow()),
            ):
                self.link = f"{origin('https', self.host, port)}/join?key={secret}"
                if self._on_listening:
                    self._on_listening(self)
                yield
