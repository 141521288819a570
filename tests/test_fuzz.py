"""Whatever is done to a file, a parser gives a result or a clear error."""

import contextlib
import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analyzer.replay import offline
from analyzer.replay.sources import open_source
from analyzer.scoring.load import load_model
from bridge.errors import UserError
from tests.replay.test_snap import CLEAN
from tests.replay.test_turns import ZOOM, rttm

MEETING = """\
id = "m"
looks = "game.csv"
marks = "marks.csv"
turns = "turns.rttm"
window_s = 60
[[participants]]
id = "P1"
name = "Zoë 李"
position = [0, 1]
[[participants]]
id = "P2"
"""
FILES = {
    "meeting.toml": MEETING.encode(),
    "game.csv": CLEAN.encode(),
    "marks.csv": b"time,mark,participant,label\n0,start,,a\n0:01,out,P1\n2,roles,P1;P2\n",
    "turns.rttm": rttm(("P1", 0.5, 1), ("P2", 1, 1)).encode(),
    "turns.vtt": ZOOM.encode(),
    "evening.jsonl": (Path(__file__).parent / "replay" / "format-1.jsonl").read_bytes(),
}
PIECES = [
    *"\0\n\r\"',;:[]{}=-~",
    "nan",
    "inf",
    "1e308",
    "-1",
    "9" * 30,
    "\\u0000",
    "²",
    "P1",
    "[" * 3000,
]
EDITS = st.lists(
    st.tuples(
        st.integers(0, 2000),
        st.integers(0, 6),
        st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=3),
    ),
    min_size=1,
    max_size=3,
)


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", "80")))
@given(edits=EDITS)
def test_a_mangled_file_never_crashes_a_parser(tmp_path_factory, name, edits):
    folder = tmp_path_factory.getbasetemp() / "fuzz"
    folder.mkdir(exist_ok=True)
    content = FILES[name]
    for at, cut, piece in edits:
        at %= len(content)
        content = content[:at] + piece + content[at + cut :]
    for file, text in (FILES | {name: content}).items():
        (folder / file).write_bytes(text)
    path = folder / (name if name == "evening.jsonl" else "meeting.toml")
    with contextlib.suppress(UserError):
        source = open_source([path], turns=folder / name if name == "turns.vtt" else None)
        for _, frame in offline.frames(source, load_model(), limit_s=3):
            assert list(frame.participants) == source.roster.ids
