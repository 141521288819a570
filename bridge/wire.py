"""Reading a message that anyone may have sent."""

import msgspec

from bridge.messages import Message

# Bad UTF-8 is a ValueError, and brackets nested too deeply are a RecursionError.
UNREADABLE = (msgspec.DecodeError, ValueError, RecursionError)


def read[M: Message](payload: bytes, kind: type[M]) -> M | None:
    """Return the message, or None if the payload is not a valid one of its kind."""
    try:
        return msgspec.json.decode(payload, type=kind)
    except UNREADABLE:
        return None
