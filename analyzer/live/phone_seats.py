"""The players who joined by phone: their seats, their workers and what each may see."""

import asyncio
import logging
import time
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from msgspec.structs import replace

from analyzer.live import phone_views
from analyzer.live.phone_seating import RosterEditor, free_name, tidy_name
from analyzer.live.process import supervise
from analyzer.live.worker import Job
from analyzer.sources.phones.feed import PhoneFeed
from analyzer.sources.phones.line import Line
from analyzer.sources.phones.messages import Call, PhoneView, Pickup, Stage
from bridge.client import Client
from bridge.errors import UserError
from bridge.loop import running, wait
from bridge.messages import Event, Frame, Roster, Seat, State
from bridge.messages.game import GameLog
from bridge.messages.roster import Consent
from bridge.topics import parse, topic
from bridge.wire import read

if TYPE_CHECKING:
    from analyzer.live.phones import PhoneTable

MAX_PHONES = 24  # at once
MAX_JOINS = 500  # in one meeting
VIEW_WAIT_S = 2.0  # for news, before a phone is told that there is none
ANSWER_S = 25.0  # for a worker to start and answer, on a busy machine
FAREWELL_S = 0.5  # for a phone that is between two requests to hear of the end
FRESH_S = 2.5  # an older event no longer says what is being picked up

log = logging.getLogger(__name__)


@dataclass
class Phone:
    id: str
    stage: Stage = "new"
    calls: int = 0
    pickup: Pickup = field(default_factory=Pickup)
    pickup_s: float = 0.0
    line: Line | None = None  # while it has a worker
    worker: AsyncExitStack = field(default_factory=AsyncExitStack)
    switching: asyncio.Lock = field(default_factory=asyncio.Lock)  # its worker on or off


class PhoneSeats:
    """Each phone has a worker process of its own, from its first call until it leaves."""

    def __init__(self, table: PhoneTable, client: Client) -> None:
        self._table, self._source, self._client = table, table.source, client
        self._editor = RosterEditor(client)
        self._phones: dict[str, Phone] = {}  # by token
        self._owners: dict[str, str] = {}  # for each id that a phone has had, its token
        self._joins = 0
        self._changing = asyncio.Lock()
        self._frame: Frame | None = None
        self._prompt: str | None = None
        self._roles_are_out = self._in_game = False
        self._ended = False
        self._version = 0
        self._news, self._reseated = asyncio.Event(), asyncio.Event()
        fed = {id_ for feed in self._source.feeds for id_ in feed.participants}
        self._unfed = [seat for seat in self._source.roster.participants if seat.id not in fed]

    async def view(self, token: str, after: str | None = None) -> PhoneView:
        """With `after`, a version that the phone has seen, wait a while for a newer one."""
        if after == str(self._version) and not self._ended:
            await wait(self._news, VIEW_WAIT_S)
        phone, roster = self._phones.get(token), self._editor.roster
        stage = phone.stage if phone else "new"
        view = PhoneView(stage="ended" if self._ended else stage, version=self._version)
        if view.stage == "new":
            view.terms, view.refusal = self._table.terms, self._refusal()
        if not (phone and roster and stage == "seated"):
            return view
        view.name = phone_views.names(roster)[phone.id]
        if self._frame and (self._table.revealed or self._roles_are_out):
            view.recap = phone_views.recap(roster, phone.id, self._frame)
        if not self._ended:
            view.fps, view.call = self._source.meeting.fps, phone.calls
            view.pickup = phone.pickup if time.monotonic() - phone.pickup_s < FRESH_S else Pickup()
            view.neighbours = phone_views.neighbours(roster, phone.id)
            view.prompt = phone_views.prompt(roster, phone.id, self._prompt)
        return view

    async def join(self, token: str, name: str) -> None:
        """Seat a player who has agreed to the terms. Asking twice gives one seat."""
        name = tidy_name(name)
        async with self._changing:
            phone = self._phones.get(token)
            if phone and phone.stage == "seated":
                return
            if phone and phone.stage == "removed":
                raise UserError("The host has taken you off this table.")
            if refusal := self._refusal():
                raise UserError(refusal)
            self._joins += 1
            consent = Consent(time=round(time.time(), 3), terms=" ".join(self._table.terms))
            seat = replace(self._seat_for(name, token), consent=consent)
            phone = self._phones[token] = Phone(seat.id)
            self._owners[seat.id] = token
            await self._editor.seat(seat)
            phone.stage = "seated"
        log.info(f"{seat.name or seat.id} has joined, and agreed to be measured.")
        self._announce()

    async def call(self, token: str, offer: str) -> Call:
        phone = self._phones.get(token) or Phone("")
        async with phone.switching:
            if phone.stage != "seated" or self._ended:
                raise UserError("You have no seat at this table.")
            line = phone.line or await self._start_worker(phone)
        answer = ""
        with suppress(TimeoutError):
            async with asyncio.timeout(ANSWER_S):
                answer = await line.ask(offer)
        if not answer:
            raise UserError("The host could not answer this call.")
        phone.calls += 1
        return Call(sdp=answer, number=phone.calls)

    async def leave(self, token: str) -> None:
        """Stop measuring. A game under way keeps the seat, since its player still has a role."""
        async with self._changing:
            if (phone := self._phones.get(token)) and phone.stage != "removed":
                phone.stage = "new"
                await self._stop_worker(phone)
                if not self._in_game:
                    await self._editor.unseat(phone.id)
                log.info(f"{phone.id} has left.")
        self._announce()

    async def follow(self) -> None:
        """Keep up with the meeting. When cancelled, tell the phones that it has ended."""
        try:
            async with running(self._stop_the_removed()):
                async for name, payload, retained in self._client:
                    if where := parse(name):
                        self._take(where.kind, payload, retained)
        finally:
            self._ended = True
            self._announce()
            farewell = asyncio.sleep(FAREWELL_S if self._phones else 0)
            await asyncio.gather(farewell, *map(self._stop_worker, self._phones.values()))

    def _take(self, kind: str, payload: bytes, retained: bool) -> None:
        session = self._editor.roster.session if self._editor.roster else None
        if kind == "events" and (event := read(payload, Event)):
            for phone in self._phones.values():
                if phone.id == event.participant:
                    phone.pickup, phone.pickup_s = phone_views.pickup(event), time.monotonic()
            return  # the second's frame follows
        if kind == "dashboard":
            self._frame = read(payload, Frame)
        elif kind == "state" and (state := read(payload, State)) and state.session == session:
            self._prompt = state.prompt
            self._ended |= state.state == "ended"
        elif kind == "game" and (game := read(payload, GameLog)) and game.session == session:
            saved = any(record.deceivers for record in game.games[-1:])
            self._roles_are_out = game.phase == "over" and saved
            played = bool(game.board and game.board.proposals)
            self._in_game = (game.phase != "before" or played) and not self._roles_are_out
        elif kind == "roster" and (roster := read(payload, Roster)):
            # One with no session is a proposal, and a retained one may be an earlier run's.
            first = roster.session and not (session or retained)
            if first or roster.session == session:
                self._take_roster(roster)
        self._announce()

    def _take_roster(self, roster: Roster) -> None:
        self._editor.take(roster)
        for phone in self._phones.values():
            if phone.stage == "seated" and phone.id not in roster.ids:
                phone.stage = "removed"
                self._reseated.set()

    async def _stop_the_removed(self) -> None:
        while await self._reseated.wait():
            self._reseated.clear()
            for phone in [phone for phone in self._phones.values() if phone.stage == "removed"]:
                await self._stop_worker(phone)

    def _announce(self) -> None:
        self._version += 1
        self._news.set()
        self._news = asyncio.Event()

    def _refusal(self) -> str | None:
        if self._ended or not self._table.open:
            return "The host has closed this table. Ask them to open it."
        if sum(phone.stage == "seated" for phone in self._phones.values()) >= MAX_PHONES:
            return f"This table is full: it takes {MAX_PHONES} phones."
        if self._joins >= MAX_JOINS:
            return f"This meeting has had its {MAX_JOINS} joins. Ask the host to start another."
        return None

    def _seat_for(self, name: str, token: str) -> Seat:
        """An id stays with the phone that first had it, so nobody inherits another's measurements.

        A person whom the meeting file lists with no camera is claimed by their name.
        """
        for seat in self._editor.roster.participants if self._editor.roster else ():
            if self._owners.get(seat.id) == token:  # a game kept it
                return seat
        others = {id_ for id_, owner in self._owners.items() if owner != token}
        for seat in self._unfed:
            if name.casefold() == (seat.name or seat.id).casefold() and seat.id not in others:
                return replace(seat, microphone="own")
        if self._source.roster.layout == "seats":  # a newcomer would have no position
            free = ", ".join(s.name or s.id for s in self._unfed if s.id not in others)
            raise UserError(
                f"The seats here are fixed. Type the name of a free one: {free or 'none'}."
            )
        listed = phone_views.names(self._source.roster)
        id_ = free_name(name, [*others, *listed, *listed.values()])
        return Seat(id=id_, name=id_)

    async def _start_worker(self, phone: Phone) -> Line:
        assert self._editor.roster, "a phone is seated only once the service has a roster"
        phone.line = line = await phone.worker.enter_async_context(Line())
        feed = PhoneFeed(self._source.meeting, phone.id, self._table.address, line.end)
        job = Job(feed, self._editor.roster, self._client.broker, real_time=True)
        meeting = self._table.meeting
        self._client.subscribe([topic(meeting, "events", phone.id)])
        phone.worker.callback(self._client.clear, topic(meeting, "status", phone.id))
        await phone.worker.enter_async_context(running(supervise(job)))
        return line

    async def _stop_worker(self, phone: Phone) -> None:
        async with phone.switching:
            phone.line = None
            await phone.worker.aclose()
