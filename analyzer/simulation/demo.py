"""The demo's game, as a source like any recording."""

import itertools
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from analyzer.replay.sources import Source, meeting_source
from analyzer.simulation.film import film
from analyzer.simulation.game import SimulatedGame, simulate
from analyzer.simulation.portrait import CAST
from bridge.messages import Mark

SEED = 1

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
        source = meeting_source(film(game, Path(folder), meeting_id), "demo")
        source.marks.append(Mark(kind="roles", second=seconds, deceivers=deceivers))
        yield source, deceivers
