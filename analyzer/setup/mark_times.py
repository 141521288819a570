"""The times of a marks sheet, which a spreadsheet may have turned into times of day.

Someone types 2:10 for 2 minutes and 10 seconds. Excel takes it for ten past two, and saves
02:10:00, which is also how one writes 2 hours and 10 minutes. The whole sheet and the recording's
length often show which was meant. Where they do not, the sheet is refused.
"""

import itertools
import re
import statistics
from collections.abc import Sequence

from analyzer.setup.sheets import time_s
from bridge.errors import UserError

HOUR_S = 3600
DAY_S = 24 * HOUR_S
LONGEST_S = 6 * HOUR_S  # of a meeting whose length is unknown
SLOWEST_STEP_S = 600  # no table usually takes this long from one step of play to the next
TWELVE_HOURS = re.compile(r"(\d{1,2})(:[\d:.,]+)\s*([ap])\.?\s?m\.?", re.IGNORECASE)
DAY_FRACTION = re.compile(r"[01][.,]\d{6,}")  # a time of day whose cell has lost its format


def mark_times(
    cells: Sequence[tuple[str, str]], length_s: float | None = None, *, play: bool = False
) -> list[float]:
    """Return seconds for each (place, text). `play` says that most rows are steps of play."""
    texts = [_without_am_pm(text) for _, text in cells]
    written = [time_s(text, place) for text, (place, _) in zip(texts, cells, strict=True)]
    colons = [text.count(":") for text in texts]
    if max(written, default=0) < 2:
        for place, text in cells:
            if DAY_FRACTION.fullmatch(text):
                raise UserError(
                    f'{place}: "{text}" looks like a fraction of a day; format the column as '
                    "text and type the times again"
                )
    # Excel saves 2:10 as it was typed in some formats, but always pads 25:30 to 25:30:00.
    least_s = DAY_S if 1 in colons else 1
    long = [time for time, count in zip(written, colons, strict=True) if count == 2]
    doubted = [
        count == 2 and time >= least_s and time % 60 == 0
        for time, count in zip(written, colons, strict=True)
    ]
    exact = [time for time in long if time % 60]
    if not any(doubted) or any(time < HOUR_S and time % 1 == 0 for time in exact):
        return written  # nobody types 0:02:10 in one row and 2:10 in the next
    shrunk = [time / 60 if doubt else time for time, doubt in zip(written, doubted, strict=True)]
    if (meant := _plain_reading(written, shrunk, length_s, bool(exact), play)) is not None:
        return meant
    row = doubted.index(True)
    raise UserError(
        f'{cells[row][0]}: "{cells[row][1]}" could be {written[row]:.0f} seconds, or '
        f"{shrunk[row]:.0f} that a spreadsheet turned into a time of day; write the times as "
        "seconds, or format the column as text and type minutes:seconds"
    )


def _plain_reading(
    written: list[float], shrunk: list[float], length_s: float | None, exact: bool, play: bool
) -> list[float] | None:
    """`exact` says that some time has hours and seconds, and so was saved as it was typed."""
    times = sorted(set(written) - {0})
    longest_s = LONGEST_S if length_s is None else 1.1 * length_s + 60  # an end may be rounded up
    fits = times[-1] <= longest_s
    if exact:
        in_order = [each for each in (written, shrunk) if each == sorted(each)]
        return in_order[0] if in_order and (fits or in_order[0] is shrunk) else None
    steps = [later - earlier for earlier, later in itertools.pairwise(times)]
    if fits and not (play and steps and statistics.median(steps) >= SLOWEST_STEP_S):
        # Shrunk, several marks would all fall in the first sixtieth of the recording.
        return written if length_s is not None and steps else None
    # Marks such as 19:30 and 20:15 lie so close that they were read off the clock on the wall.
    return None if steps and sum(steps) < times[0] / 5 else shrunk


def _without_am_pm(text: str) -> str:
    if not (match := TWELVE_HOURS.fullmatch(text)):
        return text
    return f"{int(match[1]) % 12 + 12 * (match[3].lower() == 'p')}{match[2]}"
