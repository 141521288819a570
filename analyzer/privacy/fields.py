"""Lists every field that is sent or stored, from the types.

To bring the list up to date: python -m analyzer.privacy.fields docs/schemas/fields.csv
"""

import csv
import io
import sys
from collections.abc import Iterator
from pathlib import Path

import msgspec.inspect as types

from analyzer.common.outputs import write_whole
from analyzer.engine.core import Close
from analyzer.sources.formats.recording import Header
from bridge.messages import (
    Control,
    Event,
    Frame,
    Hello,
    Mark,
    PersonalScore,
    Roster,
    State,
    Status,
)
from bridge.messages.control import Pulse, ServiceClaim
from bridge.messages.game import GameLog, Receipt
from bridge.messages.history import History, Recall

MESSAGES: dict[type, str] = {
    Roster: "Sent to all, and stored in recordings.",
    Event: "Sent each second by each worker, and stored in recordings.",
    Mark: "Sent by the host, and stored in recordings.",
    Status: "Sent by each worker. Not stored in recordings.",
    Hello: "Sent by each worker to join and to ask the time. Not stored.",
    Control: "Sent to each worker. Not stored.",
    State: "Sent to all. Not stored in recordings.",
    Frame: "Sent each second to subscribers, and stored only with --scores.",
    PersonalScore: "Sent each second to subscribers. Not stored.",
    Pulse: "Sent to all as a heartbeat. Not stored.",
    ServiceClaim: "Sent between services. Not stored.",
    GameLog: "Sent to all. Not stored.",
    Receipt: "Sent in answer to each mark. Not stored.",
    Recall: "Sent by a subscriber that came late. Not stored.",
    History: "Sent in answer to a recall. Not stored.",
    Header: "The first line of a recording.",
    Close: "A line of a recording.",
}


def listing() -> str:
    """Return a CSV table with a row for each field of each message."""
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow(["message", "use", "field", "holds"])
    for kind, use in MESSAGES.items():
        table.writerows((kind.__name__, use, *field) for field in fields(types.type_info(kind)))
    return text.getvalue()


def fields(kind: types.Type, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yield the dotted name and the description of each field in a type, however deep."""
    match kind:
        case types.StructType():
            for field in kind.fields:
                described = isinstance(field.type, types.Metadata) and field.type.extra_json_schema
                yield prefix + field.name, (described or {}).get("description", "")
                if field.name != "roster":  # it has a table of its own
                    yield from fields(field.type, f"{prefix}{field.name}.")
        case types.Metadata():
            yield from fields(kind.type, prefix)
        case types.ListType():
            yield from fields(kind.item_type, prefix)
        case types.DictType():
            yield from fields(kind.value_type, prefix)
        case types.UnionType():
            for member in kind.types:
                yield from fields(member, prefix)


if __name__ == "__main__":
    write_whole(Path(sys.argv[1]), listing())
