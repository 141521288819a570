"""One run of one meeting on a broker: messages come in, seconds close, and frames go out."""

import asyncio
import logging
import math
import secrets
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from analyzer.common.outputs import ScoresFile
from analyzer.engine.assembler import reseated
from analyzer.engine.attention.notices import NoticeLog
from analyzer.engine.attention.table import TableAttention
from analyzer.engine.core import Close, Input
from analyzer.engine.scoring import Model
from analyzer.live.announcer import Announcer
from analyzer.live.clock import MeetingClock
from analyzer.live.closing import Closer
from analyzer.live.controller import Controller, turn_away
from analyzer.live.filter import Incoming, MessageFilter
from analyzer.live.marks import strangers
from analyzer.live.run import RecordedRun
from bridge.client import LAST_RETRY_S, Client
from bridge.connection import Delivery
from bridge.limits import MAX_KEPT_S, MAX_SECOND
from bridge.loop import wait
from bridge.messages import Event, Frame, Hello, Mark, Receipt, Roster, State, Status
from bridge.messages.control import MeetingState
from bridge.topics import Topic

ABANDONED_S = 600  # a meeting that no worker is heard in for this long is over
UNMARKED_S = 4 * 3600  # and so is one with no workers that gets no mark for this long
EARLY_S = 2  # a live event may be this far ahead of the clock
FIRST_SECOND = 60  # the latest that a live meeting's first event may be for
SUBSCRIBERS_BACK_S = LAST_RETRY_S + 0.5
MAX_BACKLOG = 200  # messages not yet sent, past which no second closes
MAX_INBOX = 10_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SessionSettings:
    record: Path | None = None  # a folder
    inputs: Sequence[Input] = ()  # marks and seats that a file gives
    fed: frozenset[str] | None = None  # who has a worker, where that is known
    speed: float | None = None  # of a replay; None is as fast as it can go
    limit_s: int = MAX_SECOND
    on_frame: Callable[[Frame], None] | None = None
    scores: ScoresFile | None = None  # that a restarted service continues
    attention: TableAttention | None = None  # calibrated in a first pass


def new_session() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"


class Session:
    def __init__(
        self, client: Client, roster: Roster, model: Model, settings: SessionSettings
    ) -> None:
        self.ended = False
        self._client, self._settings = client, settings
        self._place = f"meeting {roster.meeting!r}"
        self._clock = MeetingClock(1.0 if roster.live else settings.speed)
        self._closer = Closer(roster, settings.fed)
        self._run = RecordedRun(roster, model, self._closer, settings.record, settings.attention)
        self._out = Announcer(client, roster, (i for i in settings.inputs if isinstance(i, Mark)))
        self._workers = Controller(client, roster, model.channels, self._clock.speed)
        self._filter = MessageFilter(self._place)
        self._say = NoticeLog()
        self._inbox: deque[Incoming] = deque()
        self._wake = asyncio.Event()
        self._state: MeetingState = "waiting"
        self._adopted = roster.start_time is not None  # it began elsewhere, or before a restart
        self._heard_s = self._frozen_until_s = time.monotonic()

    @property
    def roster(self) -> Roster:
        return self._run.roster

    def offer(self, where: Topic, delivery: Delivery) -> None:
        if delivery.retained and where.kind != "status":
            return  # left by an earlier run, or known already
        if where.kind == "recall":
            self._out.historian.answer()
        elif len(self._inbox) >= MAX_INBOX:
            self._filter.drop("rate")
        elif message := self._filter.admit(where, delivery.payload):
            self._inbox.append(message)
        self._wake.set()

    def reconnected(self) -> None:
        """The broker may have lost everything, and workers and subscribers may not be back yet."""
        self._heard_s = time.monotonic()
        self._frozen_until_s = self._heard_s + SUBSCRIBERS_BACK_S
        if not self.roster.live:
            self._clock.stop()  # a replay has waited, and so has nothing to catch up
        self._introduce()

    async def run(self) -> None:
        """Score until the meeting ends. If cancelled, it can be ended, or resumed elsewhere."""
        await self._restore()
        self._introduce()
        if self.roster.hosted and self._closer.by_clock:
            self._begin(0)
        while not self.ended:
            self._wake.clear()
            while self._inbox and not self.ended:
                self._take(self._inbox.popleft())
            if self.ended or self._over():
                break
            if self._out.pulse(self._clock.real_time_s):
                self._publish_state()
            if self._client.backlog > MAX_BACKLOG:
                await self._client.flush(1)
            elif (wait_s := self._wait_s()) <= 0:
                self._close()
                await asyncio.sleep(0)
            else:
                await wait(self._wake, min(wait_s, 1))
        self.end()

    def end(self) -> None:
        if self.ended:
            return
        self.ended = True
        try:
            last = self._closer.newest
            while self.roster.live and self._next_second() <= last < self._settings.limit_s:
                self._close()
        finally:
            self._out.marks()  # roles may come after the last frame
            self._publish_log(MAX_SECOND)
            self._tell_workers(self._run.ever_seated, ended=True)
            self._out.end(self._run.ever_seated)
            self.suspend("ended")
        if dropped := self._filter.dropped:
            counts = ", ".join(f"{count} {reason}" for reason, count in dropped.items())
            log.warning(f"{self._place}: messages dropped: {counts}")

    def suspend(self, state: MeetingState = "waiting") -> None:
        self._run.recorder.close()
        self._state = state
        self._publish_state()

    async def _restore(self) -> None:
        async for frame in self._run.restore():
            self._out.historian.add(frame)
            if self._settings.scores:
                self._settings.scores.fill_in(frame)
        if self._run.resumed:
            log.info(f"{self._place}: resumed from its recording at second {self._next_second()}")
        else:
            for item in (self.roster, *self._settings.inputs):
                self._run.feed(item)
        self._clock.resume(self.roster.start_time)
        self._adopted = self._clock.running

    def _begin(self, now_s: float) -> None:
        if not self._clock.running:
            self._clock.start(now_s)
            self._run.feed(replace(self.roster, start_time=time.time() - now_s))
            self._out.roster(self.roster)

    def _introduce(self) -> None:
        if self._clock.running:
            self._closer.hold(self._clock.now_s())
        self._out.forget()
        self._out.roster(self.roster)
        self._publish_state()
        self._publish_log(self._now())
        self._tell_workers(self._closer.expected, call=True)
        self._wake.set()

    def _take(self, message: Incoming) -> None:
        if isinstance(message, Mark | Roster) and self._out.is_echo(message):
            return
        if isinstance(message, Mark):
            self._take_mark(message)
        elif isinstance(message, Hello):
            self._take_hello(message)
        elif message.session not in ("", self.roster.session):
            if not isinstance(message, Status):  # an earlier run may have left one retained
                self._filter.drop("session")
        elif isinstance(message, Roster):
            self._take_roster(message)
        elif message.participant not in self._run.ever_seated:
            self._filter.drop("stranger")
        elif isinstance(message, Status):
            self._closer.tell(message.participant, message.state)
        else:
            self._take_event(message)

    def _take_event(self, event: Event) -> None:
        if not self.roster.live:
            latest = self._run.open_second + MAX_KEPT_S
        else:
            latest = int(self._clock.now_s() + EARLY_S) if self._clock.running else FIRST_SECOND
        if event.second > latest:
            self._filter.drop("future")
            return
        self._heard_s = time.monotonic()
        self._workers.acknowledge_later(event.participant, event.second)
        # Nothing is kept of someone who was taken off the roster.
        if (
            self._closer.has(event.participant, event.second)
            or event.participant not in self.roster.ids
        ):
            return
        if self.roster.live:
            event.late_until = None
            self._begin(event.second + 1)
        self._closer.arrived(event.participant, event.second, self._clock.now_s())
        self._run.feed(event)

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
        elif hello.participant not in self._run.ever_seated:
            self._filter.drop("stranger")
            turn_away(self._client, meeting, hello, f'"{hello.participant}" is not on its roster')
        else:
            self._heard_s = time.monotonic()
            if self.roster.live:
                self._begin(0)
            self._run.recorder.flush()
            self._workers.answer(hello, self.roster, self._clock.real_time_s)

    def _take_mark(self, mark: Mark) -> None:
        """The receipt follows the recording, so an acknowledged mark outlives a crash."""
        run, self._heard_s = self._run, time.monotonic()
        if self._closer.by_clock:
            self._begin(0)
        if strangers(self.roster, mark, run.ever_seated):
            self._filter.drop("stranger")
        mark = run.marks.stamp(mark, self._now(), run.open_second)
        outcome, reason, marks = run.marks.rule(self.roster, mark, run.ever_seated)
        for each in marks:
            run.feed(each)
        run.recorder.flush()
        self._publish_log(self._now())
        self._out.receipt(
            Receipt(id=mark.id or "", outcome=outcome, reason=reason, session=self.roster.session)
        )

    def _take_roster(self, seating: Roster) -> None:
        try:
            if (roster := reseated(self.roster, seating)) != self.roster:
                self._run.feed(roster)
                self._run.recorder.flush()
        except ValueError as error:
            self._filter.drop("malformed", f" (roster: {error})")
        if seating != self.roster:
            self._out.roster(self.roster)
        self._publish_log(self._now())

    def _over(self) -> bool:
        known = self._settings.fed is not None
        if not self._client.connected:
            self._heard_s = time.monotonic()
        by_hand = self._closer.by_clock and self._closer.newest < 0
        silent = time.monotonic() - self._heard_s > (UNMARKED_S if by_hand else ABANDONED_S)
        finished = self._closer.finished(all_must_join=known or not self.roster.live)
        return (
            self._run.open_second >= self._settings.limit_s
            or (finished and not self.roster.open)
            or (silent and not known)
        )

    def _now(self) -> int:
        """Return the second to which a mark that is made now belongs."""
        return max(int(self._clock.now_s()) * self.roster.live, self._run.open_second)

    def _next_second(self) -> int:
        afresh = self._adopted and not (self._run.resumed or self._run.open_second)
        return self._closer.next_second(skip_any_gap=afresh)

    def _wait_s(self) -> float:
        """Return how long it is until the next second may close."""
        at_s = self._closer.closes_at_s(self._next_second())
        if at_s == math.inf or not self._client.connected:
            return math.inf
        if self.roster.live and not self._clock.running:
            return math.inf
        self._begin(at_s)  # a replay's clock starts when its first second is whole
        return max(self._clock.until_s(at_s), self._frozen_until_s - time.monotonic())

    def _close(self) -> None:
        marks = self._run.engine.assembler.state.marks
        frame = self._run.feed(Close(self._next_second()))
        assert frame, "the closer and the engine agree on what is open"
        state = self._run.engine.assembler.state
        self._run.recorder.flush()
        self._state = "running" if frame.scored else "paused"
        self._publish_state()
        if self._out.marks(frame.second) or state.marks is not marks:
            self._publish_log(self._now() if self.roster.live else frame.second)
        self._out.historian.add(frame)
        self._out.frame(frame)
        if self._workers.follow(frame.second + 1, state.prompt):
            self._tell_workers(self._closer.expected)
        if self._settings.scores:
            self._settings.scores.write(frame, resumed=self._adopted)
        if self._settings.on_frame:
            self._settings.on_frame(frame)

    def _tell_workers(self, ids: set[str], *, call: bool = False, ended: bool = False) -> None:
        self._run.recorder.flush()
        self._workers.follow(self._run.open_second, self._run.engine.assembler.state.prompt)
        self._workers.tell(ids, call=call, ended=ended)

    def _publish_log(self, second: int) -> None:
        self._out.retain("game", self._run.marks.log(self.roster, second))

    def _publish_state(self) -> None:
        attention = self._run.engine.assembler.attention
        self._say(notices := attention.notices)
        state = State(
            state=self._state,
            session=self.roster.session,
            prompt=None if self.ended else self._run.engine.assembler.state.prompt,
            recording=self._run.recorder.active,
            dropped=dict(self._filter.dropped),
            notices=notices,
            verdicts=attention.verdicts,
            proposed_order=attention.proposed_order,
        )
        self._out.retain("state", state)
