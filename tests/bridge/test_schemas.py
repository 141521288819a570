"""The demo's test checks a whole meeting's real messages against these schemas."""

import json
from typing import get_args

import jsonschema
import pytest

from bridge.schemas import PAYLOADS, schema, write_schemas
from bridge.topics import MeetingKind, PersonalKind
from bridge.wire import read
from tests.support import ROOT


def test_every_topic_has_a_current_schema(tmp_path):
    assert set(PAYLOADS) == {*get_args(MeetingKind), *get_args(PersonalKind)}
    write_schemas(tmp_path)
    fresh, published = (
        {file.name: json.loads(file.read_bytes()) for file in folder.glob("*.json")}
        for folder in (tmp_path, ROOT / "docs" / "schemas")
    )
    assert published == fresh, "run: python -m bridge.schemas docs/schemas"


@pytest.mark.parametrize(
    ("kind", "message", "valid"),
    [
        ("marks", {"kind": "pause"}, True),
        ("marks", {"kind": "nap"}, False),
        ("marks", {"kind": "pause", "v": 2}, False),
        ("events", {"participant": "P1", "second": 0, "looks_at": {"P2": 0.9}}, True),
        ("events", {"participant": "P1", "second": -1}, False),
        ("events", {"participant": "P1", "second": 0, "speaking": 2}, False),
        ("roster", {"meeting": "m", "participants": [{"id": "P1"}]}, True),
        ("roster", {"meeting": "m", "participants": []}, False),
        ("roster", {"meeting": "m", "participants": [], "open": True}, True),
    ],
)
def test_a_schema_judges_a_message_as_the_service_does(kind, message, valid):
    assert jsonschema.Draft202012Validator(schema(kind)).is_valid(message) == valid
    assert (read(json.dumps(message).encode(), PAYLOADS[kind]) is not None) == valid
