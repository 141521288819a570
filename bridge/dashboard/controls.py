"""What only the host's link may do."""

import asyncio
import io
import secrets
import time

import msgspec
from aiohttp import web
from msgspec.structs import replace

from bridge.dashboard.access import link_of
from bridge.dashboard.links import Link
from bridge.dashboard.meetings import KnownMeeting
from bridge.dashboard.site import Site
from bridge.messages import Mark, Message
from bridge.messages.base import Id
from bridge.topics import topic
from bridge.wire import read

ANSWER_S = 2.0  # for the service to answer
POLL_S = 0.02


class Showing(Message, kw_only=True):
    shown_to: Link


class SeatChange(Message, kw_only=True):
    order: list[Id] = []  # clockwise; whoever has joined since follows them
    remove: Id | None = None


class Admission(Message, kw_only=True):
    open: bool


class Controls:
    def __init__(self, site: Site) -> None:
        self._site = site

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post("/marks", self._mark),
            web.post("/showing", self._show),
            web.post("/seats", self._seat),
            web.post("/admission", self._admit),
            web.get("/codes/{name}", self._code),
        ]

    async def _mark(self, request: web.Request) -> web.Response:
        """Answer 204 only once the service has recorded and applied the mark."""
        known, mark = await self._order(request, Mark)
        mark.id = id_ = mark.id or secrets.token_hex(8)
        known.receipts.pop(id_, None)
        self._publish(known, topic(known.meeting, "marks"), mark)
        deadline = time.monotonic() + ANSWER_S
        while (receipt := known.receipts.get(id_)) is None:
            if time.monotonic() > deadline:
                raise web.HTTPGatewayTimeout(
                    text=f'the service does not answer; send the mark again with the id "{id_}"'
                )
            await asyncio.sleep(POLL_S)
        if receipt.outcome == "applied":
            return web.Response(status=204)
        return web.json_response(msgspec.to_builtins(receipt), status=409)

    async def _show(self, request: web.Request) -> web.Response:
        known, showing = await self._order(request, Showing)
        known.show_to(showing.shown_to)
        self._site.tell_phones(known)
        return web.Response(status=204)

    async def _seat(self, request: web.Request) -> web.Response:
        """Ask the service for new seats. The page shows them once it has taken them."""
        known, change = await self._order(request, SeatChange)
        if not (known.running and known.roster):
            raise web.HTTPServiceUnavailable(text="the service does not answer")
        places = {id_: place for place, id_ in enumerate(change.order)}
        seats = [seat for seat in known.roster.participants if seat.id != change.remove]
        seats.sort(key=lambda seat: places.get(seat.id, len(places)))
        stated = known.roster.order_stated or bool(change.order)
        try:
            roster = replace(known.roster, participants=seats, session="", order_stated=stated)
        except ValueError as error:
            raise web.HTTPConflict(text=str(error)) from None
        self._publish(known, topic(known.meeting, "roster"), roster)
        return web.Response(status=204)

    async def _admit(self, request: web.Request) -> web.Response:
        known, admission = await self._order(request, Admission)
        if (phones := self._site.phones_at(known)) is None:
            raise web.HTTPNotFound(text="nobody joins this meeting by phone")
        phones.open = admission.open
        return web.Response(status=204)

    async def _code(self, request: web.Request) -> web.Response:
        """Draw the link with which players join, or the host's own for a phone, as a QR code."""
        import segno

        _require_host(request)
        phones = self._site.phones
        links = {"join": phones.link if phones else None, "host": self._site.phone_link}
        if (link := links.get(request.match_info["name"])) is None:
            raise web.HTTPNotFound(text="nobody joins this meeting by phone")
        picture = io.BytesIO()
        segno.make_qr(link).save(picture, kind="svg", light="white", omitsize=True)
        return web.Response(body=picture.getvalue(), content_type="image/svg+xml")

    async def _order[M: Message](
        self, request: web.Request, kind: type[M]
    ) -> tuple[KnownMeeting, M]:
        _require_host(request)
        if (known := self._site.meetings.get(request.query.get("meeting", ""))) is None:
            raise web.HTTPNotFound(text="no such meeting is running")
        if request.content_type != "application/json":
            raise web.HTTPUnsupportedMediaType(text="send the message as application/json")
        if (message := read(await request.read(), kind)) is None:
            raise web.HTTPBadRequest(text="this is not a valid message")
        return known, message

    def _publish(self, known: KnownMeeting, name: str, message: Message) -> None:
        if known.ended:
            raise web.HTTPGone(text="the meeting has ended")
        if not self._site.client.connected:
            raise web.HTTPServiceUnavailable(text="the broker does not answer")
        self._site.client.publish(name, message)


def _require_host(request: web.Request) -> None:
    if link_of(request) != "host":
        raise web.HTTPForbidden(text="only the host's link may do this")
