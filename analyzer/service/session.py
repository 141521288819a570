"""One run of one meeting: messages in, the engine, the recording, and frames out."""

import asyncio
import logging
import math
import secrets
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from analyzer.attention.table import TableAttention
from analyzer.engine.core import Close, Engine, Input
from analyzer.engine.course import MAX_WAITING_MARKS
from analyzer.scoring.base import Model
from analyzer.service.announcer import Announcer, turn_away
from analyzer.service.closing import Closer
from analyzer.service.intake import Incoming, Intake
from analyzer.service.recorder import Recorder
from bridge.client import LAST_RETRY_S, Client
from bridge.connection import Delivery
from bridge.limits import MAX_KEPT_S, MAX_SECOND
from bridge.loop import wait
from bridge.messages import SCREEN, Event, Frame, Hello, Mark, Roster, State, Status
from bridge.messages.control import MeetingState
from bridge.topics import Topic

ABANDONED_S = 600  # a meeting that no worker is heard in for this long is over
EARLY_S = 2  # a live event may be this far ahead of the clock
FIRST_SECOND = 60  # the latest that a live meeting's first event may be for
AHEAD_S = 3  # of real time, that a replay's workers may run ahead
AHEAD_EVENTS = 512  # half of what Mosquitto queues for a client by default
SUBSCRIBERS_BACK_S = LAST_RETRY_S + 0.5
MAX_BACKLOG = 200  # messages not yet sent, past which no second closes
MAX_INBOX = 10_000
RESTORE_STEP = 100  # records between turns of the loop, so that other meetings go on

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Terms:
    """How a session runs."""

    record: Path | None = None  # a folder
    marks: Sequence[Mark] = ()
    fed: frozenset[str] | None = None  # who has a worker, where that is known
    speed: float | None = None  # of a replay; None is as fast as it can go
    limit_s: int | None = None
    on_frame: Callable[[Frame], None] | None = None
    attention: TableAttention | None = None  # calibrated in a first pass


def new_session() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"


class Session:
    def __init__(self, client: Client, roster: Roster, model: Model, terms: Terms) -> None:
        self.ended = False
        self._client, self._model, self._terms = client, model, terms
        self._place = f"meeting {roster.meeting!r}"
        self._engine = Engine(roster, model, terms.attention)
        self._out = Announcer(client, roster, terms.marks)
        self._intake = Intake(self._place)
        self._recorder = Recorder(terms.record, roster)
        self._closer = Closer(terms.fed or roster.ids, live=roster.live)
        self._speed = 1.0 if roster.live else terms.speed
        self._inbox: deque[Incoming] = deque()
        self._wake = asyncio.Event()
        self._state: MeetingState = "waiting"
        self._marks = 0
        self._credited = 0
        self._origin_s: float | None = None  # on the monotonic clock
        self._adopted = roster.start_time is not None  # it began elsewhere, or before a restart
        self._heard_s = self._frozen_until_s = time.monotonic()
        self._counted_s = -math.inf

    @property
    def roster(self) -> Roster:
        return self._out.roster

    def offer(self, where: Topic, delivery: Delivery) -> None:
        if delivery.retained and where.kind != "status":
            return  # left by an earlier run, or known already
        if len(self._inbox) >= MAX_INBOX:
            self._intake.drop("rate")
        elif message := self._intake.admit(where, delivery.payload):
            self._inbox.append(message)
        self._wake.set()

    def reconnected(self) -> None:
        """The broker may have lost everything, and workers and subscribers may not be back yet."""
        self._heard_s = time.monotonic()
        self._frozen_until_s = self._heard_s + SUBSCRIBERS_BACK_S
        if not self.roster.live:
            self._origin_s = None  # a replay has waited, and so has nothing to catch up
        self._introduce()

    async def run(self) -> None:
        """Score until the meeting ends. If cancelled, it can be ended, or resumed elsewhere."""
        await self._restore()
        self._introduce()
        while not self.ended:
            self._wake.clear()
            while self._inbox and not self.ended:
                self._take(self._inbox.popleft())
            if self._over():
                self.end()
            elif self._client.backlog > MAX_BACKLOG:
                await self._client.flush(1)
            elif (wait_s := self._wait_s()) <= 0:
                self._close()
                await asyncio.sleep(0)
            else:
                self._publish_drops()
                await wait(self._wake, min(wait_s, 1))

    def end(self) -> None:
        if self.ended:
            return
        self.ended = True
        try:
            while self.roster.live and self._next_second() <= self._closer.newest < self._limit_s:
                self._close()
        finally:
            self._out.end()
            self.suspend("ended")
        if dropped := self._intake.dropped:
            counts = ", ".join(f"{count} {reason}" for reason, count in dropped.items())
            log.warning(f"{self._place}: messages dropped: {counts}")

    def suspend(self, state: MeetingState = "waiting") -> None:
        self._recorder.close()
        self._state = state
        self._publish_state()

    @property
    def _limit_s(self) -> int:
        return self._terms.limit_s or MAX_SECOND

    @property
    def _prompt(self) -> str | None:
        return self._engine.assembler.course.prompt

    def _now_s(self) -> float:
        if self._origin_s is None:
            return 0.0
        return (time.monotonic() - self._origin_s) * (self._speed or 1)

    def _begin(self, now_s: float) -> None:
        self._origin_s = time.monotonic() - now_s / (self._speed or 1)
        self._seat(replace(self.roster, start_time=time.time() - now_s))
        self._out.publish_roster()

    async def _restore(self) -> None:
        count = 0
        for count, item in enumerate(self._recorder.open(), start=1):
            if count == 1 and isinstance(item, Roster):
                self._engine = Engine(item, self._model)
            self._apply(item)
            if count % RESTORE_STEP == 0:
                await asyncio.sleep(0)
        if count:
            log.info(f"{self._place}: resumed from its recording at second {self._next_second()}")
        else:
            self._feed(self.roster)
            for mark in self._terms.marks:
                self._feed(mark)
        if (start := self.roster.start_time) is not None and abs(time.time() - start) < MAX_SECOND:
            self._origin_s = time.monotonic() - (time.time() - start)
        self._adopted = self._origin_s is not None

    def _apply(self, item: Input) -> Frame | None:
        if isinstance(item, Event):
            self._closer.store(item.participant, item.second)
        elif isinstance(item, Close):
            self._closer.closed(item.second)
        elif isinstance(item, Roster):
            self._out.seat(item)
            self._closer.expected = set(item.ids) & set(self._terms.fed or item.ids)
        return self._engine.feed(item)

    def _feed(self, item: Input) -> Frame | None:
        self._recorder.write(item)
        return self._apply(item)

    def _seat(self, roster: Roster) -> None:
        if roster != self.roster:
            self._feed(roster)

    def _introduce(self) -> None:
        if self._origin_s is not None:
            self._closer.hold(self._now_s())
        self._out.publish_roster()
        self._publish_state(again=True)
        self._tell_workers(call=True)
        self._wake.set()

    def _take(self, message: Incoming) -> None:
        if isinstance(message, Mark):
            self._take_mark(message)
        elif isinstance(message, Hello):
            self._take_hello(message)
        elif message.session not in ("", self.roster.session):
            if not isinstance(message, Status):  # an earlier run may have left one retained
                self._intake.drop("session")
        elif isinstance(message, Roster):
            self._take_roster(message)
        elif message.participant not in self.roster.ids:
            self._intake.drop("stranger")
        elif isinstance(message, Status):
            self._closer.tell(message.participant, message.state)
        else:
            self._take_event(message)

    def _take_event(self, event: Event) -> None:
        if not self.roster.live:
            latest = self._engine.assembler.next_second + MAX_KEPT_S
        else:
            latest = FIRST_SECOND if self._origin_s is None else int(self._now_s() + EARLY_S)
        if event.second > latest:
            self._intake.drop("future")
            return
        self._heard_s = time.monotonic()
        self._out.owe(event.participant, event.second)
        if self._closer.has(event.participant, event.second):
            return
        if self.roster.live:
            event.late_until = None
            if self._origin_s is None:
                self._begin(event.second + 1)
        self._closer.arrived(event.participant, event.second, self._now_s())
        self._feed(event)

    def _take_hello(self, hello: Hello) -> None:
        meeting, proposed = self.roster.meeting, hello.roster
        if hello.session not in ("", self.roster.session):
            turn_away(self._client, meeting, hello)
        elif (
            proposed
            and not (proposed.session or self.roster.hosted)
            and proposed.participants != self.roster.participants
            and self._closer.deserted
        ):
            self.end()  # its next hello starts a new run
        elif hello.participant not in self.roster.ids:
            self._intake.drop("stranger")
            turn_away(self._client, meeting, hello, f'"{hello.participant}" is not on its roster')
        else:
            self._heard_s = time.monotonic()
            if self.roster.live and self._origin_s is None:
                self._begin(0)
            timed = self._speed == 1 and self._origin_s is not None
            self._out.answer(hello, time_s=self._now_s() if timed else None, **self._orders())

    def _take_mark(self, mark: Mark) -> None:
        named = {*mark.deceivers, mark.participant} - {None, *self.roster.ids}
        if mark in self._terms.marks:
            return  # the broker's echo of a mark from the file
        if named - ({SCREEN} if mark.kind == "look" else set()):
            self._intake.drop("stranger")
        elif self._marks >= MAX_WAITING_MARKS:
            self._intake.drop("rate")
        else:
            self._marks += 1
            now = int(self._now_s()) if self.roster.live and mark.second is None else 0
            second = max(mark.second or now, self._engine.assembler.next_second)
            self._feed(replace(mark, second=second))
            self._recorder.flush()

    def _take_roster(self, roster: Roster) -> None:
        """The host has seated people anew. The other settings hold for the whole run."""
        try:
            self._seat(replace(self.roster, participants=roster.participants, layout=roster.layout))
        except ValueError as error:
            self._intake.drop("malformed", f" (roster: {error})")
        if not roster.session:
            self._out.publish_roster()

    def _over(self) -> bool:
        known = self._terms.fed is not None
        if not self._client.connected:
            self._heard_s = time.monotonic()
        return (
            self._engine.assembler.next_second >= self._limit_s
            or self._closer.finished(all_must_join=known or not self.roster.live)
            or (not known and time.monotonic() - self._heard_s > ABANDONED_S)
        )

    def _next_second(self) -> int:
        return self._closer.next_second(skip_any_gap=self._adopted)

    def _wait_s(self) -> float:
        """Return how long it is until the next second may close."""
        at_s = self._closer.closes_at_s(self._next_second())
        if at_s == math.inf or not self._client.connected:
            return math.inf
        if self._origin_s is None:  # a replay's clock starts when its first second is whole
            if self.roster.live:
                return math.inf
            self._begin(at_s)
        paced_s = (at_s - self._now_s()) / self._speed if self._speed else 0
        return max(paced_s, self._frozen_until_s - time.monotonic())

    def _close(self) -> None:
        prompt = self._prompt
        frame = self._feed(Close(self._next_second()))
        assert frame, "the closer and the engine agree on what is open"
        self._recorder.flush()
        self._adopted = False
        self._state = "running" if frame.scored else "paused"
        self._publish_state()
        self._out.frame(frame)
        credit = not self.roster.live and frame.second - self._credited >= self._ahead_s() // 2
        if credit or prompt != self._prompt:
            self._credited = frame.second
            self._tell_workers()
        if self._terms.on_frame:
            self._terms.on_frame(frame)

    def _ahead_s(self) -> int:
        most = AHEAD_EVENTS // len(self.roster.participants)
        return min(most, math.ceil(AHEAD_S * self._speed)) if self._speed else most

    def _orders(self) -> dict[str, Any]:
        """Return what every control message says. It acknowledges, so the recording goes first."""
        self._recorder.flush()
        until = self._engine.assembler.next_second + self._ahead_s()
        return {
            "channels": sorted({*self.roster.channels, *self._model.channels}),
            "prompt": self._prompt,
            "until": None if self.roster.live else until,
        }

    def _tell_workers(self, *, call: bool = False) -> None:
        orders = self._orders()
        for id_ in self._closer.expected:
            self._out.control(id_, call=call, **orders)

    def _publish_drops(self) -> None:
        if self._intake.dropped and time.monotonic() - self._counted_s >= 1:
            self._counted_s = time.monotonic()
            self._publish_state()

    def _publish_state(self, *, again: bool = False) -> None:
        state = State(
            state=self._state,
            session=self.roster.session,
            prompt=None if self.ended else self._prompt,
            recording=self._recorder.active,
            dropped=dict(self._intake.dropped),
        )
        self._out.state(state, again=again)
