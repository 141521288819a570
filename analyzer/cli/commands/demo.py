import os
import sys
from typing import Annotated

from typer import Exit, Option

from analyzer.cli import options, service_options

MAX_SECONDS = 1800  # the videos take half a megabyte a second


def command(
    seconds: Annotated[
        int, Option(min=1, max=MAX_SECONDS, metavar="N", help="The length of the game.")
    ] = 180,
    speed: service_options.Speed = "1",
    scores: options.Scores = None,
    meeting_id: options.MeetingId = None,
    model: options.ModelFile = None,
    broker: options.Broker = None,
    broker_port: service_options.BrokerPort = 0,
    no_dashboard: service_options.NoDashboard = False,
    port: service_options.DashboardPort = None,
) -> None:
    """Play a simulated game through the whole system, and show it in a browser.

    Six drawn heads look at each other and talk, and the real workers read them from video and
    sound. They play a whole game of The Resistance, with teams, votes and missions. Two have
    planted roles, which are revealed at the end.

    \b
    Examples:
      meeting-analyzer demo
      meeting-analyzer demo --seconds 30 --speed max --no-dashboard --scores scores.jsonl
    """
    times = service_options.parse_speed(speed)

    from analyzer.cli.hosting import play
    from analyzer.evidence.load import load_model
    from analyzer.sources.simulation.demo import demo_source

    scorer = load_model(model)
    with demo_source("demo" if meeting_id is None else meeting_id, seconds) as (source, planted):
        finished = play(
            source,
            scorer,
            broker=broker,
            broker_port=broker_port,
            speed=times,
            scores=scores,
            dashboard=not no_dashboard,
            port=port,
            on_dashboard=_open,
            on_end=lambda: _reveal(planted),
        )
    if not finished:
        raise Exit(service_options.INTERRUPTED)


def _reveal(planted: list[str]) -> None:
    print(f"\nThe planted deceivers were {' and '.join(planted)}.")
    print(
        "The scores came from their play and their gaze; the models were not told the roles. "
        "A simulated game shows the machinery, not its accuracy."
    )


def _open(url: str) -> None:
    """Open a browser, but never a text one, which would take over the terminal."""
    import threading
    import webbrowser

    if sys.platform in ("darwin", "win32") or os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY"):
        # Some browsers hold their caller until they close.
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
