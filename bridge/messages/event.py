"""What a worker observed of one person in one second. Never pictures or sound."""

from collections.abc import Sized
from typing import Annotated

from msgspec import Meta, Struct

from bridge.limits import MAX_PARTICIPANTS, MAX_SAMPLES
from bridge.messages.base import Id, Message, SecondIndex, Share, about

VOICE_SLOTS = 10  # values a second in a Voice's arrays
MAX_VOICES_AT_ONCE = 8  # in one second of one sound
LOOKS_SLACK = 0.02  # rounded weights may sum to a little more than 1

Number = Annotated[float, Meta(ge=-1e4, le=1e4)]
Series = Annotated[list[Number], Meta(max_length=MAX_SAMPLES)]
SeriesWithGaps = Annotated[list[Number | None], Meta(max_length=MAX_SAMPLES)]
Slots = Meta(min_length=VOICE_SLOTS, max_length=VOICE_SLOTS)
Voices = dict[Annotated[int, Meta(ge=1)], Annotated[list[bool], Slots]]


class Face(Struct, kw_only=True, omit_defaults=True):
    """One value for each analysed frame that showed the face. A mirror image is already undone.

    Only `t_s` is required. An empty array was not measured; yaw and pitch come as a pair.
    """

    t_s: Annotated[list[Share], Meta(min_length=1), about("Each frame's time in the second.")]
    yaw_deg: Annotated[Series, about("Head turn; 0 faces the camera, above 0 is their right.")] = []
    pitch_deg: Annotated[Series, about("Head tilt; above 0 is up.")] = []
    roll_deg: Annotated[Series, about("Head lean; above 0 is toward their right shoulder.")] = []
    eye_yaw_deg: Annotated[
        SeriesWithGaps, about("Eye turn within the head, signed as yaw; null if not measured.")
    ] = []
    eye_pitch_deg: Annotated[
        SeriesWithGaps, about("Eye tilt within the head, signed as pitch; null if not measured.")
    ] = []
    x: Annotated[
        Series, about("Head's distance right of the picture's centre, in face widths.")
    ] = []
    y: Annotated[Series, about("Head's distance above the picture's centre, in face widths.")] = []
    z: Annotated[Series, about("Distance from the camera: picture width over face width.")] = []
    lips: Annotated[Series, about("Gap between the lips, in face widths.")] = []
    blinks: Annotated[
        Annotated[int, Meta(ge=0, le=MAX_SAMPLES)] | None, about("Blinks begun in this second.")
    ] = None
    units: Annotated[
        dict[Id, Series],
        Meta(max_length=64),
        about('Facial actions such as "au12" or "brows_down", from 0 (own neutral face) to 1.'),
    ] = {}
    appearance: Annotated[
        Annotated[list[Number], Meta(min_length=1, max_length=4096)] | None,
        about("A descriptor of the face. It can identify a person, so it is sent only on request."),
    ] = None

    def __post_init__(self) -> None:
        angles = [self.yaw_deg, self.pitch_deg] if self.yaw_deg or self.pitch_deg else []
        optional: list[Sized] = [self.roll_deg, self.eye_yaw_deg, self.eye_pitch_deg]
        optional += [self.lips, self.x, self.y, self.z]
        given = [*angles, *filter(None, optional), *self.units.values()]
        if any(len(series) != len(self.t_s) for series in given):
            raise ValueError("each array of a face needs one value for each time in t_s")


class Voice(Struct, kw_only=True, omit_defaults=True):
    """One value for each tenth of the second."""

    probability: Annotated[list[Share], Slots, about("Probability that the sound holds speech.")]
    level_db: Annotated[list[Number], Slots, about("Sound level in dB below full scale.")]
    mfcc: Annotated[
        Annotated[list[Series], Meta(max_length=MAX_SAMPLES)] | None,
        about("MFCC vectors of speech. They can identify a person, so are sent only on request."),
    ] = None
    voices: Annotated[
        Annotated[Voices, Meta(max_length=MAX_VOICES_AT_ONCE)] | None,
        about("In a sound that people share: when each voice speaks, by a number that it keeps."),
    ] = None


class Event(Message, kw_only=True, tag="event"):
    """An event with nothing but `participant` and `second` says that nothing was observed."""

    participant: Annotated[Id, about("Who was observed.")]
    second: Annotated[SecondIndex, about("Seconds since the meeting began.")]
    session: Annotated[str, about("The roster's session; empty matches any.")] = ""
    frames: Annotated[
        int, Meta(ge=0, le=MAX_SAMPLES), about("Pictures analysed, with or without a face.")
    ] = 0
    face: Annotated[Face | None, about("The face, if it was found.")] = None
    voice: Annotated[Voice | None, about("The sound, if there was any.")] = None
    looks_at: Annotated[
        Annotated[dict[Id, Share], Meta(max_length=MAX_PARTICIPANTS + 2)] | None,
        about('Ready weights on ids, "screen" and "away"; what is left of 1 counts as "away".'),
    ] = None
    speaking: Annotated[Share | None, about("Ready share of the second spent speaking.")] = None
    speech_unknown: Annotated[
        bool, about("True if `speaking` must not be estimated, as past the end of a transcript.")
    ] = False
    late_until: Annotated[
        SecondIndex | None,
        about("In a replayed recording: the second that was open when this event arrived late."),
    ] = None

    def __post_init__(self) -> None:
        if self.looks_at and sum(self.looks_at.values()) > 1 + LOOKS_SLACK:
            raise ValueError("the weights in looks_at sum to more than 1")

    @property
    def observed(self) -> bool:
        parts = (self.face, self.voice, self.looks_at, self.speaking)
        return self.frames > 0 or any(part is not None for part in parts)
