"""Housekeeping between workers, the service and subscribers."""

from typing import Annotated, Literal

from bridge.messages.base import Channel, Id, Message, about

FeedState = Literal["starting", "running", "reconnecting", "overloaded", "ended", "offline"]


class Status(Message, kw_only=True):
    participant: Annotated[Id, about("Whose feed this is.")]
    state: Annotated[FeedState, about("offline is the worker's last will.")]
    fps: Annotated[float | None, about("Frames analysed a second.")] = None
    drops: Annotated[int, about("Frames dropped to keep up.")] = 0
    reconnects: Annotated[int, about("Times the source was opened again.")] = 0
    detail: Annotated[str | None, about("The latest trouble, with no passwords.")] = None


class Control(Message, kw_only=True):
    ack: Annotated[int | None, about("Events up to this second are safe to forget.")] = None
    channels: Annotated[list[Channel], about("Identifying channels that are wanted.")] = []
    prompt: Annotated[str | None, about("A guided calibration prompt.")] = None


class State(Message, kw_only=True):
    state: Annotated[
        Literal["waiting", "running", "paused", "ended"], about("The meeting's state.")
    ]
    session: Annotated[str, about("The roster's session.")] = ""
    prompt: Annotated[str | None, about("A guided calibration prompt for the table.")] = None
