"""A meeting's scores in a terminal."""

import logging
import sys
from collections.abc import AsyncIterator
from datetime import timedelta

from rich.console import Console, Group
from rich.live import Live
from rich.table import Column, Table
from rich.text import Text

from bridge.broker import Broker
from bridge.client import Client
from bridge.dashboard.boards import KINDS, Board, Boards
from bridge.dashboard.worth import worth
from bridge.messages import AWAY, DISCLAIMER, Frame, Score
from bridge.topics import topic

SPEAKING = 0.5  # of the second
NAME_COLUMNS = 20
JOINERS = "\u200c\u200d"  # invisible, but part of Persian words and of emoji

log = logging.getLogger(__name__)


async def watch(broker: Broker | str, meeting: str | None) -> None:
    async with Client(broker, [topic(meeting, kind) for kind in KINDS]) as client:
        log.info(f"Waiting for scores on {client.broker.url}.")
        await (_show if sys.stdout.isatty() else _print)(_seconds(client))
    log.info("The meeting has ended.")


def printable(text: str) -> str:
    """Spell out whatever a terminal would obey."""
    return "".join(c if c.isprintable() or c in JOINERS else ascii(c)[1:-1] for c in text)


async def _seconds(client: Client) -> AsyncIterator[tuple[Frame, dict[str, str]]]:
    """Yield the frames of the first meeting that sends one, and its names, until it ends."""
    boards = Boards()
    followed: Board | None = None
    shown = None
    async for delivery in client:
        if (board := boards.take(delivery)) is None or followed not in (None, board):
            continue
        if board.frame and board.frame is not shown:
            followed, shown = board, board.frame
            seats = board.roster.participants if board.roster else []
            yield shown, {seat.id: seat.name for seat in seats if seat.name}
        ended = board.state == "ended" and delivery.topic == topic(board.meeting, "state")
        if ended and (followed or not delivery.retained):  # a retained end may be an earlier run's
            return


async def _show(seconds: AsyncIterator[tuple[Frame, dict[str, str]]]) -> None:
    with Live(console=Console(highlight=False, markup=False, emoji=False)) as live:
        async for frame, names in seconds:
            live.update(Group(Text(_heading(frame), "bold"), _table(frame, names), _notes(frame)))


async def _print(seconds: AsyncIterator[tuple[Frame, dict[str, str]]]) -> None:
    noted = False
    async for frame, names in seconds:
        if not noted:
            print(_notes(frame))
            noted = True
        parts = [_heading(frame)]
        for id_, score in frame.participants.items():
            words = [names.get(id_, id_), _suspicion(score), _activity(score)]
            if score.looks_at:
                target = _target(score, names)
                words.append("looks away" if target == AWAY else f"looks at {target}")
            parts.append(printable(" ".join(filter(None, words))))
        print(" | ".join(parts), flush=True)


def _heading(frame: Frame) -> str:
    parts = [frame.meeting + (" (simulated)" if frame.simulated else "")]
    parts += [_clock(frame.second + 1), f"game {frame.game}"]
    parts += [f"round {frame.round}"] if frame.round else []
    parts += [] if frame.scored else ["not scoring"]
    parts += [] if frame.base_rate is None else [f"base rate {frame.base_rate:.2f}"]
    return printable(", ".join(parts))


def _notes(frame: Frame) -> Text:
    verdict, detail, _ = worth(frame.model)
    return Text(f"{verdict} {printable(detail)}\n{DISCLAIMER}")


def _table(frame: Frame, names: dict[str, str]) -> Table:
    who, target = (Column(h, max_width=NAME_COLUMNS, no_wrap=True) for h in ("Person", "Looks at"))
    table = Table(who, Column("", min_width=8), target, "Spoke", "Suspicion", box=None)
    for id_, score in frame.participants.items():
        suspicion = score.unscored or _suspicion(score)
        suspicion += " ({:.2f} to {:.2f})".format(*score.interval) if score.interval else ""
        cells = names.get(id_, id_), _activity(score), _target(score, names)
        texts = (Text(printable(cell)) for cell in (*cells, _clock(score.talk_s), suspicion))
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
