"""Where the others are, as each person sees them. Angles are degrees, above 0 to their right."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.common.arrays import Floats
from bridge.messages import Roster

Plan = NDArray[np.complex128]  # places seen from above, in metres, as x + iy

AIMED_DEG = 14.0  # how far a camera that was put "in front" or measured is typically off
GUESSED_DEG = 25.0  # the same where only the seats are known: at a long table people face across
IN_LINE_DEG = 10.0  # someone this close in bearing to a nearer person is behind them
BEHIND = 0.3  # and is looked at this much as often


class Outlook(NamedTuple):
    """What one person has before them."""

    people_deg: Floats  # [n] from their front; NaN for themselves and where unknown
    in_view: Floats  # [n] 1, or less for someone behind another; 0 where the bearing is NaN
    slack_deg: Floats  # [n] the standard deviation of people_deg
    front_deg: float = 0.0  # the head turn that their camera sees when they face front
    doubt_deg: float = AIMED_DEG  # the standard deviation of front_deg
    screen: bool = True
    room: bool = False  # the camera is not in front of them, but looks on from a distance


def seat_outlooks(roster: Roster) -> list[Outlook]:
    """Return the outlooks where each person has a camera in front, which their screen is under."""
    seats = roster.participants
    n = len(seats)
    if roster.layout == "table":
        steps = (np.arange(n) - np.arange(n)[:, None]) % n
        people, doubts = np.where(steps > 0, 180 * steps / n - 90, np.nan), np.full(n, AIMED_DEG)
    else:
        places = points([seat.position for seat in seats])
        toward = headings(places - places[:, None])
        camera = headings(points([seat.camera for seat in seats]) - places)
        guessed = np.isnan(camera)
        people = wrap(toward - np.where(guessed, middle(toward), camera)[:, None])
        doubts = np.where(guessed, GUESSED_DEG, AIMED_DEG)
    return [
        Outlook(row, 1.0 - np.isnan(row), np.zeros(n), doubt_deg=doubt, screen=roster.screens)
        for row, doubt in zip(people, doubts, strict=True)
    ]


def in_view(bearings_deg: Floats, distances: Floats) -> Floats:
    """Return [n, n]: how freely each person sees each other one."""
    in_line = np.abs(bearings_deg[:, :, None] - bearings_deg[:, None]) < IN_LINE_DEG
    nearer = (in_line & (distances[:, None] < distances[:, :, None])).sum(axis=2)
    return np.where(np.isnan(bearings_deg), 0.0, BEHIND**nearer)


def points(pairs: Sequence[tuple[float, float] | None]) -> Plan:
    return np.array([complex(*pair) if pair else np.nan for pair in pairs], np.complex128)


def headings(steps: Plan) -> Floats:
    """Return the clockwise compass heading of steps; NaN for a step of no length."""
    return np.where(steps != 0, np.degrees(np.arctan2(steps.real, steps.imag)), np.nan)


def wrap(angles_deg: Floats) -> Floats:
    return (angles_deg + 180) % 360 - 180


def middle(headings_deg: Floats) -> Floats:
    """Return the heading half-way between each row's outermost headings."""
    mean = np.angle(np.nansum(np.exp(1j * np.radians(headings_deg)), axis=1), deg=True)
    around = wrap(headings_deg - mean[:, None])
    halfway: Floats = mean + (np.fmin.reduce(around, axis=1) + np.fmax.reduce(around, axis=1)) / 2
    return halfway
