"""The host's, the audience's and the players' links, and their tokens."""

import hmac
import secrets
from contextlib import suppress
from typing import Literal, get_args

import platformdirs

Link = Literal["players", "audience", "host"]
LINKS: tuple[Link, ...] = get_args(Link)  # each may do all that those before it may
TOKEN_BYTES = 16


def at_least(link: Link, other: Link) -> bool:
    return LINKS.index(link) >= LINKS.index(other)


def new_token() -> str:
    return secrets.token_urlsafe(TOKEN_BYTES)


def kept_token() -> str:
    """Return this user's token for loopback, with which open pages outlive a restart."""
    path = platformdirs.user_cache_path("meeting-analyzer", appauthor=False) / "dashboard-token"
    with suppress(OSError, UnicodeError):
        if token := path.read_text(encoding="ascii").strip():
            return token
    token = new_token()
    with suppress(OSError):  # a read-only home costs only the convenience
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.write_text(token, encoding="ascii")
    return token


def link_tokens(host_token: str) -> dict[Link, str]:
    """The other tokens follow from the host's, and say nothing about it."""
    key = host_token.encode(errors="replace")
    return {
        link: host_token
        if link == "host"
        else hmac.digest(key, link.encode(), "sha256")[:TOKEN_BYTES].hex()
        for link in LINKS
    }
