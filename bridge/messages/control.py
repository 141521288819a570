"""Housekeeping between workers, the service and subscribers."""

from typing import Annotated, Literal

from msgspec import Meta

from bridge.messages.base import Channel, Id, Message, about
from bridge.messages.calibration import Verdict
from bridge.messages.roster import Roster, SessionId

FeedState = Literal["starting", "running", "reconnecting", "overloaded", "ended", "offline"]
MeetingState = Literal["waiting", "running", "paused", "ended"]
Drop = Literal["malformed", "oversized", "version", "future", "stranger", "session", "rate"]


class Status(Message, kw_only=True):
    participant: Annotated[Id, about("Whose feed this is.")]
    state: Annotated[FeedState, about("offline is the worker's last will.")]
    session: Annotated[SessionId, about("The roster's session; empty matches any.")] = ""
    fps: Annotated[float | None, about("Frames analysed a second.")] = None
    drops: Annotated[int, about("Frames dropped to keep up.")] = 0
    reconnects: Annotated[int, about("Times the source was opened again.")] = 0
    detail: Annotated[str | None, about("The latest trouble, with no passwords.")] = None
    clock_offset_s: Annotated[
        float | None, about("How far this machine's clock is ahead of the service's; corrected.")
    ] = None


class Hello(Message, kw_only=True):
    """A worker asks to join, for the time, and for its events to be acknowledged."""

    participant: Annotated[Id, about("Who asks.")]
    sent_s: Annotated[float, about("Any reading of the sender's clock; the answer repeats it.")]
    roster: Annotated[
        Roster | None, about("The roster that it has joined or, with no session, one to start.")
    ] = None

    @property
    def session(self) -> str:
        return self.roster.session if self.roster else ""


class Control(Message, kw_only=True):
    session: Annotated[SessionId, about("The session that this is about.")] = ""
    ack: Annotated[list[int], about("Seconds whose events are safe to forget.")] = []
    until: Annotated[
        int | None, about("In a replay, the last second that may be sent for now.")
    ] = None
    channels: Annotated[list[Channel], about("Identifying channels that are wanted.")] = []
    prompt: Annotated[str | None, about("In guided calibration, the target to look at.")] = None
    echo_s: Annotated[float | None, about("In the answer to a hello, its sent_s.")] = None
    time_s: Annotated[float | None, about("Meeting time, once the meeting has begun.")] = None
    roster: Annotated[Roster | None, about("In the answer to a hello, the roster.")] = None
    call: Annotated[bool, about("The service may have missed events, and asks for a hello.")] = (
        False
    )
    ended: Annotated[bool, about("The session is over.")] = False
    refusal: Annotated[str | None, about("Why a hello is turned down.")] = None


class State(Message, kw_only=True):
    state: Annotated[
        MeetingState, about("waiting is for a worker or a service; paused is any unscored time.")
    ]
    session: Annotated[SessionId, about("The roster's session.")] = ""
    prompt: Annotated[str | None, about("In guided calibration, the target to look at.")] = None
    recording: Annotated[bool, about("Whether the service is recording the events.")] = False
    dropped: Annotated[
        dict[Drop, Annotated[int, Meta(ge=0)]], about("Messages that were refused, by reason.")
    ] = {}
    notices: Annotated[
        list[str], about("What the service has found wrong with the set-up, with the cure.")
    ] = []
    proposed_order: Annotated[
        list[Id] | None, about("The clockwise order that the looks show, if it is another.")
    ] = None
    verdicts: Annotated[
        list[Verdict], about("How the latest guided calibration went for each person.")
    ] = []


class Pulse(Message, kw_only=True):
    """Sent every second or two while a service scores the meeting."""

    session: Annotated[SessionId, about("The roster's session.")] = ""
    time: Annotated[float, about("Unix time on the service's machine.")]
    time_s: Annotated[float | None, about("Meeting time, once the meeting has begun.")] = None


class ServiceClaim(Message, kw_only=True):
    """Services tell each other which meetings they take. The topic names the service."""

    service: Annotated[Id, about("A random name for the service.")]
    term: Annotated[int, about("0 while it waits; else one more than the service before it.")] = 0
    meetings: Annotated[list[Id], about("The meetings that it takes; none means any.")] = []
    share: Annotated[int, about("Which share of the meetings it takes.")] = 1
    shares: Annotated[int, about("How many shares there are.")] = 1
