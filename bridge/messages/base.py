"""What all messages share. A field's description feeds the schemas and the privacy page."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from bridge.limits import MAX_ID_CHARS, MAX_SECOND

SCREEN = "screen"
AWAY = "away"

Id = Annotated[str, Meta(min_length=1, max_length=MAX_ID_CHARS)]
SecondIndex = Annotated[int, Meta(ge=0, le=MAX_SECOND)]
Share = Annotated[float, Meta(ge=0, le=1)]
Channel = Literal["mfcc", "appearance"]


def about(description: str) -> Meta:
    return Meta(description=description)


class Message(Struct, kw_only=True):
    v: Annotated[Literal[1], about("Version of the message format.")] = 1
