"""JSON Schemas for the topics. `python -m bridge.schemas docs/schemas` writes them."""

import json
import sys
from pathlib import Path
from typing import Any

import msgspec

from bridge import messages
from bridge.messages.control import ServiceClaim
from bridge.messages.history import History, Recall
from bridge.topics import Kind, topic

PAYLOADS: dict[Kind, type[msgspec.Struct]] = {
    "roster": messages.Roster,
    "events": messages.Event,
    "status": messages.Status,
    "hello": messages.Hello,
    "control": messages.Control,
    "marks": messages.Mark,
    "receipts": messages.Receipt,
    "game": messages.GameLog,
    "pulse": messages.Pulse,
    "state": messages.State,
    "dashboard": messages.Frame,
    "recall": Recall,
    "history": History,
    "claim": ServiceClaim,
    "scores": messages.PersonalScore,
}


def schema(kind: Kind) -> dict[str, Any]:
    generated = msgspec.json.schema(PAYLOADS[kind])
    for part in generated["$defs"].values():
        # The tag tells a recording's lines apart. On a topic it may be left out.
        part["required"] = [name for name in part["required"] if name != "type"]
    if roster := generated["$defs"].get("Roster"):
        is_open = {"properties": {"open": {"const": True}}, "required": ["open"]}
        roster["anyOf"] = [is_open, {"properties": {"participants": {"minItems": 1}}}]
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": topic("{id}", kind, "{participant}"),
        **generated,
    }


def write_schemas(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for kind in PAYLOADS:
        text = json.dumps(schema(kind), indent=2) + "\n"
        (folder / f"{kind}.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    write_schemas(Path(sys.argv[1]))
