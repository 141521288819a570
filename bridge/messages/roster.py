"""Who is at the meeting, and the settings that scoring depends on."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from bridge.limits import MAX_ID_CHARS, MAX_NAME_CHARS, MAX_PARTICIPANTS, MAX_WINDOW_S
from bridge.messages.base import AWAY, SCREEN, Channel, Id, Message, SecondIndex, about
from bridge.messages.calibration import Calibration

Layout = Literal["table", "seats", "room", "panorama", "call"]
GameName = Literal["resistance", "avalon"]
Sampling = Literal["all", "paper"]
Input = Literal["face", "speech", "appearance", "mfcc"]
Name = Annotated[str, Meta(max_length=MAX_NAME_CHARS)]
SessionId = Annotated[str, Meta(max_length=MAX_ID_CHARS)]
Metres = Annotated[float, Meta(ge=-1000, le=1000)]
Point = tuple[Metres, Metres]
WindowSeconds = Annotated[int, Meta(ge=1, le=MAX_WINDOW_S)]
FieldOfView = Annotated[float, Meta(ge=5, le=360)]


class Consent(Struct, kw_only=True):
    time: Annotated[float, about("Unix time at which the person agreed.")]
    terms: Annotated[str, Meta(max_length=2000), about("The words that they agreed to.")]


class Seat(Struct, kw_only=True):
    id: Annotated[Id, about("The participant's id, used in topics and frames.")]
    name: Annotated[Name | None, about("The name shown to people.")] = None
    player: Annotated[bool, about("False for a moderator, who is never a suspect.")] = True
    position: Annotated[Point | None, about("Where they sit, in metres seen from above.")] = None
    camera: Annotated[Point | None, about("Where their camera stands, in metres.")] = None
    microphone: Annotated[
        Literal["own", "shared"], about("Whether their sound is theirs or the whole room's.")
    ] = "own"
    consent: Annotated[Consent | None, about("What they agreed to, if they joined by phone.")] = (
        None
    )
    calibration: Annotated[
        Calibration | None, about("What an earlier run learnt of how they turn their head.")
    ] = None


class Roster(Message, kw_only=True, tag="roster"):
    meeting: Annotated[Id, about("The meeting's id.")]
    participants: Annotated[
        list[Seat],
        Meta(max_length=MAX_PARTICIPANTS),
        about("The people, clockwise as seen from above."),
    ]
    layout: Annotated[Layout, about("How people and cameras are placed.")] = "table"
    session: Annotated[SessionId, about("Tells one run of this meeting id from another.")] = ""
    start_time: Annotated[float | None, about("Unix time at which second 0 began.")] = None
    live: Annotated[
        bool, about("True if seconds close by the clock; false if they wait for every feed.")
    ] = False
    hosted: Annotated[
        bool, about("True if `run` or `replay` scores this meeting, so `serve` leaves it alone.")
    ] = False
    open: Annotated[
        bool, about("True if people may join and leave, and only the host ends the meeting.")
    ] = False
    since: Annotated[
        SecondIndex | None,
        about("In a replayed recording: the second from which these seats hold."),
    ] = None
    game: Annotated[GameName | None, about("The game whose play counts as evidence.")] = None
    order_stated: Annotated[
        bool, about("False if the seat order is only assumed, and so may be corrected.")
    ] = True
    fov_deg: Annotated[
        FieldOfView | None, about("How wide the shared camera sees, from left to right.")
    ] = None
    screens: Annotated[bool, about("False if nobody has a screen to look at.")] = True
    simulated: Annotated[bool, about("True if nobody here is real.")] = False
    window_s: Annotated[WindowSeconds, about("Length of the rolling networks.")] = 60
    deceivers: Annotated[
        Annotated[int, Meta(ge=1)] | None, about("How many players have a deceiving role.")
    ] = None
    speaker_cue: Annotated[
        bool, about("Whether look-at may assume that listeners tend to watch the speaker.")
    ] = True
    sampling: Annotated[
        Sampling, about("Histograms count every second, or 10 s of every 30 s.")
    ] = "all"
    channels: Annotated[
        list[Channel], about("Identifying channels that workers are asked to send.")
    ] = []
    lacks: Annotated[
        list[Input],
        about("What no source of this meeting can supply."),
    ] = []

    def __post_init__(self) -> None:
        ids = self.ids
        for id_ in ids:
            if id_ in (SCREEN, AWAY):
                raise ValueError(f'"{id_}" is a gaze target, so it cannot be a participant\'s id')
            if ids.count(id_) > 1:
                raise ValueError(f'two participants have the id "{id_}"; give each their own')
        players = sum(seat.player for seat in self.participants)
        if not (ids or self.open):
            raise ValueError("a meeting needs at least one participant")
        if self.deceivers is not None and self.deceivers >= players and not self.open:
            raise ValueError(f"deceivers must be fewer than the {players} players")

    @property
    def ids(self) -> list[str]:
        return [seat.id for seat in self.participants]
