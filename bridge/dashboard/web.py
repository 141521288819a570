"""What any of this project's web servers needs: a port, its files and its headers."""

import errno
import ssl
from pathlib import Path

from aiohttp import web

from bridge.errors import UserError

PORTS_TRIED = 100
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# The system's own table is no guide: on Windows it may call a script plain text.
TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}


async def listen(
    runner: web.AppRunner,
    host: str,
    port: int | None,
    default_port: int,
    tls: ssl.SSLContext | None = None,
) -> int:
    """Listen on `port` or, with none, on the first free one from `default_port`. Return it."""
    ports = range(default_port, default_port + PORTS_TRIED) if port is None else [port]
    for candidate in ports:
        try:
            await web.TCPSite(runner, host, candidate, ssl_context=tls).start()
        except (OSError, UnicodeError) as error:
            if getattr(error, "errno", None) not in (errno.EADDRINUSE, errno.EACCES):
                raise UserError(f"{host} is not an address of this machine") from None
        else:
            return int(runner.addresses[-1][1])
    raise UserError(f"port {ports[0]} is in use or not allowed; choose another")


def origin(scheme: str, host: str, port: int) -> str:
    return f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}"


def static_response(file: Path) -> web.Response:
    return web.Response(body=file.read_bytes(), content_type=TYPES[file.suffix], charset="utf-8")


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)
