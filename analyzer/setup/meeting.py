"""A meeting's settings, as the meeting file gives them."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from bridge.limits import MAX_PARTICIPANTS
from bridge.messages import Channel, Roster, Seat
from bridge.messages.base import Id, Share
from bridge.messages.roster import (
    FieldOfView,
    GameName,
    Input,
    Layout,
    Name,
    Point,
    Sampling,
    WindowSeconds,
)

Tracker = Literal["litert", "mediapipe"]
DEVICE_PREFIXES = ("camera:", "mic:", "lavfi:")


def is_live(address: str) -> bool:
    """Tell a device or a stream from a file."""
    return "://" in address or address.startswith(DEVICE_PREFIXES)


class Media(Struct, kw_only=True, forbid_unknown_fields=True):
    """Where pictures and sound come from. After loading, a file's path is absolute."""

    video: str | None = None  # a file, a URL or "camera:0"
    audio: str | Literal[False] | None = None  # None is the video's own sound; False is no sound
    audio_channel: Annotated[int, Meta(ge=1, le=256)] | None = None  # None mixes them all
    mirrored: bool = False
    offset_s: Annotated[float, Meta(ge=-86_400, le=86_400)] = 0.0  # meeting time at its start
    audio_offset_s: Annotated[float, Meta(ge=-86_400, le=86_400)] | None = None  # None: offset_s
    username: str | None = None
    password_env: str | None = None  # the name of an environment variable
    password_file: str | None = None
    rtsp_transport: Literal["tcp", "udp"] = "tcp"
    certificate: str | None = None  # the camera's own, to trust for TLS
    chapters: list[str] = []  # the files that follow `video`, which a list there fills


class Participant(Media, kw_only=True):
    id: Id
    name: Name | None = None
    player: bool = True
    position: Point | None = None
    camera_position: Point | None = None
    region: tuple[Share, Share, Share, Share] | None = None  # left, top, width, height
    openface: str | None = None  # an OpenFace CSV in place of video
    speaker: str | None = None  # their label in `turns`, such as "SPEAKER_00"
    found_as: list[Id] = []  # their ids in `measured`; none is their own


class Meeting(Media, kw_only=True):
    """Its own `video` is a picture shared by all who have none; its `audio` likewise."""

    id: Id
    participants: Annotated[list[Participant], Meta(max_length=MAX_PARTICIPANTS)]
    layout: Layout = "table"
    fps: Annotated[float, Meta(ge=1, le=60)] = 10.0  # analysed frames a second
    tracker: Tracker = "litert"
    window_s: WindowSeconds = 60
    deceivers: Annotated[int, Meta(ge=1)] | None = None
    speaker_cue: bool = True
    sampling: Sampling = "all"
    channels: list[Channel] = []
    appearance_model: str | None = None  # an ONNX face model
    game: GameName | None = None
    phones: bool = False  # people may join with their phones
    order_stated: bool = True  # false lets the product correct the seat order
    fov_deg: FieldOfView | None = None
    screens: bool = True
    align: bool | None = None  # find offsets from shared sound; None does so where it is plain
    measured: str | None = None  # a recording that stands in for decoding the video
    looks: str | None = None  # a look-at table in the SNAP layout, in place of video
    turns: str | None = None  # RTTM or VTT, in place of deciding who speaks
    marks: str | None = None
    keep_video: str | None = None  # a folder on the worker's own disk
    simulated: bool = False

    @property
    def live(self) -> bool:
        sources = (s for m in (self, *self.participants) for s in (m.video, m.audio))
        return self.phones or any(is_live(source) for source in sources if source)

    @property
    def observed(self) -> bool:
        """Whether any device or file shows or hears anyone."""
        media = any(part.video or part.audio for part in (self, *self.participants))
        tables = self.looks or self.turns or self.measured
        return bool(media or tables or any(person.openface for person in self.participants))

    def shares_sound(self, person: Participant) -> bool:
        """Tell whether the person is heard only through the meeting's own sound."""
        if person.audio is not None or person.audio_channel is not None:
            return False
        return bool(self.audio) or bool(self.video and not person.video and self.audio is None)

    def roster(self) -> Roster:
        seats = [
            Seat(
                id=person.id,
                name=person.name,
                player=person.player,
                position=person.position,
                camera=person.camera_position,
                microphone="shared" if self.shares_sound(person) else "own",
            )
            for person in self.participants
        ]
        return Roster(
            meeting=self.id,
            participants=seats,
            layout=self.layout,
            live=self.live,
            open=self.phones,
            game=self.game,
            order_stated=self.order_stated,
            fov_deg=self.fov_deg,
            screens=self.screens,
            simulated=self.simulated,
            window_s=self.window_s,
            deceivers=self.deceivers,
            speaker_cue=self.speaker_cue,
            sampling=self.sampling,
            channels=list(self.channels),
            lacks=self._lacks(),
        )

    def _lacks(self) -> list[Input]:
        decoded = [] if self.looks else [self, *self.participants]
        video = any(part.video for part in decoded)
        face = video or any(person.openface for person in self.participants)
        sound = any(part.audio or (part.video and part.audio is None) for part in decoded)
        if self.phones or not self.observed:
            return []  # phones or users' own trackers feed it, and may send anything
        supplied: dict[Input, bool] = {
            "face": face,
            "speech": face or sound or bool(self.turns),
            "appearance": video,
            "mfcc": sound,
        }
        return [channel for channel, there in supplied.items() if not there]
