"""Simulated games as data sets, on disk and in memory."""

import numpy as np
import pytest

from analyzer.engine.core import Close
from analyzer.engine.timeline import SCORES, Span
from analyzer.sources.formats import recording
from analyzer.sources.simulation.game import simulate
from bridge.messages import Mark


@pytest.fixture(scope="session", autouse=True)
def dataset_cache(tmp_path_factory):
    """Keep every test's extractions out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MEETING_ANALYZER_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


def roles_mark(simulated, **fields):
    spies = np.array(simulated.participants)[simulated.deceiver].tolist()
    return Mark(kind="roles", deceivers=spies, **{"second": simulated.seconds} | fields)


def write_recording(path, simulated, marks=(), roster=None):
    items = [roster or simulated.roster(path.stem), *marks]
    for second, events in enumerate(simulated.events()):
        items += [*events, Close(second)]
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        recording.write_recording(file, items)
    return path


def write_looks(path, simulated):
    """Write a game in the SNAP layout, with every look off people on the laptop."""
    ids, n = simulated.participants, len(simulated.participants)
    titles = ["TIME", *(f"{id_}_TO_{to}" for id_ in ids for to in ("LAPTOP", *ids))]
    columns = np.where(simulated.targets < n, simulated.targets + 1, 0)
    rows = np.eye(n + 1)[columns].reshape(simulated.seconds, -1).repeat(3, axis=0)
    table = np.column_stack((np.arange(len(rows)), rows))
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, table, "%d", ",", header=",".join(titles), comments="")
    return path


def simulated_game(seed, **settings):
    """Return a game with no files behind it."""
    from analyzer.analysis.dataset.games import LabelledGame

    simulated = simulate(seed, **settings)
    everyone = np.ones(simulated.speaking.shape, bool)
    return LabelledGame(
        name=f"game{seed}",
        roster=simulated.roster(),
        index=np.arange(simulated.seconds),
        looks=simulated.looks,
        speaking=simulated.speaking.astype(float),
        present=everyone.copy(),
        calibration=everyone * np.nan,
        suspects=everyone.copy(),
        scores=np.full((*everyone.shape, len(SCORES)), np.nan),
        faces={},
        games=[Span("1", None, np.arange(simulated.seconds))],
        rounds=[Span("1", "1", np.arange(simulated.seconds))],
        deceiver=simulated.deceiver.astype(float),
    )
