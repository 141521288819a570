"""Whose link a request comes from."""

import hashlib
import hmac
import ipaddress
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from bridge.dashboard.links import LINKS, Link

LINK: web.RequestKey[Link] = web.RequestKey("link")

COOKIE_S = 30 * 24 * 3600
REFUSED = "The token is refused. Open the link that the dashboard printed, with its ?token=."


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def guard(tokens: dict[Link, str], *, open_to_audience: bool) -> Middleware:
    """Refuse a request, or note its link. `open_to_audience` lets loopback in with no token."""
    keys = {link: _digest(token) for link, token in tokens.items()}
    # Ports share cookies, so each token has a cookie of its own.
    cookies = {link: f"meeting-analyzer-{_digest(key)[:8]}" for link, key in keys.items()}

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get("Host", "")
        if request.headers.get("Origin") not in (None, f"http://{host}", f"https://{host}"):
            raise web.HTTPForbidden(text="pages of other sites may not use the dashboard")
        token = _digest(request.query.get("token", ""))
        given = [link for link in LINKS if _same(token, keys[link])]
        kept = [link for link in LINKS if _same(request.cookies.get(cookies[link], ""), keys[link])]
        if not (given or kept):
            if not open_to_audience or "token" in request.query:
                raise web.HTTPUnauthorized(text=REFUSED)
            if not is_loopback(_name(host)):  # another name means that its DNS was rebound
                raise web.HTTPForbidden(text="open the dashboard as 127.0.0.1 or localhost")
        request[LINK] = (given or kept or ["audience"])[-1]
        response = await handler(request)
        for link in given:
            response.set_cookie(
                cookies[link],
                keys[link],
                max_age=COOKIE_S,
                httponly=True,
                samesite="Lax",
                secure=request.secure,
            )
        return response

    return check


def link_of(request: web.Request) -> Link:
    """A page may ask to be treated as a lesser link, as a projector on the host's laptop does."""
    return next(link for link in LINKS if link in (request[LINK], request.query.get("as")))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _same(text: str, key: str) -> bool:
    return hmac.compare_digest(text.encode(errors="replace"), key.encode())


def _name(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None
