"""Small recordings with known content, for tests of what happens after a meeting."""

import gzip

import pytest

from analyzer.engine.core import Close
from analyzer.replay import recording
from bridge.messages import Mark, Seat
from tests.support import cli
from tests.support.games import events_of, random_game, roster_of
from tests.support.tables import made_once

COMPOSED_S = 30
AWKWARD = [
    Seat(id="<b>x</b>"),
    Seat(id="=1+1"),
    Seat(id="zoe", name="Zoë 李"),
    Seat(id="P4", name='"Q", <script>alert(1)</script>'),
    Seat(id="mod", name="@host", player=False),
]
TWO_GAMES = [
    Mark(kind="start", second=5, label="=first"),
    Mark(kind="round", second=5),
    Mark(kind="pause", second=20),
    Mark(kind="resume", second=25),
    Mark(kind="round", second=30),
    Mark(kind="out", second=30, participant="P4"),
    Mark(kind="end", second=50),
    Mark(kind="roles", second=50, deceivers=["=1+1"]),
    Mark(kind="start", second=60),
]


def write_recording(path, roster, batches, marks=()):
    items = [roster, *marks]
    for second, batch in enumerate(batches):
        items += [*batch, Close(second)]
    text = recording.header() + b"".join(map(recording.record, items))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text) if path.suffix == ".gz" else text)
    return path


def random_recording(path, seats, seconds=90, marks=(), *, seed=0, without=(), **settings):
    """Write a random game. `without` names the fields to blank: looks_at or speaking."""
    roster = roster_of(seats, **settings)
    looks, speaking = random_game(seed, len(seats), seconds)
    batches = events_of(roster.ids, looks, speaking[[s // 3 for s in range(seconds)]] * 0.9)
    for event in (event for batch in batches for event in batch):
        for field in without:
            setattr(event, field, None)
    return write_recording(path, roster, batches, marks)


@pytest.fixture(scope="session")
def composed_recording(composed_table, tmp_path_factory):
    """The composed table's start as raw faces and voices, to read and never to write."""

    def export(folder):
        options = ["--format", "recording", "--seconds", COMPOSED_S, "--out", folder]
        cli("export", composed_table / "meeting.toml", *options)

    return made_once(tmp_path_factory, "composed-recording", export) / "recording.jsonl"
