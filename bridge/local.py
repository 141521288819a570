"""Lets `watch` and `dashboard` find a broker that this user's own `run`, `replay` or `demo` began.

A broker is announced by a locked file in the user's cache, so one that crashed is never found.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from bridge.broker import Broker
from bridge.errors import UserError


@contextmanager
def announced(broker: Broker) -> Iterator[None]:
    with ExitStack() as stack:
        with suppress(OSError):  # a read-only home costs only the convenience
            path = _folder() / f"{broker.port}.lock"
            stack.enter_context(FileLock(path, timeout=1))
            stack.callback(_remove, path)
        yield


def local_broker() -> Broker:
    found = [Broker("127.0.0.1", int(p.stem)) for p in _folder().glob("*.lock") if _held(p)]
    if not found:
        raise UserError(
            "no meeting is running on this machine; start `run`, `replay` or `demo` first, "
            "or pass --broker mqtt://HOST:PORT"
        )
    if len(found) > 1:
        choices = " or ".join(f"--broker {broker.url}" for broker in found)
        raise UserError(f"several meetings are running on this machine; pass {choices}")
    return found[0]


def _folder() -> Path:
    return platformdirs.user_cache_path("meeting-analyzer", appauthor=False) / "brokers"


def _held(path: Path) -> bool:
    try:
        with FileLock(path, blocking=False):
            _remove(path)
    except Timeout:
        return True
    return False


def _remove(path: Path) -> None:
    with suppress(OSError):  # Windows keeps an open file, which filelock then removes itself
        path.unlink()
