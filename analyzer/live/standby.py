"""Of several services for the same meetings on one broker, one scores and the others wait."""

import asyncio
import logging
import secrets
import time
from collections.abc import Callable, Coroutine, Iterable
from typing import Any

from bridge.broker import Broker
from bridge.client import Client
from bridge.loop import race, running
from bridge.messages.control import ServiceClaim
from bridge.topics import topic
from bridge.wire import read

BEAT_S = 0.5
ANSWER_S = 0.3  # for a scoring service to answer a newcomer
SILENT_S = 3.0  # longer than a service takes to come back to a broker that has restarted

log = logging.getLogger(__name__)


def overlap(one: ServiceClaim, other: ServiceClaim) -> bool:
    """Tell whether two services could take the same meeting."""
    apart = one.shares == other.shares and one.share != other.share
    both_list = one.meetings and other.meetings
    return not apart and not (both_list and set(one.meetings).isdisjoint(other.meetings))


class Standby:
    def __init__(self, broker: Broker, meetings: Iterable[str], share: int, shares: int) -> None:
        self._claim = ServiceClaim(
            service=secrets.token_hex(8), meetings=list(meetings), share=share, shares=shares
        )
        self._client = Client(broker, [topic(None, "claim")], quiet=True)
        self._rival_term = 0
        self._rival_s = -SILENT_S  # when a service that goes before this one was last heard

    async def run(self, serve: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Call `serve` whenever no other service is scoring these meetings."""
        async with self._client, running(self._listen()):
            while True:
                self._claim.term = 0
                self._announce()
                await asyncio.sleep(ANSWER_S)
                await self._wait_for_turn()
                self._claim.term = self._rival_term + 1
                await race(serve(), self._hold_turn())

    @property
    def _outranked(self) -> bool:
        return time.monotonic() - self._rival_s < SILENT_S

    async def _wait_for_turn(self) -> None:
        if self._outranked:
            log.warning(
                f"Another service is scoring these meetings on {self._client.broker.url}, so this "
                "one waits, and takes over if it stops. To divide the meetings, use --share."
            )
        while self._outranked:
            if not self._client.connected:  # silence says nothing while the broker is away
                self._rival_s = time.monotonic()
            await asyncio.sleep(ANSWER_S)

    async def _hold_turn(self) -> None:
        while not self._outranked:
            self._announce()
            await asyncio.sleep(BEAT_S)

    def _announce(self) -> None:
        if self._client.connected:
            self._client.publish(topic(self._claim.service, "claim"), self._claim)

    async def _listen(self) -> None:
        mine = self._claim
        async for delivery in self._client:
            other = read(delivery.payload, ServiceClaim)
            if other is None or other.service == mine.service or not overlap(mine, other):
                continue
            # The later term wins, so a service that was frozen and wakes up stands down.
            if other.term and (other.term, other.service) > (mine.term, mine.service):
                self._rival_term, self._rival_s = other.term, time.monotonic()
            elif mine.term:
                self._announce()
