"""Scores for your own program."""

from collections.abc import AsyncGenerator

from bridge.broker import Broker
from bridge.client import Client
from bridge.messages import Frame, State
from bridge.topics import parse, topic
from bridge.wire import read


async def subscribe(broker: Broker | str, meeting: str | None = None) -> AsyncGenerator[Frame]:
    """Yield each second's frame once, reconnecting whenever the broker is lost.

    With a meeting's id, it waits for that meeting and stops when it ends. With none, it follows
    every meeting for ever. Raises BrokerError if the broker cannot be reached at the start.

        async for frame in subscribe("mqtt://localhost:1883", "game-night"):
            print(frame.second, frame.participants["P1"].suspicion)
    """
    sessions: dict[str, str] = {}
    latest: dict[str, int] = {}
    async with Client(broker, [topic(meeting, "dashboard"), topic(meeting, "state")]) as client:
        async for name, payload, retained in client:
            if (where := parse(name)) is None:
                continue
            id_ = where.meeting
            if where.kind == "dashboard":
                # QoS 1 may deliver a frame twice.
                if (frame := read(payload, Frame)) and frame.second > latest.get(id_, -1):
                    latest[id_] = frame.second
                    yield frame
            elif (state := read(payload, State)) and state.state == "ended":
                latest.pop(id_, None)
                # A retained end may be that of an earlier run.
                if (sessions.pop(id_, None) is not None or not retained) and meeting is not None:
                    return
            elif state and state.session:
                if sessions.get(id_, state.session) != state.session:
                    latest.pop(id_, None)
                sessions[id_] = state.session
