"""A frame's scores in words, for the summary at a meeting's end and for `watch`."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from bridge.dashboard.worth import main_reason, worth
from bridge.messages import DISCLAIMER, Frame, Roster, Score

JOINERS = "\u200c\u200d"  # invisible, but part of Persian words and of emoji
MAX_SETS = 3


def print_summary(frame: Frame, roster: Roster) -> None:
    names = {seat.id: seat.name or seat.id for seat in roster.participants}
    title = f"{frame.meeting}: {frame.second + 1} s" + (" (simulated)" if frame.simulated else "")
    table = Table("Participant", "Suspicion", "Spoke", "Was watched", "Main reason", box=None)
    for id_, score in frame.participants.items():
        times = ("-" if s is None else f"{s:.0f} s" for s in (score.talk_s, score.watched_s))
        cells = names.get(id_, id_), suspicion_text(score), *times, reason_text(score, frame)
        table.add_row(*(Text(printable(cell)) for cell in cells))
    console = Console(highlight=False, markup=False, emoji=False)
    console.print(printable(title), table, sep="\n")
    base = [] if frame.base_rate is None else [f"Base rate: {frame.base_rate:.2f}."]
    for line in (*play_lines(frame, names), *base, *worth_lines(frame)):
        console.print(line, soft_wrap=True)


def printable(text: str) -> str:
    """Spell out whatever a terminal would obey."""
    return "".join(c if c.isprintable() or c in JOINERS else ascii(c)[1:-1] for c in text)


def suspicion_text(score: Score) -> str:
    if score.suspicion is None:
        return score.unscored or "-"
    interval = " ({:.2f} to {:.2f})".format(*score.interval) if score.interval else ""
    return f"{score.suspicion:.2f}{interval}"


def reason_text(score: Score, frame: Frame) -> str:
    reason = main_reason(score, frame.base_rate)
    return f"{reason.effect:+.2f} {reason.feature}" if reason else ""


def play_lines(frame: Frame, names: dict[str, str]) -> list[str]:
    """Return the mission track, the likeliest sets and any notice, where the frame has them."""
    lines = []
    if frame.board:
        results = {None: "-", True: "failed", False: "passed"}
        lines.append("Missions: " + ", ".join(results[m.failed] for m in frame.board.missions))
    if sets := [
        f"{', '.join(names.get(id_, id_) for id_ in each.deceivers)} ({each.probability:.2f})"
        for each in frame.likeliest[:MAX_SETS]
    ]:
        lines.append("Likeliest deceivers: " + "; ".join(sets))
    return [printable(line) for line in (*lines, frame.notice) if line]


def worth_lines(frame: Frame) -> list[str]:
    verdict, detail, _ = worth(frame.model, frame.stage)
    return [printable(f"{verdict} {detail}"), DISCLAIMER]
