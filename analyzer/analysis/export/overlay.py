"""Draws names, the speaker and look arrows on one picture."""

from typing import NamedTuple

import cv2
import numpy as np

from analyzer.common.arrays import Floats
from analyzer.perception.picture import Pixels

type Colour = tuple[int, int, int]

WHITE, BLACK, GREEN, AMBER = (255, 255, 255), (0, 0, 0), (60, 220, 90), (255, 196, 0)
FONT = cv2.FontFace("sans")
HALF_BOX = np.array([0.65, 0.8])  # in face widths
SPEAKS = 0.5  # of a second
CAPTION_PX = 32  # the strip below the picture


class Spot(NamedTuple):
    centre_px: Floats  # [2]
    width_px: float


class Shown(NamedTuple):
    """One person at one moment."""

    name: str
    spot: Spot | None  # None if their face is not in view
    speaking: float
    target: int | str | None  # another seat, a word such as "away", or None if unknown


def legible(*choices: str) -> str:
    """Return the first text that the font can show. It draws "?" for a letter that it lacks."""
    return next(text for text in choices if _drawn("?") not in map(_drawn, set(text) - {"?"}))


def draw(image: Pixels, people: list[Shown]) -> None:
    """Draw on an RGB image whose lowest CAPTION_PX rows are for the caption."""
    size_px = max(13, image.shape[1] // 64)
    for person in people:
        other = people[person.target] if isinstance(person.target, int) else None
        if person.spot and other and other.spot:
            _arrow(image, person.spot, other.spot, size_px // 6)
    for person in people:
        if person.spot:
            target = people[person.target].name if isinstance(person.target, int) else person.target
            _face(image, person, person.spot, target and f"looks: {target}", size_px)
    speakers = [
        person.name + ("" if person.spot else " (not in view)")
        for person in people
        if person.speaking >= SPEAKS
    ]
    heard = any(person.speaking == person.speaking for person in people)
    caption = f"Speaking: {', '.join(speakers) or ('nobody' if heard else 'not measured')}"
    image[-CAPTION_PX:] = 0
    cv2.putText(image, caption, (8, len(image) - 10), GREEN if speakers else WHITE, FONT, 18)


def _face(image: Pixels, person: Shown, spot: Spot, look: str | None, size_px: int) -> None:
    speaks = person.speaking >= SPEAKS
    colour = GREEN if speaks else WHITE
    (left, top), (right, bottom) = (
        _point(spot.centre_px + side * HALF_BOX * spot.width_px) for side in (-1, 1)
    )
    cv2.rectangle(image, (left, top), (right, bottom), colour, 4 if speaks else 1)
    _label(image, person.name, (left, top - 8), colour, size_px)
    if look:
        _label(image, look, (left, bottom + size_px + 6), AMBER, size_px)


def _arrow(image: Pixels, source: Spot, target: Spot, thickness: int) -> None:
    step = target.centre_px - source.centre_px
    length = float(np.hypot(*step))
    clear = [min(HALF_BOX[1] * spot.width_px, 0.35 * length) for spot in (source, target)]
    along = step / max(length, 1)
    aside = np.array([along[1], -along[0]]) * 4 * thickness  # a mutual look shows as two arrows
    start = _point(source.centre_px + along * clear[0] + aside)
    end = _point(target.centre_px - along * clear[1] + aside)
    tip = min(0.4, 7 * thickness / max(length - sum(clear), 1))
    for colour, width in ((BLACK, thickness + 3), (AMBER, thickness)):
        cv2.arrowedLine(image, start, end, colour, width, cv2.LINE_AA, tipLength=tip)


def _label(image: Pixels, text: str, at: tuple[int, int], colour: Colour, size_px: int) -> None:
    """Write on a dark plate, moved into the picture if it would stick out."""
    width = cv2.getTextSize((0, 0), text, (0, 0), FONT, size_px)[2]
    x = max(min(at[0], image.shape[1] - width - 4), 2)
    y = max(min(at[1], len(image) - CAPTION_PX - 6), size_px + 2)
    cv2.rectangle(image, (x - 2, y - size_px), (x + width + 2, y + size_px // 4), BLACK, cv2.FILLED)
    cv2.putText(image, text, (x, y), colour, FONT, size_px)


def _drawn(letter: str) -> bytes:
    image = np.zeros((32, 32, 3), np.uint8)
    cv2.putText(image, letter, (4, 24), WHITE, FONT, 20)
    return image.tobytes()


def _point(place: Floats) -> tuple[int, int]:
    return round(place[0]), round(place[1])
