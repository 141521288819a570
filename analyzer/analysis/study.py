"""One set of tables over every game of a data set."""

import hashlib
import json
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

import msgspec
import pandas as pd

from analyzer.analysis.codebook import describe
from analyzer.analysis.dataset.extract import Overrides
from analyzer.analysis.dataset.folder import VIDEOS, Dataset
from analyzer.analysis.dataset.games import LabelledGame, load_games
from analyzer.analysis.export.files import write_csv
from analyzer.analysis.findings.claims import recipe
from analyzer.analysis.tables import TimelineTables
from analyzer.common.outputs import staged
from analyzer.common.progress import track
from analyzer.evidence.kinds import OWN_TABLES
from analyzer.evidence.load import DEFAULT, load_model
from analyzer.perception.weights import needed
from analyzer.setup.meeting import Tracker
from analyzer.setup.sheets import key
from bridge.errors import UserError

TABLES = ("rounds", "round_pairs", "people", "pairs", *OWN_TABLES)
FILES = (*(f"{name}.csv" for name in TABLES), "codebook.csv", "provenance.json")
LIBRARIES = ("numpy", "networkx", "av", "ai-edge-litert", "onnxruntime")
LABELLED = {
    "person": "The same in all games of one human being, from the labels.",
    "deceivers_won": "The game's outcome.",
    "tracker": "What measured the faces. Facial actions from two trackers are on different scales.",
    "target_deceiver": "Whether the target had a deceiving role.",
}
OWN = "Your own column, copied from the labels."

ByName = dict[str, pd.DataFrame]


def write_study(
    dataset: Dataset,
    folder: Path,
    *,
    model: Path | None,
    settings: Overrides,
    jobs: int | None,
    force: bool,
) -> int:
    """Write the tables and return how many games they hold. The rest are in `dataset.problems`."""
    scorer = load_model(model)
    inputs = [path for entry in dataset.entries for path in entry.paths]
    inputs += filter(None, [dataset.labels_file])
    with staged(folder, FILES, inputs, force=force, command="study") as out:
        games = load_games(
            dataset,
            labelled=False,
            channels=scorer.channels,
            model=model or Path("default"),
            settings=settings,
            jobs=jobs,
        )
        if not games:
            raise UserError(f"{dataset.path}: none of its recordings could be used")
        for game in games:  # as the labels spell it, so that the tables join with the user's own
            game.name = next((label.game for label in game.labels.values()), game.name)
        parts = [_measure(game) for game in track(games, "Games measured", len(games))]
        tables = {n: pd.concat([part[n] for part in parts], ignore_index=True) for n in TABLES}
        own = _add_labels(tables, games)
        meanings = LABELLED | dict.fromkeys(own, OWN)
        book = [
            (name, column, (meanings.get(column) or describe(name, column)) + recipe(name, column))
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


def _measure(game: LabelledGame) -> ByName:
    """Return one game's tables under the data set's names."""
    tables = TimelineTables(game)
    return {n: tables.table(n).assign(meeting=game.recording, game=game.name) for n in TABLES}


def _add_labels(tables: ByName, games: list[LabelledGame]) -> list[str]:
    """Put roles, outcomes and the user's own columns in the tables; return the last's titles."""
    taken = {*LABELLED, *(column for table in tables.values() for column in table)}
    rows = []
    for game in games:
        for id_, deceiver in zip(game.roster.ids, game.deceiver, strict=True):
            label = game.labels.get(id_)
            row = {"game": game.name, "participant": id_, "deceiver": deceiver}
            row |= {"person": label and label.person, "deceivers_won": game.deceivers_won}
            row["tracker"] = game.tracker
            for title, cell in (label.columns if label else {}).items():
                row[f"own_{title}" if key(title) in taken else title] = cell or None
            rows.append(row)
    labels = pd.DataFrame(rows).astype({"deceiver": "boolean", "deceivers_won": "boolean"})
    roles = labels[["game", "participant", "deceiver"]]
    targets = roles.rename(columns={"participant": "target", "deceiver": "target_deceiver"})
    for name, table in tables.items():
        if "target" in table:
            tables[name] = table.merge(roles, how="left").merge(targets, how="left")
        elif "participant" in table:
            tables[name] = table.drop(columns="deceiver").merge(labels, how="left")
    return [title for title in labels.columns if title not in taken]


def _sha256(path: Path | None) -> str | None:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path and path.is_file() else None


def _origin(game: LabelledGame) -> dict[str, Any]:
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
        "notices": game.notices,
    }
