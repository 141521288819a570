"""A data set's games: each one's timeline, with its labels."""

import logging
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import numpy as np

from analyzer.analysis.dataset.cache import Cached
from analyzer.analysis.dataset.extract import Overrides, extract
from analyzer.analysis.dataset.folder import Dataset, Entry
from analyzer.analysis.roles import NamedGame, named_games, rows_by_game
from analyzer.common.arrays import Floats
from analyzer.engine.board import PLAY_KINDS
from analyzer.engine.liarrank.signals import STAND_INS
from analyzer.engine.rules import deceiver_count
from analyzer.engine.timeline import Timeline
from analyzer.setup.labels import Label
from analyzer.setup.sheets import key
from bridge.errors import UserError
from bridge.messages import Channel, Event, Mark

log = logging.getLogger(__name__)


@dataclass(eq=False, kw_only=True)
class LabelledGame(Timeline):
    """The timeline of one game of a data set, without its pauses."""

    name: str  # unique in the data set
    deceiver: Floats  # [n] 1, 0, or NaN for no label
    deceivers_won: bool | None = None
    labels: dict[str, Label] = field(default_factory=dict)  # rows of labels.csv, by participant id
    recording: str = ""
    cached: Cached | None = None  # None for a simulated game
    tracker: str | None = None  # what measured its faces, if it has any

    @property
    def persons(self) -> list[str]:
        """Return a key for each seat that is the same wherever one human being plays."""
        named = {id_: key(label.person) for id_, label in self.labels.items() if label.person}
        return [named.get(id_, f"{self.recording or self.name}\n{id_}") for id_ in self.roster.ids]

    @property
    def play(self) -> list[Mark]:
        """Its teams, votes and missions. A revealed role is left out, since it is the answer."""
        return [m for m in self.games[0].marks if m.kind in PLAY_KINDS and self.roster.game]

    @property
    def has_behaviour(self) -> bool:
        return self.has_gaze or self.has_speech or bool(self.faces)

    def events(self) -> Iterator[list[Event]]:
        if self.cached is None:
            return super().events()
        scored = set(self.index.tolist())
        return (batch for index, batch in enumerate(self.cached.events()) if index in scored)


def load_games(
    dataset: Dataset,
    *,
    labelled: bool = True,
    channels: Collection[Channel] = (),
    model: Path | None = None,
    settings: Overrides | None = None,
    jobs: int | None = None,
) -> list[LabelledGame]:
    """Return the games, or only those with labels. `settings` override the meeting files'.

    They are scored only if a model is given. Whatever cannot be used is logged, added to
    `dataset.problems` and left out.
    """
    named = {key(label.game) for label in dataset.labels}
    named |= {name.rpartition("/")[0] for name in named}
    entries = [e for e in dataset.entries if not labelled or e.marked or e.aliases & named]
    games: dict[NamedGame, tuple[Entry, Cached]] = {}
    failed: set[str] = set()
    extracted = extract(entries, channels, model, settings or {}, jobs or -1)
    for entry, cached in extracted.items():
        if isinstance(cached, str):
            dataset.problems.append(cached)
            failed |= entry.aliases
        else:
            timeline = cached.timeline()
            for notice in timeline.notices:
                log.warning(f"{entry.name}: {notice}")
            aliases = {*entry.aliases, *[timeline.roster.meeting] * entry.marked}
            games |= dict.fromkeys(named_games(timeline, entry.name, aliases), (entry, cached))
    rows = rows_by_game(games, dataset.labels)
    for label in rows[None]:
        if failed.isdisjoint((name := key(label.game), name.rpartition("/")[0])):
            dataset.problems.append(f'{label.place}: the data set has no game "{label.game}"')
            failed.add(name)
    kept, unlabelled = [], [entry.name for entry in dataset.entries if entry not in extracted]
    for game, origin in games.items():
        try:
            game.label(rows[game])
        except UserError as error:
            dataset.problems.append(str(error))
            continue
        if game.span.roles or not labelled:
            kept.append(_labelled(game, *origin))
        else:
            unlabelled.append(game.name)
    if kept and unlabelled:
        dataset.problems.append(f"no roles are given for {', '.join(unlabelled)}")
    for problem in dataset.problems:
        log.warning(f"left out: {problem}")
    return kept


def _labelled(game: NamedGame, entry: Entry, cached: Cached) -> LabelledGame:
    cut = game.timeline.cut(game.span)
    cut.roster = msgspec.structs.replace(cut.roster, deceivers=deceiver_count(cut.roster))
    return LabelledGame(
        **vars(cut),
        name=game.name,
        deceiver=np.array([game.span.roles.get(id_) for id_ in cut.roster.ids], float),
        deceivers_won=game.span.deceivers_won,
        labels=game.labels,
        recording=entry.name,
        cached=cached,
        tracker=_tracker(game.timeline, cached),
    )


def _tracker(timeline: Timeline, cached: Cached) -> str | None:
    """OpenFace is told by the units that only it numbers, so that its recordings count too."""
    if any(f"face_action_{unit}" in timeline.faces for unit in STAND_INS.values()):
        return "openface"
    index = cached.index()
    return str(index.settings["tracker"]) if index and timeline.faces else None
