"""What a withdrawal may copy. A field that nobody has declared safe is left out.

Each kind of evidence declares its own fields. Those of no kind are declared here.
"""

from functools import cache
from typing import Any

from msgspec import Struct

from analyzer.evidence.kinds import KINDS

# These say nothing about the person who withdraws, once that person's own records are gone.
SAFE = {
    "Roster": "v layout start_time live hosted open since order_stated fov_deg screens simulated "
    "window_s speaker_cue sampling channels lacks",
    "Seat": "id name player position camera microphone consent",
    "Mark": "v kind second deceivers_won role",
    "Close": "second",
    "Event": "v participant second frames speech_unknown late_until",
    "Frame": "v second scored base_rate model simulated",
    "Networks": "window_s",
    "Score": "present suspicion interval reasons unscored",
}
# These may, so they are rewritten or left out.
UNSAFE = {
    "Roster": "meeting session participants deceivers game",
    "Seat": "calibration",
    "Mark": "participant label deceivers game id undoes replaces confirmed session late_until",
    "Event": "session face",
    "Voice": "probability level_db voices",
    "Frame": "meeting participants game round",
    "Networks": "look_at speak_to listen_to measured_s game_look_at_s",
}


def safe_copy[S: Struct](item: S, **rewritten: Any) -> S:
    """Return the item with only its safe fields and the rewritten ones."""
    return type(item)(**{name: getattr(item, name) for name in _safe(type(item))} | rewritten)


def undeclared(message: type[Struct]) -> list[str]:
    """Return the fields about which nobody has decided."""
    declared = _dotted(SAFE).union(_dotted(UNSAFE), *(kind.fields for kind in KINDS))
    return [f for f in message.__struct_fields__ if f"{message.__name__}.{f}" not in declared]


@cache
def _safe(message: type[Struct]) -> list[str]:
    safe = _dotted(SAFE).union(*(kind.keeps for kind in KINDS))
    return [name for name in message.__struct_fields__ if f"{message.__name__}.{name}" in safe]


def _dotted(fields: dict[str, str]) -> set[str]:
    return {f"{message}.{name}" for message, names in fields.items() for name in names.split()}
