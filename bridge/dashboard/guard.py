"""Who may use the dashboard, and what its pages may do."""

import hashlib
import hmac
import ipaddress
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
COOKIE_S = 30 * 24 * 3600


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def guard(token: str | None) -> Middleware:
    """With no token, only a loopback Host passes: another name means that its DNS was rebound."""
    key = token and _digest(token)

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get("Host", "")
        if request.headers.get("Origin") not in (None, f"http://{host}", f"https://{host}"):
            raise web.HTTPForbidden(text="pages of other sites may not use the dashboard")
        if not key:
            if not is_loopback(_name(host)):
                raise web.HTTPForbidden(text="open the dashboard as 127.0.0.1 or localhost")
            return await handler(request)
        # Ports share cookies, so each token has a cookie of its own.
        cookie = f"meeting-analyzer-{_digest(key)[:8]}"
        if hmac.compare_digest(_digest(request.cookies.get(cookie, "")), _digest(key)):
            return await handler(request)
        if not hmac.compare_digest(_digest(request.query.get("token", "")), key):
            raise web.HTTPUnauthorized(text="open the address that was printed, with its ?token=")
        response = await handler(request)
        response.set_cookie(cookie, key, max_age=COOKIE_S, httponly=True, samesite="Lax")
        return response

    return check


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _name(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None
