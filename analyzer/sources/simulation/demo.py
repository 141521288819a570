"""The demo's game, as a source like any recording."""

import itertools
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from analyzer.sources.opening import Source, meeting_source
from analyzer.sources.simulation.film import film
from analyzer.sources.simulation.game import SimulatedGame, simulate
from analyzer.sources.simulation.players import simulate_play
from analyzer.sources.simulation.portrait import CAST
from bridge.messages import Mark

SEED = 1
PLAY_SEED = 7  # gives a game that runs to the fifth mission

log = logging.getLogger(__name__)


def demo_game(seconds: int) -> SimulatedGame:
    return simulate(SEED, players=len(CAST), seconds=seconds)


@contextmanager
def demo_source(meeting_id: str, seconds: int) -> Iterator[tuple[Source, list[str]]]:
    """Give the source and its deceivers, for as long as its videos exist."""
    game = demo_game(seconds)
    deceivers = list(itertools.compress(game.participants, game.deceiver))
    with TemporaryDirectory(prefix="meeting-analyzer-demo-") as folder:
        log.info(f"Drawing a simulated game; until it ends, its videos are in {folder}")
        meeting = replace(film(game, Path(folder), meeting_id), game="resistance")
        source = meeting_source(meeting, "demo")
        source.marks += simulate_play(source.roster, game.deceiver, seconds, PLAY_SEED)
        source.marks.append(Mark(kind="roles", second=seconds, deceivers=deceivers))
        yield source, deceivers
