"""Events from a worker, or from your own tracker."""

import asyncio
import logging
import math
import time
from collections import deque
from contextlib import AsyncExitStack
from typing import Self

import msgspec

from bridge.broker import Broker
from bridge.client import Client
from bridge.clock import RemoteClock
from bridge.connection import Delivery
from bridge.errors import UserError
from bridge.limits import MAX_KEPT_S, MAX_MESSAGE_BYTES
from bridge.loop import running, wait
from bridge.messages import Channel, Control, Event, Hello, Roster, Status
from bridge.topics import PersonalKind, topic
from bridge.wire import read

SOON_S = 1.0  # between hellos while anything is unsettled
ROUTINE_S = 10.0
SETTLED_TRIPS = 4
RESEND_EVENTS, RESEND_GAP_S = 500, 0.3  # below the rate limit, and Mosquitto's default queue
SAY_WAITING_S = 5.0

log = logging.getLogger(__name__)


class InvalidEventError(UserError):
    """The service would drop this event."""


class Publisher:
    """Sends one participant's events, and keeps each until the service has acknowledged it.

        async with Publisher("mqtt://localhost:1883", "game-night", "P1") as publisher:
            second = int(publisher.now())
            while not publisher.ended:
                await asyncio.sleep(second + 1 - publisher.now())
                await publisher.send(Event(participant="P1", second=second, looks_at=...))
                second += 1

    Entering waits for a service, which starts the meeting from `roster` if it does not know it.
    The clock runs only in a live meeting; any other is paced by `send`.
    Leaving waits until every event is acknowledged. With a password and no user name, it logs in
    as the participant.
    """

    def __init__(
        self,
        broker: Broker | str,
        meeting: str,
        participant: str,
        *,
        roster: Roster | None = None,
        patient: bool = False,
    ) -> None:
        self.meeting, self.participant, self.roster = meeting, participant, roster
        self.channels: frozenset[Channel] = frozenset()  # identifying channels that are wanted
        self.prompt: str | None = None  # in guided calibration, the target to look at
        self.ended = False
        self._clock = RemoteClock()
        self._kept: dict[int, tuple[bytes, float]] = {}  # by second: the event, and when it left
        self._next_second = 0
        self._until = math.inf
        self._status = Status(participant=participant, state="starting")
        self._asked: deque[float] = deque(maxlen=64)
        self._answered_s = -math.inf  # when the latest hello that was answered was sent
        self._refusal: str | None = None
        self._leaving = False
        self._news, self._hurry = asyncio.Event(), asyncio.Event()
        offline = msgspec.json.encode(Status(participant=participant, state="offline"))
        self._client = Client(
            Broker.at(broker).for_participant(participant),
            [self._topic("control")],
            will=Delivery(self._topic("status"), offline, retained=True),
            on_connect=self._hurry.set,
            patient=patient,
            quiet=patient,
        )

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            await stack.enter_async_context(self._client)
            await stack.enter_async_context(running(self._listen(), self._greet()))
            if not await wait(self._news, SAY_WAITING_S):
                log.info(f"{self.participant}: waiting for `serve` (or the ACL bars this login)")
            while not (self._joined or self.ended):
                await self._next_news()
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, error: type[BaseException] | None, *_: object) -> None:
        async with self._stack:
            try:
                if error is None:
                    await self._leave()
            finally:
                if self.ended:
                    self._client.clear(self._topic("status"))
                elif self._status.state != "ended":
                    self.report(Status(participant=self.participant, state="offline"))
                if self._kept and not self.ended and self.roster and self.roster.live:
                    log.warning(f"{self.participant}: {len(self._kept)} s were not acknowledged")

    def now(self) -> float:
        """Return meeting time in seconds, by the service's clock. Any thread may ask."""
        return self._clock.now()

    async def send(self, event: Event) -> None:
        """Send the event of a second. It waits while the event is ahead of the meeting."""
        if self.roster is None or self.roster.live or self.ended:
            await asyncio.sleep(0)  # a caller that never waits must not starve the connection
        self._check_welcome()
        if self.ended or self.roster is None:
            return
        payload = self._encoded(event)
        if not self.roster.live:  # the service waits for every second
            for second in range(self._next_second, event.second):
                await self.send(Event(participant=self.participant, second=second))
        while event.second > self._until and not self.ended:
            await self._next_news()
        while self.roster.live and (early_s := event.second - self.now()) > 0 and not self.ended:
            await asyncio.sleep(min(early_s, SOON_S))
        self._next_second = max(self._next_second, event.second + 1)
        self._transmit(event.second, payload)
        if len(self._kept) > MAX_KEPT_S:
            del self._kept[next(iter(self._kept))]

    def report(self, status: Status) -> None:
        """Publish the feed's health, if it has changed."""
        if status != self._status:
            self._status = status
            self._publish_status()

    @property
    def _joined(self) -> bool:
        return self._answered_s > -math.inf

    @property
    def _session(self) -> str:
        return self.roster.session if self.roster else ""

    def _topic(self, kind: PersonalKind) -> str:
        return topic(self.meeting, kind, self.participant)

    def _encoded(self, event: Event) -> bytes:
        try:
            payload = msgspec.json.encode(msgspec.structs.replace(event, session=self._session))
            if len(payload) > MAX_MESSAGE_BYTES:
                raise ValueError(f"it is larger than {MAX_MESSAGE_BYTES:,} bytes")
            if msgspec.json.decode(payload, type=Event).participant != self.participant:
                raise ValueError(f'it is about "{event.participant}"')
        except (msgspec.DecodeError, ValueError) as error:
            place = f"{self.participant}: second {event.second}"
            raise InvalidEventError(f"{place}: not a valid event: {error}") from None
        return payload

    def _transmit(self, second: int, payload: bytes) -> None:
        self._kept[second] = payload, time.monotonic()
        if self._client.connected and not self.ended:
            self._client.publish(self._topic("events"), payload)

    def _publish_status(self) -> None:
        if self.ended or not (self._joined and self.roster):
            return
        status = msgspec.structs.replace(self._status, session=self._session)
        if self.roster.live and self.roster.start_time is not None:
            status.clock_offset_s = round(time.time() - self.roster.start_time - self.now(), 3)
        if self._client.connected:
            self._client.publish(self._topic("status"), status, retain=True)

    async def _next_news(self) -> None:
        if not self._refusal:
            self._news.clear()
            await self._news.wait()
        self._check_welcome()

    def _check_welcome(self) -> None:
        if self._refusal:
            raise UserError(f'meeting "{self.meeting}": {self._refusal}')

    async def _leave(self) -> None:
        self._leaving = True
        self._hurry.set()
        while self._kept and not self.ended:
            await self._next_news()
        self.report(msgspec.structs.replace(self._status, state="ended"))
        said_s = time.monotonic()
        self._hurry.set()
        while self._answered_s < said_s and not self.ended:
            await self._next_news()

    async def _greet(self) -> None:
        while True:
            self._hurry.clear()
            if self._client.connected:
                self._publish_status()  # a restarted broker has lost it
                self._asked.append(sent_s := time.monotonic())
                hello = Hello(participant=self.participant, sent_s=sent_s, roster=self.roster)
                self._client.publish(self._topic("hello"), hello)
            if not await wait(self._hurry, SOON_S) and self._settled():
                await wait(self._hurry, ROUTINE_S - SOON_S)

    def _settled(self) -> bool:
        timed = self._clock.trips >= SETTLED_TRIPS and self._until == math.inf
        return timed and self._answered_s == self._asked[-1] and not self._leaving

    async def _listen(self) -> None:
        async for delivery in self._client:
            if (control := read(delivery.payload, Control)) is None:
                continue
            if control.call:
                self._hurry.set()
            answer = control.echo_s in self._asked
            ours = control.session == self._session if self._session else answer
            if ours:
                self._obey(control)
                if answer and control.echo_s is not None and control.roster:
                    self._take_answer(control, control.echo_s)
                self._news.set()

    def _obey(self, control: Control) -> None:
        for second in control.ack:
            self._kept.pop(second, None)
        self.channels, self.prompt = frozenset(control.channels), control.prompt
        self._until = math.inf if control.until is None else control.until
        self.ended |= control.ended
        self._refusal = self._refusal or control.refusal

    def _take_answer(self, control: Control, sent_s: float) -> None:
        """The service has seen all that left before the hello, so what it lacks of that is lost."""
        first = not self._joined
        self.roster, self._answered_s = control.roster, sent_s
        if control.time_s is not None:
            self._clock.measure(sent_s, control.time_s, time.monotonic())
        if first:
            self._publish_status()
        lost = [(second, kept[0]) for second, kept in self._kept.items() if kept[1] < sent_s]
        for second, payload in lost[:RESEND_EVENTS]:
            self._transmit(second, payload)
        if lost:
            asyncio.get_running_loop().call_later(RESEND_GAP_S, self._hurry.set)
