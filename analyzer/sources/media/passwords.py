"""A stream's password: into the URL that FFmpeg opens, and out of everything that is shown."""

import os
import re
from pathlib import Path
from urllib.parse import quote, unquote

from analyzer.setup.meeting import Media
from bridge.errors import UserError

HIDDEN = "***"
# The login runs to the last "@", so that one typed with a raw "@", "/" or "#" is still whole.
# What looks like a port, a path and a query before that "@" is no login.
_LOGIN = re.compile(r"\w+://(?P<user>[^:/]*):(?!\d+/[^@]*[?=])(?P<password>.*)@", re.DOTALL)
_ANY_LOGIN = re.compile(r"(?<=://).*@", re.DOTALL)
# Some cameras take the password as a parameter, in the query or in the path.
_PARAMETER = re.compile(r"(\?|(?:password|passwd|pass|pwd|token|key)=).*", re.I | re.DOTALL)


def redact(address: str) -> str:
    if "://" not in address:
        return address
    if (found := _PARAMETER.search(address)) and "@" in found[0]:  # no telling where a login ends
        return address.partition("://")[0] + "://" + HIDDEN
    return _PARAMETER.sub(rf"\1{HIDDEN}", _ANY_LOGIN.sub(f"{HIDDEN}@", address))


def with_login(url: str, media: Media) -> str:
    """Return the URL to open. It must go to FFmpeg and nowhere else."""
    scheme, _, rest = url.partition("://")
    user, password = media.username, stored_password(media)
    if typed := _LOGIN.match(url):
        rest = url[typed.end() :]
        user = user or unquote(typed["user"])
        password = unquote(typed["password"]) if password is None else password
    elif password is not None and "@" in rest.partition("/")[0]:
        typed_user, _, rest = rest.partition("@")
        user = user or unquote(typed_user)
    if user is None and password is None:
        return url
    if user is None:
        raise UserError(f"{redact(url)}: a password is given but no username; set `username`")
    return f"{scheme}://{quote(user, safe='')}:{quote(password or '', safe='')}@{rest}"


def stored_password(media: Media) -> str | None:
    if media.password_env:
        if media.password_env not in os.environ:
            # The setting is not quoted: a common slip is to put the password itself there.
            raise UserError("`password_env` must name an environment variable that is set")
        return os.environ[media.password_env]
    if media.password_file:
        try:
            return Path(media.password_file).read_text(encoding="utf-8-sig").rstrip("\r\n")
        except OSError, UnicodeError:
            raise UserError("`password_file` must name a readable UTF-8 text file") from None
    return None
