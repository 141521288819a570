"""What the host is told about the looks: each trouble, and its cure."""

import logging
from collections.abc import Iterable, Iterator, Sequence

from analyzer.engine.attention.seating import Seating
from bridge.messages import AWAY, SCREEN, Roster, Seat
from bridge.messages.calibration import Outcome, Verdict

VERDICTS: dict[Outcome, str] = {
    "good": "Calibrated.",
    "unseen": "Their face was not seen. Uncover the camera, aim it at their face and add light, "
    "then calibrate again.",
    "still": "Their head did not turn. Ask them to face each person who is named, "
    "then calibrate again.",
    "unclear": "Their looks did not match the prompts. Put their camera straight in front of them "
    "and ask them to face each person who is named, then calibrate again to the end.",
    "seating": "Their looks contradict the seat order, or their camera is mirrored. "
    "Correct that as the notice says, then calibrate again.",
}

log = logging.getLogger(__name__)


class NoticeLog:
    """Logs each notice when it appears."""

    def __init__(self) -> None:
        self._standing: Sequence[str] = ()

    def __call__(self, notices: Sequence[str]) -> None:
        for notice in notices:
            if notice not in self._standing:
                log.warning(notice)
        self._standing = notices


def verdict(seat: Seat, outcome: Outcome) -> Verdict:
    return Verdict(participant=seat.id, outcome=outcome, words=VERDICTS[outcome])


def clockwise(roster: Roster, seating: Seating) -> list[Seat]:
    return [roster.participants[seating.places.index(place)] for place in sorted(seating.places)]


def about_seating(roster: Roster, seating: Seating) -> Iterator[str]:
    order = _names(clockwise(roster, seating))
    if seating.reordered and roster.order_stated:
        yield (
            "People do not sit in the order listed, so their looks are unknown. They turn toward "
            f"speakers as if they sat clockwise in the order {order}. List them in that order."
        )
    elif seating.reordered:
        yield f"The seat order was corrected from how people turn: clockwise, it is {order}."
    if names := _names(s for s, m in zip(roster.participants, seating.mirrored, strict=True) if m):
        cure = (
            "so their looks are unknown. Change `mirrored` for that camera in the meeting file"
            if roster.order_stated
            else "so left and right were swapped back"
        )
        yield f"{names}: the camera seems to show a mirror image, {cure}."


def about_unsettled(seats: list[Seat]) -> Iterator[str]:
    if seats:
        yield (
            f"{_names(seats)}: gaze calibration never settled, so their looks are unknown. "
            "It needs about a minute in which they look from person to person."
        )


def about_strangers(targets: Iterable[str]) -> Iterator[str]:
    for target in sorted(targets):
        yield (
            f'Events name "{target}" in looks_at, so those looks are unknown. '
            f'A target is a participant\'s id, "{SCREEN}" or "{AWAY}".'
        )


def _names(seats: Iterable[Seat]) -> str:
    return ", ".join(seat.name or seat.id for seat in seats)
