"""The table of results that a command prints when a meeting ends."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from bridge.messages import DISCLAIMER, Frame, Roster


def print_summary(frame: Frame, roster: Roster) -> None:
    names = {seat.id: seat.name or seat.id for seat in roster.participants}
    title = f"{frame.meeting}: {frame.second + 1} s" + (" (simulated)" if frame.simulated else "")
    table = Table("Participant", "Suspicion", "Spoke", "Was watched", box=None)
    for id_, score in frame.participants.items():
        suspicion = score.unscored or "-"
        if score.suspicion is not None:
            suspicion = f"{score.suspicion:.2f}"
            suspicion += " ({:.2f} to {:.2f})".format(*score.interval) if score.interval else ""
        times = ("-" if s is None else f"{s:.0f} s" for s in (score.talk_s, score.watched_s))
        table.add_row(Text(names.get(id_, id_)), Text(suspicion), *times)
    console = Console(highlight=False, markup=False)
    console.print(title, table, sep="\n")
    if frame.base_rate is not None:
        console.print(f"Base rate: {frame.base_rate:.2f}.")
    if frame.model and frame.model.auroc is not None:
        console.print(f"Measured AUROC: {frame.model.auroc:.2f}, where 0.5 is chance.")
    console.print(DISCLAIMER)
