"""What a player is told: the terms, how to aim, whom to look at, and how their game went."""

from collections.abc import Collection, Iterable
from statistics import median

from analyzer.sources.phones.messages import Pickup, Recap
from bridge.messages import SCREEN, Channel, Event, Face, Frame, Roster
from bridge.messages.frame import DISCLAIMER

SPEECH = 0.5  # a probability
# The picture's width in face widths. Beyond FAR the eyes have too few pixels to be read, and
# within NEAR a turning head leaves the picture.
NEAR, FAR = 1.8, 7.0
EDGE = 0.7  # face widths from the head's centre to the picture's side
PRINTS: dict[Channel, str] = {"appearance": "face", "mfcc": "voice"}


def terms(*, kept: bool, channels: Collection[Channel]) -> list[str]:
    """Say what this meeting measures and keeps."""
    prints = " and ".join(word for channel, word in PRINTS.items() if channel in channels)
    sentences = [
        "Your phone sends its picture and sound, encrypted, to the host's computer and nowhere "
        "else. They are analysed there and never saved.",
        "It measures where you look, when you speak and how your face moves, but not your words.",
        prints and f"It also takes measurements of your {prints} that could identify you.",
        f"The host sees the results and a suspicion score, and may show them. {DISCLAIMER}",
        "The host keeps your name and these measurements in a file, and can erase them if you ask."
        if kept
        else "This program keeps no file of the measurements.",
        "You can leave at any time, which stops the measuring.",
    ]
    return list(filter(None, sentences))


def pickup(event: Event) -> Pickup:
    return Pickup(
        pictures=event.frames > 0,
        face=event.face is not None,
        sound=event.voice is not None,
        voice=event.voice is not None and max(event.voice.probability) >= SPEECH,
        hint=_hint(event.face) if event.frames else None,
    )


def _hint(face: Face | None) -> str | None:
    if face is None:
        return "Turn the phone until your whole face is in the picture, with light on it."
    if not (face.x and face.z):
        return None
    width = median(face.z)
    if width > FAR:
        return "Move the phone closer to you."
    if width < NEAR:
        return "Move the phone further away."
    if width / 2 - abs(median(face.x)) < EDGE:
        return "Turn the phone until your face is in the middle of the picture."
    return "The phone is well placed. Leave it there, with this page open."


def names(roster: Roster) -> dict[str, str]:
    return {seat.id: seat.name or seat.id for seat in roster.participants}


def neighbours(roster: Roster, id_: str) -> tuple[str, str] | None:
    """Return who is on a person's left and right. Seats run clockwise, which is to the left."""
    around, seat = list(names(roster).values()), roster.ids.index(id_)
    if len(around) < 3 or roster.layout != "table":
        return None
    return around[(seat + 1) % len(around)], around[seat - 1]


def prompt(roster: Roster, id_: str, target: str | None) -> str | None:
    if target is None:
        return None
    if target == id_:
        return "The others are looking at you"
    return (
        "Look at this phone" if target == SCREEN else f"Look at {names(roster).get(target, target)}"
    )


def recap(roster: Roster, id_: str, frame: Frame) -> Recap | None:
    """Read a player's own part of their game's latest frame."""
    if (own := frame.participants.get(id_)) is None or frame.networks is None:
        return None
    ids, looks_s = list(frame.participants), frame.networks.game_look_at_s
    seat, shown = ids.index(id_), names(roster)

    def ranked(seconds: Iterable[float | None]) -> list[tuple[str, float]]:
        pairs = zip(ids, seconds, strict=True)
        known = [(shown.get(other, other), s) for other, s in pairs if s is not None]
        return sorted(known, key=lambda pair: -pair[1])

    all_talk_s = sum(score.talk_s or 0 for score in frame.participants.values())
    return Recap(
        game=frame.game,
        talk_s=own.talk_s,
        talk_share=own.talk_s / all_talk_s if own.talk_s is not None and all_talk_s else None,
        watched=ranked(looks_s[seat]),
        watched_by=ranked(row[seat] for row in looks_s),
        suspicion=own.suspicion,
        base_rate=frame.base_rate,
        disclaimer=DISCLAIMER,
    )
