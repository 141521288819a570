"""Adds people to a running meeting's roster, and takes them off it."""

import asyncio
import itertools
import unicodedata
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from bridge.client import Client
from bridge.errors import UserError
from bridge.loop import wait
from bridge.messages import AWAY, SCREEN, Roster, Seat
from bridge.topics import topic

MAX_TYPED_CHARS = 60
REPEAT_S = 1.0  # between proposals that the service has not confirmed
ATTEMPTS = 10
# They would turn round the text that follows a name.
DIRECTION_MARKS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def tidy_name(typed: str) -> str:
    """Return a name with plain spaces and no control characters."""
    if len(typed.strip()) > MAX_TYPED_CHARS:
        raise UserError(f"A name can have at most {MAX_TYPED_CHARS} characters.")
    kept = "".join(
        char
        for char in typed
        if char.isspace()
        or (
            unicodedata.category(char) != "Cc"
            and unicodedata.bidirectional(char) not in DIRECTION_MARKS
        )
    )
    name = unicodedata.normalize("NFC", " ".join(kept.split()))
    if not any(char.isprintable() and char != " " for char in name):
        raise UserError("Type your name.")
    return name[:MAX_TYPED_CHARS].rstrip()  # normalising can lengthen it


def free_name(name: str, taken: Iterable[str]) -> str:
    """Number a name that is in use: the second Sam is "Sam 2"."""
    used = {each.casefold() for each in (*taken, SCREEN, AWAY)}
    names = itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))
    return next(each for each in names if each.casefold() not in used)


class RosterEditor:
    """The service owns the roster. A change is proposed until the service publishes it."""

    def __init__(self, client: Client) -> None:
        self.roster: Roster | None = None  # as the service last published it
        self._client = client
        self._news = asyncio.Event()

    def take(self, roster: Roster) -> None:
        self.roster = roster
        self._news.set()

    async def seat(self, seat: Seat) -> None:
        """Put a seat in the place of the one with its id or, with none, last."""
        await self._change(lambda seats: seats | {seat.id: seat})

    async def unseat(self, id_: str) -> None:
        await self._change(lambda seats: {key: seat for key, seat in seats.items() if key != id_})

    async def _change(self, edit: Callable[[dict[str, Seat]], dict[str, Seat]]) -> None:
        for _ in range(ATTEMPTS):
            self._news.clear()
            if roster := self.roster:
                seats = list(edit({seat.id: seat for seat in roster.participants}).values())
                if seats == roster.participants:
                    return
                if self._client.connected:  # else it would be sent late, over newer changes
                    # Nobody has said where a newcomer sits.
                    stated = roster.order_stated and len(seats) <= len(roster.participants)
                    proposal = replace(roster, participants=seats, order_stated=stated, session="")
                    self._client.publish(topic(roster.meeting, "roster"), proposal)
            await wait(self._news, REPEAT_S)
        raise UserError("The meeting does not answer. Try again in a moment.")
