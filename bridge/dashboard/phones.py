"""What the host's page needs of a table that players join by phone."""

import ssl
from contextlib import AbstractAsyncContextManager
from typing import Protocol

from bridge.broker import Broker


class PhoneEntrance(Protocol):
    open: bool  # whether newcomers may join
    revealed: bool  # whether the host shows the scores to the players

    @property
    def meeting(self) -> str:
        """The id of the meeting that they join."""

    @property
    def host(self) -> str:
        """This machine's name or address in links."""

    @property
    def address(self) -> str:
        """The address to listen on."""

    @property
    def tls(self) -> ssl.SSLContext: ...

    @property
    def link(self) -> str:
        """Where players join. It holds a secret."""

    @property
    def advice(self) -> str:
        """What to tell players about their browser's warning."""

    def serving(self, broker: Broker, /) -> AbstractAsyncContextManager[object]: ...
