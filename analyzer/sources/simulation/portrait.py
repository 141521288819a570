"""Draws a simulated player: a flat face in millimetres, wrapped around the turned skull."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from analyzer.sources.simulation.skull import SIZE, HeadView

Pixels = NDArray[np.uint8]
Colour = tuple[float, ...]  # blue, green, red

EYE_X, EYE_RADIUS, MOUTH_Y = 31, 12, 67
SUBPIXEL_BITS = 4
WALL: Colour = (190, 182, 172)
DARK: Colour = (28, 24, 34)
WHITE = 232


class Looks(NamedTuple):
    skin: Colour
    hair: Colour
    shirt: Colour


CAST = (
    Looks((160, 188, 236), (38, 52, 78), (140, 90, 40)),
    Looks((104, 140, 196), (26, 26, 32), (60, 120, 60)),
    Looks((176, 200, 244), (60, 104, 150), (70, 60, 160)),
    Looks((84, 114, 164), (22, 22, 26), (60, 170, 210)),
    Looks((138, 178, 226), (30, 32, 40), (130, 70, 120)),
    Looks((152, 178, 230), (92, 94, 100), (70, 70, 70)),
)


class Expression(NamedTuple):
    eye_yaw_deg: float = 0  # signed as the head's
    eye_pitch_deg: float = 0
    mouth_mm: float = 0  # the gap between the lips
    blink: bool = False


def portrait(looks: Looks, expression: Expression, view: HeadView) -> Pixels:
    """Return a picture [SIZE, SIZE, 3] in blue, green and red."""
    face = _bare_face(looks).copy()
    for side in (-1, 1):
        _eye(face, side * EYE_X, looks, expression)
    _mouth(face, looks, expression.mouth_mm)
    head = cv2.remap(face, view.source[..., 0], view.source[..., 1], cv2.INTER_LINEAR)
    picture = _body(looks).copy()
    cv2.copyTo(cv2.multiply(head, view.light, scale=1 / 255), view.covered, picture)
    return np.asarray(cv2.GaussianBlur(picture, (3, 3), 0.6), np.uint8)


def _shade(colour: Colour, factor: float) -> Colour:
    return tuple(part * factor for part in colour)


def _oval(
    on: Pixels, x: float, y: float, wide: float, high: float, colour: Colour, tilt_deg: float = 0
) -> None:
    scale = 1 << SUBPIXEL_BITS
    centre = round((x + SIZE / 2) * scale), round((y + SIZE / 2) * scale)
    axes = round(wide * scale), round(high * scale)
    cv2.ellipse(on, centre, axes, tilt_deg, 0, 360, colour, -1, cv2.LINE_AA, SUBPIXEL_BITS)


@cache
def _body(looks: Looks) -> Pixels:
    picture = np.full((SIZE, SIZE, 3), WALL, np.uint8)
    _oval(picture, 0, 70, 33, 60, _shade(looks.skin, 0.62))
    _oval(picture, 0, 150, 125, 56, looks.shirt)
    return picture


@cache
def _bare_face(looks: Looks) -> Pixels:
    face = np.full((SIZE, SIZE, 3), looks.hair, np.uint8)
    _oval(face, 0, 30, 78, 102, looks.skin)
    _oval(face, 0, 95, 110, 55, looks.skin)
    for side in (-1, 1):
        _oval(face, side * EYE_X, -2, 19, 11, _shade(looks.skin, 0.82))
        _oval(face, side * 17, 40, 4, 7, _shade(looks.skin, 0.75))
    _oval(face, 0, 47, 15, 3, _shade(looks.skin, 0.7))
    _oval(face, 0, 85, 15, 3, _shade(looks.skin, 0.8))
    cv2.GaussianBlur(face, (0, 0), 2.5, face)
    for side in (-1, 1):
        _oval(face, side * 33, -19, 19, 3.2, looks.hair, side * 5)
        _oval(face, side * 9, 44, 4.5, 2.2, _shade(looks.skin, 0.3), side * -15)
        _oval(face, side * 93, 16, 7, 24, _shade(looks.skin, 0.9))
        _oval(face, side * 92, 16, 3, 13, _shade(looks.skin, 0.65))
    return face


def _eye(face: Pixels, x: float, looks: Looks, expression: Expression) -> None:
    if expression.blink:
        _oval(face, x, 3, 15, 1.2, DARK)
        return
    _oval(face, x, -1.2, 15.5, 6.4, DARK)
    ball, opening = np.full_like(face, WHITE), np.zeros((SIZE, SIZE), np.uint8)
    left, up = EYE_RADIUS * np.sin(np.radians([expression.eye_yaw_deg, expression.eye_pitch_deg]))
    _oval(ball, x - left, -up, 6, 6, _shade(looks.hair, 1.1))
    _oval(ball, x - left, -up, 2.8, 2.8, DARK)
    _oval(opening, x, 0, 13.5, 4.8, (255,))
    cv2.copyTo(ball, (opening > 127).astype(np.uint8), face)


def _mouth(face: Pixels, looks: Looks, gap_mm: float) -> None:
    blue, green, red = looks.skin
    y = MOUTH_Y + gap_mm * 0.3
    _oval(face, 0, y, 25, 8 + gap_mm / 2, (0.7 * blue, 0.6 * green, 0.82 * red))
    _oval(face, 0, y, 24 - gap_mm / 3, 0.6 + gap_mm / 2, DARK)
    if gap_mm:
        _oval(face, 0, y - gap_mm / 2 + 1.5, 12, 1.5, (WHITE,) * 3)
