"""A meeting's scores in a terminal."""

import logging
import sys
from collections.abc import AsyncIterator
from datetime import timedelta

from rich.console import Console, Group
from rich.live import Live
from rich.table import Column, Table
from rich.text import Text

from analyzer.cli.summary import play_lines, printable, reason_text, suspicion_text, worth_lines
from bridge.broker import Broker
from bridge.client import Client
from bridge.dashboard.meetings import KnownMeeting, KnownMeetings
from bridge.dashboard.worth import worth
from bridge.messages import AWAY, Frame, Score
from bridge.topics import Kind, topic

FOLLOWED: list[Kind] = ["roster", "state", "dashboard"]
SPEAKING = 0.5  # of the second
NAME_COLUMNS = 20

log = logging.getLogger(__name__)


async def watch(broker: Broker | str, meeting: str | None) -> None:
    async with Client(broker, [topic(meeting, kind) for kind in FOLLOWED]) as client:
        log.info(f"Waiting for scores on {client.broker.url}.")
        await (_show if sys.stdout.isatty() else _print)(_seconds(client))
    log.info("The meeting has ended.")


async def _seconds(client: Client) -> AsyncIterator[tuple[Frame, dict[str, str]]]:
    """Yield the frames of the first meeting that sends one, and its names, until it ends."""
    meetings = KnownMeetings()
    followed: KnownMeeting | None = None
    shown = None
    async for delivery in client:
        if (known := meetings.take(delivery)) is None or followed not in (None, known):
            continue
        if known.frame and known.frame is not shown:
            followed, shown = known, known.frame
            seats = known.roster.participants if known.roster else []
            yield shown, {seat.id: seat.name for seat in seats if seat.name}
        ended = known.ended and delivery.topic == topic(known.meeting, "state")
        if ended and (followed or not delivery.retained):  # a retained end may be an earlier run's
            return


async def _show(seconds: AsyncIterator[tuple[Frame, dict[str, str]]]) -> None:
    with Live(console=Console(highlight=False, markup=False, emoji=False)) as live:
        async for frame, names in seconds:
            notes = Text("\n".join([*play_lines(frame, names), *worth_lines(frame)]))
            live.update(Group(Text(_heading(frame), "bold"), _table(frame, names), notes))


async def _print(seconds: AsyncIterator[tuple[Frame, dict[str, str]]]) -> None:
    noted = False
    async for frame, names in seconds:
        if not noted:
            print(*worth_lines(frame), sep="\n")
            noted = True
        parts = [_heading(frame)]
        for id_, score in frame.participants.items():
            words = [names.get(id_, id_), _suspicion(score), _activity(score)]
            if score.looks_at:
                target = _target(score, names)
                words.append("looks away" if target == AWAY else f"looks at {target}")
            if frame.board and (reason := reason_text(score, frame)):
                words.append(f"({reason})")
            parts.append(printable(" ".join(filter(None, words))))
        parts += play_lines(frame, names)
        parts += [printable(worth(frame.model, frame.stage).verdict)] if frame.stage else []
        print(" | ".join(parts), flush=True)


def _heading(frame: Frame) -> str:
    parts = [frame.meeting + (" (simulated)" if frame.simulated else "")]
    parts += [_clock(frame.second + 1), f"game {frame.game}"]
    parts += [f"round {frame.round}"] if frame.round else []
    parts += [] if frame.scored else ["not scoring"]
    parts += [] if frame.base_rate is None else [f"base rate {frame.base_rate:.2f}"]
    return printable(", ".join(parts))


def _table(frame: Frame, names: dict[str, str]) -> Table:
    who, target = (Column(h, max_width=NAME_COLUMNS, no_wrap=True) for h in ("Person", "Looks at"))
    table = Table(
        who, Column("", min_width=8), target, "Spoke", "Suspicion", "Main reason", box=None
    )
    for id_, score in frame.participants.items():
        cells = [names.get(id_, id_), _activity(score), _target(score, names), _clock(score.talk_s)]
        cells += [suspicion_text(score), reason_text(score, frame)]
        texts = (Text(printable(cell)) for cell in cells)
        table.add_row(*texts, style="bold yellow" if _activity(score) == "speaking" else None)
    return table


def _clock(seconds: float | None) -> str:
    return "-" if seconds is None else str(timedelta(seconds=round(seconds)))


def _suspicion(score: Score) -> str:
    return "-" if score.suspicion is None else f"{score.suspicion:.2f}"


def _activity(score: Score) -> str:
    if (score.speaking or 0) >= SPEAKING:
        return "speaking"
    return "" if score.present else "no feed"


def _target(score: Score, names: dict[str, str]) -> str:
    looks = score.looks_at or {"-": 1.0}
    target = max(looks, key=looks.__getitem__)
    return names.get(target, target)
