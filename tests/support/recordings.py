"""Small recordings with known content, for tests of what happens after a meeting."""

import gzip

import pytest

from analyzer.engine.core import Close
from analyzer.sources.formats import recording
from bridge.messages import Mark, Seat
from bridge.messages.roster import Consent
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
    path.parent.mkdir(parents=True, exist_ok=True)
    with (gzip.open if path.suffix == ".gz" else open)(path, "wb") as file:
        recording.write_recording(file, items)
    return path


def random_recording(path, seats, seconds=90, marks=(), *, seed=0, without=(), **settings):
    """Write a random game. `without` names the fields to blank: looks_at or speaking."""
    roster = roster_of(seats, **settings)
    looks, speaking = random_game(seed, len(seats), seconds)
    looks = looks.round(6)  # as many decimals as a look-at table holds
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


PLAYERS = ["Christopher Lee", "Christopher Long", "Participant 01", "Participant 02", "Zoë 李"]
PLAY = """time,mark,participant,team,approve,fails
0:02,start
0:05,team,P1,"P1, P4"
0:08,vote,,,"P1, P2, P4"
0:12,mission,,,,1
0:15,team,P2,"P1, P2, P3"
0:18,vote,,,
0:21,team,P3,"P2, P3, P5"
0:24,vote,,,"P2, P3, P5"
0:28,mission,,,,0
0:31,team,P4,"P3, P4"
0:36,mission,,,,1
0:39,roles,"P1, P4"
0:39,end
"""


def marks_only(folder):
    """Write a game of five that has a marks sheet and nothing else. Return its meeting file."""
    people = ", ".join(f'{{id = "P{n}", name = "{name}"}}' for n, name in enumerate(PLAYERS, 1))
    (folder / "marks.csv").write_text(PLAY)
    path = folder / "night.toml"
    path.write_text(f'game = "resistance"\nmarks = "marks.csv"\nparticipants = [{people}]', "utf-8")
    return path


def eventful_recording(path):
    """Write a meeting that people join, with play, an undo, a correction and a change of seats."""
    zoe = Seat(id="zed7", name="Zoë 李", consent=Consent(time=1, terms="I agree"))
    seats = [Seat(id="Ann"), zoe, Seat(id="Bob"), Seat(id="C"), Seat(id="D")]
    settings = {"open": True, "game": "resistance"}
    marks = [
        Mark(kind="start", second=1, label="Zoë 李 deals"),
        Mark(kind="out", second=2, participant="zed7", id="zed7-1"),
        Mark(kind="undo", second=3, undoes="zed7-1"),
        Mark(kind="team", second=4, participant="zed7", team=["zed7", "C"], id="t"),
        Mark(kind="team", second=5, participant="zed7", team=["zed7", "Ann"], replaces="t"),
        Mark(kind="vote", second=6, approve=["zed7", "Ann", "Bob"]),
        Mark(kind="mission", second=7, fails=2),
        Mark(kind="roles", second=9, deceivers=["zed7", "Ann"], game="Zoë 李 deals"),
    ]
    roster = roster_of(seats, **settings)
    items = [roster_of([], **settings), roster_of([zoe], **settings), roster]
    for second, batch in enumerate(events_of(roster.ids, *random_game(0, 5, 10))):
        items += [roster_of(seats[::-1], **settings)] if second == 5 else []
        items += [*(mark for mark in marks if mark.second == second), *batch, Close(second)]
    with path.open("wb") as file:
        recording.write_recording(file, items)
    return path
