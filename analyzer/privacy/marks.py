"""Marks with other ids in them, or with fewer."""

from collections.abc import Iterable, Mapping
from typing import Any

from msgspec.structs import replace

from analyzer.engine.game_state import standing
from analyzer.privacy.safe import safe_copy
from bridge.messages import SCREEN, Mark


def plain_marks(marks: Iterable[Mark]) -> list[Mark]:
    """Return the marks that count, numbered. Undone marks and senders' ids may name people."""
    return [replace(m, id=m.id and str(n)) for n, m in enumerate(standing(marks), start=1)]


def with_people(mark: Mark, ids: Mapping[str, str], **rest: Any) -> Mark:
    """Return a plain mark under new ids, without anyone who has none. `rest` sets other fields."""

    def renamed(people: list[str]) -> list[str]:
        return [ids[id_] for id_ in people if id_ in ids]

    # A guided look at nobody becomes one at the screen, so that its seconds stay unscored.
    nobody = None if mark.kind == "team" else SCREEN
    return safe_copy(
        mark,
        id=mark.id,
        participant=mark.participant and ids.get(mark.participant, nobody),
        deceivers=renamed(mark.deceivers),
        team=renamed(mark.team),
        approve=renamed(mark.approve),
        **{"fails": mark.fails} | rest,
    )
