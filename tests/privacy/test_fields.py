import csv

import msgspec
import pytest

from analyzer.engine.core import Close
from analyzer.privacy.fields import MESSAGES, listing
from analyzer.privacy.safe import safe_copy, undeclared
from bridge.messages import Event, Face, Frame, Mark, Message, Networks, Roster, Score, Seat, Voice
from tests.support import ROOT


def test_the_list_of_fields_is_current():
    stored = (ROOT / "docs" / "schemas" / "fields.csv").read_text(encoding="utf-8")
    assert stored == listing(), "run: python -m analyzer.privacy.fields docs/schemas/fields.csv"


def test_it_lists_every_message_and_describes_every_field():
    sent = {m for m in Message.__subclasses__() if m.__module__.startswith("bridge.messages")}
    assert sent <= set(MESSAGES)
    rows = list(csv.DictReader(listing().splitlines()))
    assert {"face.appearance", "voice.mfcc", "participants.name"} <= {row["field"] for row in rows}
    assert [row for row in rows if not row["holds"]] == []


@pytest.mark.parametrize(
    "stored", [Roster, Seat, Mark, Close, Event, Face, Voice, Frame, Score, Networks]
)
def test_a_withdrawal_has_a_rule_for_every_stored_field(stored):
    assert undeclared(stored) == [], "declare it in its kind of evidence, or in privacy/safe.py"


def test_a_new_field_is_noticed_and_is_not_copied():
    newer = msgspec.defstruct("Close", [("second", int), ("overheard", str, "")])
    assert undeclared(newer) == ["overheard"]
    assert safe_copy(newer(3, "Zoë")) == newer(3)
