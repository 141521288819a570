"""One set of tables over every game of a data set."""

import hashlib
import json
import logging
import platform
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

import msgspec
import pandas as pd
from joblib import Parallel, delayed

from analyzer.feed import Link
from analyzer.learning.cache import Cached
from analyzer.learning.dataset import VIDEOS, Dataset
from analyzer.learning.extract import Settings, cached_events
from analyzer.learning.games import Game, load_games
from analyzer.meeting import Meeting, Tracker
from analyzer.perception.weights import needed
from analyzer.progress import track
from analyzer.replay.sources import Source
from analyzer.report.analysis import Analysis
from analyzer.report.codebook import describe
from analyzer.report.files import staged, write_csv
from analyzer.report.history import read_history
from analyzer.scoring.load import DEFAULT, load_model
from analyzer.sheets import key
from bridge.errors import UserError
from bridge.messages import Event

log = logging.getLogger(__name__)

TABLES = ("rounds", "round_pairs", "people", "pairs")
FILES = (*(f"{name}.csv" for name in TABLES), "codebook.csv", "provenance.json")
LIBRARIES = ("numpy", "networkx", "av", "ai-edge-litert", "onnxruntime")
LABELLED = {
    "person": "The same in all games of one human being, from the labels.",
    "deceivers_won": "The game's outcome.",
    "target_deceiver": "Whether the target had a deceiving role.",
}
OWN = "Your own column, copied from the labels."

Tables = dict[str, pd.DataFrame]


@dataclass
class CachedFeed:
    cached: Cached
    participants: list[str]
    seconds: int | None = None
    decodes: bool = False

    def events(self, link: Link) -> Iterator[list[Event]]:
        return cached_events(self.cached)


def write_study(
    dataset: Dataset,
    folder: Path,
    *,
    model: Path | None,
    settings: Settings,
    jobs: int | None,
    force: bool,
) -> int:
    """Write the tables and return how many games they hold. The rest are in `dataset.problems`."""
    scorer = load_model(model)
    inputs = [path for entry in dataset.entries for path in entry.paths]
    with staged(folder, FILES, [*inputs, *filter(None, [dataset.labels_file])], force=force) as out:
        games = load_games(
            dataset, labelled=False, channels=scorer.channels, settings=settings, jobs=jobs
        )
        for game in games:  # as the labels spell it, so that the tables join with the user's own
            game.name = next((label.game for label in game.labels.values()), game.name)
        games, tables = _measure_all(games, dataset, model, jobs)
        own = _add_labels(tables, games)
        meanings = LABELLED | dict.fromkeys(own, OWN)
        book = [
            (name, column, meanings.get(column) or describe(name, column))
            for name, table in tables.items()
            for column in table.columns
        ]
        tables["codebook"] = pd.DataFrame(book, columns=["table", "column", "meaning"])
        for name, table in tables.items():
            write_csv(table, out / f"{name}.csv")
        provenance = {
            "software": {name: version(name) for name in ("meeting-analyzer", *LIBRARIES)},
            "python": platform.python_version(),
            "model": msgspec.to_builtins(scorer.summary),
            "model_sha256": _sha256(
                DEFAULT if key(str(model or "default")) == "default" else model
            ),
            "recordings": {game.recording: _origin(game) for game in games},
            "left_out": dataset.problems,
        }
        text = json.dumps(provenance, indent=2, ensure_ascii=False)
        (out / "provenance.json").write_text(text + "\n", encoding="utf-8")
    return len(games)


def _measure_all(
    games: list[Game], dataset: Dataset, model: Path | None, jobs: int | None
) -> tuple[list[Game], Tables]:
    recordings: defaultdict[str, list[Game]] = defaultdict(list)
    for game in games:
        recordings[game.recording].append(game)
    run = Parallel(n_jobs=(jobs or -1) if len(recordings) > 1 else 1, return_as="generator")
    results = run(
        delayed(_measure)(name, own[0].cached, {game.label: game.name for game in own}, model)
        for name, own in recordings.items()
    )
    kept, parts = [], []
    for result, own in zip(
        track(results, "Recordings measured", len(recordings)), recordings.values(), strict=True
    ):
        if isinstance(result, str):
            log.warning(f"left out: {result}")
            dataset.problems.append(result)
        else:
            kept += own
            parts.append(result)
    if not parts:
        raise UserError(f"{dataset.path}: none of its recordings could be used")
    return kept, {name: pd.concat([p[name] for p in parts], ignore_index=True) for name in TABLES}


def _measure(name: str, cached: Cached, games: dict[str, str], model: Path | None) -> Tables | str:
    """Return one recording's tables under the data set's names, or why there are none."""
    index = cached.index()
    assert index
    roster = index.roster
    meeting = Meeting(id=name, participants=[])
    source = Source(meeting, roster, [CachedFeed(cached, roster.ids)], index.marks, [])
    try:
        analysis = Analysis(read_history(source, load_model(model)))
    except UserError as error:
        return f"{name}: {error}"
    tables = {table: getattr(analysis, table) for table in TABLES}
    return {
        table: rows.assign(meeting=name, game=rows["game"].map(games)).dropna(subset="game")
        for table, rows in tables.items()
    }


def _add_labels(tables: Tables, games: list[Game]) -> list[str]:
    """Put roles, outcomes and the user's own columns in the tables; return the last's titles."""
    taken = {*LABELLED, *(column for table in tables.values() for column in table)}
    rows = []
    for game in games:
        for id_, deceiver in zip(game.roster.ids, game.deceiver, strict=True):
            label = game.labels.get(id_)
            row = {"game": game.name, "participant": id_, "deceiver": deceiver}
            row |= {"person": label and label.person, "deceivers_won": game.deceivers_won}
            for title, cell in (label.columns if label else {}).items():
                row[f"own_{title}" if key(title) in taken else title] = cell or None
            rows.append(row)
    labels = pd.DataFrame(rows).astype({"deceiver": "boolean", "deceivers_won": "boolean"})
    roles = labels[["game", "participant", "deceiver"]]
    targets = roles.rename(columns={"participant": "target", "deceiver": "target_deceiver"})
    for name, table in tables.items():
        if "target" in table:
            tables[name] = table.merge(roles, how="left").merge(targets, how="left")
        else:
            tables[name] = table.drop(columns="deceiver").merge(labels, how="left")
    return [title for title in labels.columns if title not in taken]


def _sha256(path: Path | None) -> str | None:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path and path.is_file() else None


def _origin(game: Game) -> dict[str, Any]:
    index = game.cached and game.cached.index()
    assert index
    weights = {}
    if any(file.lower().endswith(VIDEOS) for file, _, _ in index.files):
        tracker = cast(Tracker, index.settings["tracker"])
        weights = {name: source.sha256[name] for name, source in needed(tracker).items()}
    return {
        "settings": {name: value for name, value in index.settings.items() if value is not None},
        "bytes_by_file": {file: size for file, size, _ in index.files},
        "weights_sha256": weights,
    }
