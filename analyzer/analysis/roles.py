"""Matches the rows of a labels sheet to games."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from analyzer.engine.timeline import Span, Timeline, roles_from
from analyzer.setup.labels import Label
from analyzer.setup.meeting_file import ids_by_key
from analyzer.setup.sheets import key
from analyzer.sources.opening import Source, stem
from bridge.errors import UserError

log = logging.getLogger(__name__)


@dataclass(eq=False)
class NamedGame:
    timeline: Timeline
    span: Span
    name: str
    keys: set[str]  # by which a sheet may name it
    labels: dict[str, Label] = field(default_factory=dict)  # by participant id

    def label(self, rows: list[Label]) -> None:
        """Take the game's rows, whose roles replace those of a `roles` mark."""
        roster, span = self.timeline.roster, self.span
        ids = ids_by_key(roster.participants)
        players = {seat.id for seat in roster.participants if seat.player}
        for row in rows:
            id_ = roster.ids[0] if len(roster.ids) == 1 else ids.get(key(row.participant))
            if id_ is None:
                raise UserError(
                    f'{row.place}: game "{self.name}" has no participant "{row.participant}"; '
                    f"use one of {', '.join(roster.ids)}"
                )
            first = self.labels.setdefault(id_, row)
            if (first.deceiver, first.person) != (row.deceiver, row.person):
                raise UserError(f'{row.place}: "{id_}" has another row that differs')
        listed = {id_: row.deceiver for id_, row in self.labels.items() if id_ in players}
        if any(role is not None for role in listed.values()):
            # A sheet that lists only deceivers means that the others were loyal.
            rest = {} if False in listed.values() else roles_from(self.timeline, span, ())
            span.roles = {id_: role for id_, role in (rest | listed).items() if role is not None}
        outcomes = {row.deceivers_won for row in rows} - {None}
        if len(outcomes) > 1:
            raise UserError(f'{rows[0].place}: the rows of game "{self.name}" differ in outcome')
        span.deceivers_won = outcomes.pop() if outcomes else span.deceivers_won


def named_games(timeline: Timeline, name: str, aliases: Collection[str]) -> list[NamedGame]:
    """Return a recording's games. A sheet names one as "recording/game", or by either if plain."""
    games, alone = [], len(timeline.games) == 1
    for span in timeline.games:
        keys = {f"{key(alias)}/{key(span.game)}" for alias in aliases}
        if any(mark.kind == "start" and mark.label for mark in span.marks):
            keys.add(key(span.game))
        if alone:
            keys.update(map(key, aliases))
        games.append(NamedGame(timeline, span, name if alone else f"{name}/{span.game}", keys))
    return games


def rows_by_game(
    games: Iterable[NamedGame], labels: Iterable[Label]
) -> defaultdict[NamedGame | None, list[Label]]:
    """Return each game's rows, and under None those that name none of the games."""
    by_key = defaultdict(list)
    for game in games:
        for name in game.keys:
            by_key[name].append(game)
    rows: defaultdict[NamedGame | None, list[Label]] = defaultdict(list)
    for label in labels:
        found = by_key[key(label.game)]
        found = [game for game in found if key(game.name) == key(label.game)] or found
        if len(found) > 1:
            raise UserError(
                f'{label.place}: "{label.game}" could be "{found[0].name}" or "{found[1].name}"; '
                "write one of these"
            )
        rows[found[0] if found else None].append(label)
    return rows


def label_games(timeline: Timeline, source: Source, labels: Sequence[Label]) -> None:
    """Give one source's games their roles. The labels may be those of a whole data set."""
    file = source.files[0].absolute()
    name = stem(file).removesuffix("_weighted")
    games = named_games(timeline, source.meeting.id, (source.meeting.id, name, file.parent.name))
    rows = rows_by_game(games, labels)
    for game in games:
        if labels and not rows[game]:
            log.warning(f'the labels have no game "{game.name}"')
        game.label(rows[game])
