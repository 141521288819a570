"""The central data type: one closed second of a meeting."""

from dataclasses import dataclass

from analyzer.common.arrays import Bools, Floats
from bridge.messages import Event, Mark

SCREEN_COLUMN, AWAY_COLUMN = -2, -1


@dataclass(slots=True)
class Second:
    """What n people did, in roster order. NaN is unknown, and unknown is never zero."""

    index: int
    ids: tuple[str, ...]
    events: list[Event | None]
    present: Bools  # [n]
    looks: Floats  # [n, n + 2] onto people, screen and away; a row sums to 1 or is all NaN
    speaking: Floats  # [n] share of the second
    calibration: Floats  # [n] how settled look-at is; NaN where the looks came ready
    suspects: Bools  # [n] players still in the game
    scored: bool = True  # false in a pause and between games
    begins: bool = False  # the first second of a game: earlier evidence no longer counts
    game: str = "1"
    round: str | None = None
    marks: tuple[Mark, ...] = ()  # this game's so far; the same object until they change
    notices: tuple[str, ...] = ()  # what has been found wrong with the set-up
