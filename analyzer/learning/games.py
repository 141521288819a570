"""A data set's games: each one's scored seconds as arrays, with its labels."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from analyzer.engine.course import roles_by_game
from analyzer.learning.cache import Cached, Index
from analyzer.learning.dataset import Dataset, Entry
from analyzer.learning.extract import Settings, cached_events, extract
from analyzer.learning.labels import Label
from analyzer.meeting_file import ids_by_key
from analyzer.second import Bools, Floats, Second
from analyzer.sheets import key
from bridge.errors import UserError
from bridge.messages import Channel, Event, Roster

log = logging.getLogger(__name__)

Ints = NDArray[np.int64]


@dataclass(eq=False)
class Game:
    """T scored seconds of n seats; pauses are cut out. The arrays are those of `Second`."""

    name: str  # unique in the data set
    roster: Roster
    index: Ints  # [T] each second's place in the recording
    looks: Floats  # [T, n, n + 2]
    speaking: Floats  # [T, n]
    present: Bools  # [T, n]
    calibration: Floats  # [T, n]
    suspects: Bools  # [T, n]
    rounds: list[str | None]  # [T]
    deceiver: Floats  # [n] 1, 0, or NaN for no label
    deceivers_won: bool | None = None
    labels: dict[str, Label] = field(default_factory=dict)  # rows of labels.csv, by participant id
    recording: str = ""
    label: str = "1"  # the game's name within its recording
    cached: Cached | None = None  # None for a simulated game

    @property
    def persons(self) -> list[str]:
        """Return a key for each seat that is the same wherever one human being plays."""
        named = {id_: key(label.person) for id_, label in self.labels.items() if label.person}
        return [named.get(id_, f"{self.recording or self.name}\n{id_}") for id_ in self.roster.ids]

    def seconds(self, *, events: bool = True) -> Iterator[Second]:
        """Yield the seconds as the engine closed them. Leaving out their events is quicker."""
        ids = tuple(self.roster.ids)
        batches = enumerate(cached_events(self.cached)) if events and self.cached else None
        for t, index in enumerate(self.index.tolist()):
            batch: list[Event] = next(b for i, b in batches if i == index) if batches else []
            arrived = {event.participant: event for event in batch}
            yield Second(
                index=index,
                ids=ids,
                events=[arrived.get(id_) for id_ in ids],
                present=self.present[t],
                looks=self.looks[t],
                speaking=self.speaking[t],
                calibration=self.calibration[t],
                suspects=self.suspects[t],
                begins=t == 0,
                game=self.label,
                round=self.rounds[t],
            )


def load_games(
    dataset: Dataset,
    *,
    labelled: bool = True,
    channels: Collection[Channel] = (),
    settings: Settings | None = None,
    jobs: int | None = None,
) -> list[Game]:
    """Return the games, or only those with labels. `settings` override the meeting files'.

    Whatever cannot be used is logged, added to `dataset.problems` and left out.
    """
    named = {key(label.game) for label in dataset.labels}
    named |= {name.rpartition("/")[0] for name in named}
    entries = [e for e in dataset.entries if not labelled or e.marked or e.aliases & named]
    games: dict[Game, set[str]] = {}
    failed: set[str] = set()
    extracted = extract(entries, channels=channels, settings=settings or {}, jobs=jobs or -1)
    for entry, cached in extracted.items():
        try:
            if isinstance(cached, str):
                raise UserError(cached)
            games |= _games_of(entry, cached)
        except UserError as error:
            dataset.problems.append(str(error))
            failed |= entry.aliases
    rows: defaultdict[Game, list[Label]] = defaultdict(list)
    for label in dataset.labels:
        name = key(label.game)
        if game := _named(games, label):
            rows[game].append(label)
        elif name not in failed and name.rpartition("/")[0] not in failed:
            dataset.problems.append(f'{label.place}: the data set has no game "{label.game}"')
            failed.add(name)
    for game, labels in rows.items():
        try:
            _apply(game, labels)
        except UserError as error:
            dataset.problems.append(str(error))
            del games[game]
    for problem in dataset.problems:
        log.warning(f"left out: {problem}")
    return [game for game in games if not labelled or not np.isnan(game.deceiver).all()]


def _games_of(entry: Entry, cached: Cached) -> dict[Game, set[str]]:
    """Return a recording's games, each with the keys by which labels may name it."""
    index = cached.index()
    assert index
    with np.load(cached.seconds_file, allow_pickle=False) as file:
        arrays = dict(file)
    deal = np.cumsum(arrays["begins"])
    parts = [np.flatnonzero(arrays["scored"] & (deal == number)) for number in np.unique(deal)]
    games = [_game(entry, cached, index, arrays, rows) for rows in parts if len(rows)]
    if not games:
        raise UserError(f"{entry.name}: its marks leave no second to score")
    if len({key(game.label) for game in games}) < len(games):
        raise UserError(f"{entry.name}: two of its games have the same label; mend its marks")
    names, aliases = {}, entry.aliases | ({key(index.roster.meeting)} if entry.marked else set())
    for game in games:
        names[game] = {f"{alias}/{key(game.label)}" for alias in aliases}
        if any(mark.kind == "start" and mark.label == game.label for mark in index.marks):
            names[game].add(key(game.label))
        if len(games) == 1:
            names[game] |= aliases
        else:
            game.name = f"{entry.name}/{game.label}"
    return names


def _game(
    entry: Entry, cached: Cached, index: Index, arrays: dict[str, np.ndarray], rows: Ints
) -> Game:
    label, seats = str(arrays["game"][rows[0]]), index.roster.participants
    deceiver = np.full(len(seats), np.nan)
    if roles := roles_by_game(index.marks).get(label):
        played = arrays["present"][rows].any(axis=0) & np.array([seat.player for seat in seats])
        named = np.array([seat.id in roles.deceivers for seat in seats])
        deceiver = np.where(played | named, named, np.nan)
    return Game(
        name=entry.name,
        roster=index.roster,
        index=rows,
        looks=arrays["looks"][rows],
        speaking=arrays["speaking"][rows],
        present=arrays["present"][rows],
        calibration=arrays["calibration"][rows],
        suspects=arrays["suspects"][rows],
        rounds=[name or None for name in arrays["round"][rows].tolist()],
        deceiver=deceiver,
        deceivers_won=roles.deceivers_won if roles else None,
        recording=entry.name,
        label=label,
        cached=cached,
    )


def _named(games: dict[Game, set[str]], label: Label) -> Game | None:
    name = key(label.game)
    found = [game for game, names in games.items() if name in names]
    found = [game for game in found if key(game.name) == name] or found
    if len(found) > 1:
        raise UserError(
            f'{label.place}: "{label.game}" could be "{found[0].name}" or "{found[1].name}"; '
            "write one of these"
        )
    return found[0] if found else None


def _apply(game: Game, labels: list[Label]) -> None:
    """Label a game from its rows, which win over a `roles` mark."""
    seats = game.roster.participants
    by_key = {name: game.roster.ids.index(id_) for name, id_ in ids_by_key(seats).items()}
    for label in labels:
        seat = 0 if len(seats) == 1 else by_key.get(key(label.participant))
        if seat is None:
            raise UserError(
                f'{label.place}: game "{game.name}" has no participant "{label.participant}"; '
                f"use one of {', '.join(game.roster.ids)}"
            )
        first = game.labels.setdefault(seats[seat].id, label)
        if (first.deceiver, first.person) != (label.deceiver, label.person):
            raise UserError(f'{label.place}: "{seats[seat].id}" has another row that differs')
        if label.deceiver is not None and seats[seat].player:
            game.deceiver[seat] = label.deceiver
    outcomes = {label.deceivers_won for label in labels} - {None}
    if len(outcomes) > 1:
        raise UserError(f'{labels[0].place}: the rows of game "{game.name}" differ in outcome')
    game.deceivers_won = outcomes.pop() if outcomes else game.deceivers_won
