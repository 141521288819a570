"""What a phone and the host say to each other. A phone is told about its own player only."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from bridge.messages import Message

LONG_SIDE_PIXELS = 640  # a face at arm's length then fills the landmark model's input

Stage = Literal["new", "seated", "removed", "ended"]


class JoinRequest(Message, kw_only=True):
    name: str
    consent: bool


class Call(Message, kw_only=True):
    """An offer, or the answer to it."""

    sdp: Annotated[str, Meta(min_length=1)]
    number: int = 0  # in an answer: counts this seat's calls


class Recap(Struct, kw_only=True):
    """One player's game. What was not measured is None, or left out of its list."""

    game: str
    talk_s: float | None
    talk_share: float | None  # of all the talk at the table
    watched: list[tuple[str, float]]  # names and seconds, with the longest first
    watched_by: list[tuple[str, float]]
    suspicion: float | None
    base_rate: float | None
    disclaimer: str


class Pickup(Struct, kw_only=True):
    """What the host got from a phone in the last second."""

    pictures: bool = False
    face: bool = False
    sound: bool = False
    voice: bool = False
    hint: str | None = None  # how to aim it better


class PhoneView(Struct, kw_only=True):
    """All that a phone's page shows."""

    stage: Stage
    version: int  # give it back to wait for the next view
    terms: list[str] = []  # what a player agrees to
    refusal: str | None = None  # why nobody can join now
    name: str | None = None
    neighbours: tuple[str, str] | None = None  # on their left and on their right
    fps: float = 0.0
    long_side_pixels: int = LONG_SIDE_PIXELS
    call: int = 0  # the number of the seat's latest call
    pickup: Pickup | None = None
    prompt: str | None = None  # in guided calibration, what to do
    recap: Recap | None = None
