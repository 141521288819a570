"""Finds one meeting's roles in a sheet that labels many."""

import logging

from analyzer.learning.labels import Label
from analyzer.meeting_file import ids_by_key
from analyzer.replay.sources import stem
from analyzer.report.history import History
from analyzer.sheets import key
from bridge.errors import UserError

log = logging.getLogger(__name__)


def roles_from_labels(history: History, labels: list[Label]) -> dict[str, dict[str, bool]]:
    """Return `History.roles` for the games that the labels name, as a data set's labels do."""
    source, games = history.source, [span.game for span in history.games]
    file = source.files[0].absolute()
    aliases = (source.meeting.id, stem(file).removesuffix("_weighted"), file.parent.name)
    marked = {mark.label for mark in source.marks if mark.kind == "start"}
    ids = ids_by_key(source.meeting.participants)
    players = {seat.id for seat in source.roster.participants if seat.player}
    roles: dict[str, dict[str, bool]] = {}
    for game in games if labels else ():
        names = [f"{alias}/{game}" for alias in aliases]
        names += [*(aliases if len(games) == 1 else ()), *([game] if game in marked else ())]
        matches = ([label for label in labels if key(label.game) == key(name)] for name in names)
        if not (rows := next(filter(None, matches), [])):
            log.warning(f'the labels have no game "{names[0 if games[1:] else len(aliases)]}"')
        for label in rows:
            if (id_ := ids.get(key(label.participant))) is None:
                raise UserError(
                    f'{label.place}: no participant "{label.participant}"; '
                    f"use one of {', '.join(source.roster.ids)}"
                )
            if label.deceiver is not None and id_ in players:
                roles.setdefault(game, {})[id_] = label.deceiver
    return roles
