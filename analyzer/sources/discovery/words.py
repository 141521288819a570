"""What a user is told about the people who were found."""

import numpy as np

from analyzer.common.arrays import Floats
from analyzer.perception.picture import Picture
from analyzer.perception.survey.people import Person
from analyzer.setup.meeting import Meeting

ROWS, COLUMNS = ("top", "middle", "bottom"), ("left", "centre", "right")
ASSUMED = {
    "call": "a call, so whom people look at is unknown (--layout room if they share a room)",
    "room": "one room (--layout call if they do not share one)",
    "panorama": "the panorama of a 360-degree camera (--layout room if it is an ordinary one)",
}
EDGE = 0.4  # of the picture: the tiles of a gallery of four lie within it, and of nine beyond


def assumed(name: str, faces: int, voices: int, meeting: Meeting, stated: set[str]) -> str:
    count = faces + voices
    text = f"Found {count} {'person' if count == 1 else 'people'} in {name}"
    if voices and meeting.video:
        text += f", {voices} of them heard but never seen to speak"
    if faces > 1 and "layout" not in stated:
        text += f", and assumed {ASSUMED[meeting.layout]}"
    if meeting.layout != "call" and "screens" not in stated:
        text += ". Nobody is taken to look at a screen (--screens if they have some)"
    return text + "."


def face(person: Person, picture: Picture) -> str:
    time_s, window = person.portrait
    row, column = (
        names[(share > EDGE) + (share > 1 - EDGE)]
        for names, share in ((ROWS, window.y / picture.height), (COLUMNS, window.x / picture.width))
    )
    across = round(100 * window.x / picture.width)
    return (
        f"{row} {column} ({across}% across) at {_clock(time_s)}, "
        f"in view for {_clock(person.seen_s)}"
    )


def voice(speaking: Floats) -> str:
    first = int((speaking >= min(0.5, np.nanmax(speaking))).argmax())
    return f"a voice, first heard at {_clock(first)}, that speaks for {_clock(np.nansum(speaking))}"


def nobody(name: str, *, video: bool, sound: bool) -> str:
    unseen = "it shows no face that moves and is at least a twentieth of the picture high"
    unheard = "nobody speaks" if sound else "it has no sound"
    return f"{name}: nobody was found; {f'{unseen}, and ' if video else ''}{unheard}"


def _clock(time_s: float) -> str:
    return "{}:{:02}".format(*divmod(round(time_s), 60))
