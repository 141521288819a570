"""Whatever is done to a file, a parser gives a result or a clear error."""

import contextlib
import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analyzer.analysis import offline
from analyzer.analysis.agreement.coding import read_coding
from analyzer.evidence.load import DEFAULT, load_model
from analyzer.setup.labels import read_labels
from analyzer.sources.opening import open_source
from bridge.errors import UserError
from tests.sources.formats.test_snap import CLEAN
from tests.sources.formats.test_turns import ZOOM, rttm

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
    "labels.csv": b"game,participant,role,person,outcome\ng1,P1,spy,a,spies\ng1,P2,villager,b,\n",
    "node_role.csv": b"ID,node,role\n1,P1,2\n1,P2,1\n",
    "coding.csv": b"participant,start,end,looks_at\nP1,0,1.5,P2\nP2,0:01,3,screen\n",
    "P1.csv": b"frame, timestamp, success, pose_Tx, pose_Ty, pose_Tz, pose_Rx, pose_Ry, AU12_r\n"
    + b"".join(b"%d, 0.%d, 1, 5.0, 9.0, 600.0, 0.1, 0.2, 1.5\n" % (n, n) for n in range(4)),
    "model.json": DEFAULT.read_bytes(),
    "evening.jsonl": (
        Path(__file__).parent / "sources" / "formats" / "format-1.jsonl"
    ).read_bytes(),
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
    path = folder / (name if name in ("evening.jsonl", "P1.csv") else "meeting.toml")
    with contextlib.suppress(UserError):
        source = open_source([path], turns=folder / name if name == "turns.vtt" else None)
        if name == "coding.csv":
            read_coding(folder / name, source.roster)
        if name in ("labels.csv", "node_role.csv"):
            assert all(label.game for label in read_labels(folder / name))
        for _, frame in offline.frames(source, load_model(folder / "model.json"), limit_s=3):
            assert list(frame.participants) == source.roster.ids
