"""Topic names. An id is percent-encoded, so that it is always exactly one level of a topic."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple, cast, get_args
from urllib.parse import quote, unquote

MeetingKind = Literal[
    "roster",
    "marks",
    "receipts",
    "game",
    "state",
    "pulse",
    "dashboard",
    "recall",
    "history",
    "claim",
]
PersonalKind = Literal["events", "status", "hello", "control", "scores"]
Kind = MeetingKind | PersonalKind

ROOT = "meetings"
# MQTT's own signs, and the control characters and noncharacters for which brokers hang up.
_PLANE_ENDS = "".join(chr(plane << 16 | end) for plane in range(17) for end in (0xFFFE, 0xFFFF))
_UNSAFE = re.compile(f"[/+#%\x00-\x1f\x7f-\x9f\ufdd0-\ufdef{_PLANE_ENDS}]")
_MEETING_KINDS, _PERSONAL_KINDS = get_args(MeetingKind), get_args(PersonalKind)


class Topic(NamedTuple):
    meeting: str
    kind: Kind
    participant: str = ""


def level(id_: str) -> str:
    return _UNSAFE.sub(lambda found: quote(found[0], safe=""), id_)


def topic(meeting: str | None, kind: Kind, participant: str | None = None) -> str:
    """Return a topic. With None for the meeting or the participant, it is a filter for them all."""
    name = f"{ROOT}/{'+' if meeting is None else level(meeting)}/{kind}"
    if kind in _MEETING_KINDS:
        return name
    return f"{name}/{'+' if participant is None else level(participant)}"


@lru_cache(maxsize=4096)
def parse(name: str) -> Topic | None:
    """Undo `topic`, or return None for a name that it cannot have made."""
    match name.split("/"):
        case [_, meeting, kind] if meeting and kind in _MEETING_KINDS:
            found = Topic(unquote(meeting), cast(Kind, kind))
        case [_, meeting, kind, person] if meeting and person and kind in _PERSONAL_KINDS:
            found = Topic(unquote(meeting), cast(Kind, kind), unquote(person))
        case _:
            return None
    return found if topic(*found) == name else None
