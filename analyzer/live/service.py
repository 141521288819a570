"""The graph service: it opens a session for each meeting that appears on a broker."""

import asyncio
import hashlib
import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace as with_settings
from functools import partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from analyzer.engine.scoring import Model
from analyzer.live.controller import turn_away
from analyzer.live.filter import Incoming, MessageFilter
from analyzer.live.recorder import is_recent, recording_path, workerless_runs
from analyzer.live.session import ABANDONED_S, Session, SessionSettings, new_session
from bridge.broker import Broker
from bridge.client import Client
from bridge.connection import Delivery
from bridge.errors import UserError
from bridge.limits import MAX_MEETINGS
from bridge.loop import running
from bridge.messages import Event, Hello, Mark, Roster, State
from bridge.topics import Topic, parse, topic

SETTLE_S = 2.0  # after a start, for the workers of a running meeting to be heard before a new one
LATE_S = 10
REMEMBERED = 10 * MAX_MEETINGS  # rosters and ended sessions

log = logging.getLogger(__name__)


class Share(NamedTuple):
    """Service `number` of `count` takes the meetings whose id hashes to it."""

    number: int = 1
    of: int = 1

    def holds(self, meeting: str) -> bool:
        digest = hashlib.sha256(meeting.encode()).digest()
        return int.from_bytes(digest[:8]) % self.of == self.number - 1


class Listed(NamedTuple):
    """A meeting from a file."""

    roster: Roster
    marks: Sequence[Mark] = ()


class Service:
    """Scores the listed meetings or, with none listed, any in its share."""

    def __init__(
        self,
        broker: Broker,
        model: Model,
        settings: SessionSettings,
        *,
        listed: Mapping[str, Listed] | None = None,
        share: Share | None = None,
    ) -> None:
        self._model, self._settings, self._listed, self._share = (
            model,
            settings,
            listed or {},
            share,
        )
        self._sessions: dict[str, Session] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._retained: dict[str, Roster] = {}  # on the broker, for meetings that are not open
        self._over: dict[tuple[str, str], None] = {}  # meeting and session, oldest first
        self._filter = MessageFilter("outside any running meeting")
        self._started_s = time.monotonic()
        # With a share, the broker is asked only for the events of this service's own meetings.
        kinds = ("roster", "hello") if share else ("roster", "hello", "events", "marks")
        filters = [topic(id_, kind) for id_ in self._listed or [None] for kind in kinds]  # type: ignore[arg-type]
        self._client = Client(broker, filters, on_connect=self._connected)

    @property
    def connected(self) -> bool:
        return self._client.connected

    async def run(self) -> None:
        """Serve until cancelled. Running meetings are left for the next service to resume."""
        async with self._client, running(self._invite()):
            log.info(f"Serving on {self._client.broker.url}")
            try:
                async for delivery in self._client:
                    if where := parse(delivery.topic):
                        self._route(where, delivery)
            finally:
                for task in self._tasks:
                    task.cancel()
                for session in self._sessions.values():
                    if not session.ended:
                        session.suspend()
                for id_, (roster, _) in self._listed.items():
                    if self._retained.get(id_) == roster:
                        self._client.clear(topic(id_, "roster"))

    def _connected(self) -> None:
        for session in self._sessions.values():
            session.reconnected()

    async def _invite(self) -> None:
        """Show each listed meeting as waiting, unless a run of it may yet be resumed."""
        await asyncio.sleep(SETTLE_S)
        if folder := self._settings.record:  # a game with no workers has nobody to say hello
            for roster in workerless_runs(folder, ABANDONED_S):
                if (
                    self._takes(roster.meeting)
                    and not roster.hosted
                    and roster.meeting not in self._sessions
                ):
                    self._open(roster)
        for id_, (roster, _) in self._listed.items():
            kept = self._retained.get(id_)
            if id_ not in self._sessions and not (kept and (kept.hosted or self._recent(kept))):
                self._client.publish(topic(id_, "roster"), roster, retain=True)

    def _takes(self, meeting: str) -> bool:
        in_share = self._share is None or self._share.holds(meeting)
        return in_share and (meeting in self._listed or not self._listed)

    def _route(self, where: Topic, delivery: Delivery) -> None:
        session = self._sessions.get(where.meeting)
        if session and session.ended:
            self._retire(session)
        if session is None or session.ended:
            session = self._consider(where, delivery) if self._takes(where.meeting) else None
        if session:
            session.offer(where, delivery)

    def _consider(self, where: Topic, delivery: Delivery) -> Session | None:
        """Open the meeting if this message calls for it."""
        id_ = where.meeting
        if where.kind == "roster" and not delivery.payload:
            self._retained.pop(id_, None)
        message = self._filter.admit(where, delivery.payload)
        if isinstance(message, Roster):
            self._note(message)
        elif isinstance(message, Hello | Event | Mark) and not delivery.retained:
            try:
                roster = self._roster_for(id_, message)
                return self._open(roster) if roster else None
            except UserError as error:
                if isinstance(message, Hello):
                    turn_away(self._client, id_, message, str(error))
                elif self._retained.pop(id_, None):
                    log.error(f"meeting {id_!r}: {error}")
        return None

    def _note(self, roster: Roster) -> None:
        id_ = roster.meeting
        self._retained[id_] = roster
        _trim(self._retained)
        if not roster.hosted and self._share:
            self._client.subscribe(self._filters(id_))
        if not (roster.hosted or roster.session):
            self._client.publish(topic(id_, "state"), State(state="waiting"), retain=True)

    def _roster_for(self, id_: str, message: Incoming) -> Roster | None:
        """Return the roster of the run that a message belongs to, which may be a new one."""
        kept, listed = self._retained.get(id_), self._listed.get(id_)
        if isinstance(message, Hello) and message.session:
            run = message.roster
        elif isinstance(message, Hello):
            if time.monotonic() - self._started_s < SETTLE_S:
                return None
            resumable = kept and kept.session and self._recent(kept)
            run = kept if resumable else message.roster or (kept and _unstarted(kept))
            run = run or (listed and listed.roster)
        elif isinstance(message, Event) and message.session:
            run = kept if kept and kept.session == message.session else None
        elif kept and isinstance(message, Event):
            run = kept if _on_time(message, kept) or self._recent(kept) else _unstarted(kept)
        else:
            run = kept if kept and (not kept.session or self._recent(kept)) else None
        if run is None or run.hosted:
            return None
        if (id_, run.session) in self._over:
            if isinstance(message, Hello) and message.session:
                turn_away(self._client, id_, message)
            return None
        session = run.session or new_session()
        return replace(listed.roster if listed else run, session=session, start_time=run.start_time)

    def _recent(self, roster: Roster) -> bool:
        """Tell whether this run would still be open, had the service not been restarted."""
        if not (self._settings.record and roster.session):
            return False
        return is_recent(recording_path(self._settings.record, roster), ABANDONED_S)

    def _open(self, roster: Roster) -> Session:
        id_ = roster.meeting
        if len(self._sessions) >= MAX_MEETINGS:
            raise UserError(f"the service is full; its limit is {MAX_MEETINGS:,} meetings")
        marks = self._listed[id_].marks if id_ in self._listed else ()
        session = Session(
            self._client, roster, self._model, with_settings(self._settings, inputs=marks)
        )
        log.info(f"meeting {id_!r}: started, with {len(roster.participants)} participant(s)")
        self._sessions[id_] = session
        self._retained.pop(id_, None)
        self._client.subscribe(self._filters(id_))
        self._tasks.add(task := asyncio.create_task(session.run()))
        task.add_done_callback(partial(self._closed, session))
        return session

    def _closed(self, session: Session, task: asyncio.Task[None]) -> None:
        """A fault in one meeting ends that one alone."""
        self._tasks.discard(task)
        if task.cancelled():
            return
        id_ = session.roster.meeting
        self._retire(session)
        if error := task.exception():
            trace = None if isinstance(error, UserError) else error
            log.error(f"meeting {id_!r}: failed: {error}", exc_info=trace)
            session.end()
        log.info(f"meeting {id_!r}: ended")

    def _retire(self, session: Session) -> None:
        id_ = session.roster.meeting
        if self._sessions.get(id_) is session:
            del self._sessions[id_]
            self._client.unsubscribe(self._filters(id_))
            self._over[id_, session.roster.session] = None
            _trim(self._over)

    def _filters(self, id_: str) -> list[str]:
        """Subscribing to a meeting's statuses only as it opens brings the retained ones then."""
        own = [topic(id_, "events"), topic(id_, "marks")] if self._share else []
        return [topic(id_, "status"), topic(id_, "recall"), *own]


def _trim(remembered: dict[Any, Any]) -> None:
    if len(remembered) > REMEMBERED:
        del remembered[next(iter(remembered))]


def _on_time(event: Event, roster: Roster) -> bool:
    """Tell whether an event that names no session counts its seconds from this roster's start."""
    return bool(roster.start_time and abs(time.time() - roster.start_time - event.second) < LATE_S)


def _unstarted(roster: Roster) -> Roster:
    """A stale roster still says who is there, but its run is over."""
    return replace(roster, session="", start_time=None) if roster.session else roster
