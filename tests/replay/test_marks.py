import pytest

from analyzer.meeting import Participant
from analyzer.replay.marks import read_marks
from bridge.errors import UserError
from bridge.messages import Mark
from tests.support import cli
from tests.support.games import read_frames

PEOPLE = [Participant(id="P1", name="Zoë"), Participant(id="P2")]


def marks(tmp_path, text):
    (tmp_path / "marks.csv").write_text(text, encoding="utf-8")
    return read_marks(tmp_path / "marks.csv", PEOPLE)


def test_marks_as_typed(tmp_path):
    text = "Friday\nMark;Time;Participant;Label\nGame start;9,5;;first\nOUT;1:30;zoë\n"
    text += "end;1:00:00,9\nroles;1:00:10;P2, Zoë\n"
    assert marks(tmp_path, text) == [
        Mark(kind="start", second=10, label="first"),
        Mark(kind="out", second=90, participant="P1"),
        Mark(kind="end", second=3600),
        Mark(kind="roles", second=3610, deceivers=["P2", "P1"]),
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("5,pasue", 'line 2: no mark "pasue"; did you mean "pause"'),
        ("5,out,P7", 'no participant "P7"'),
        ("soon,end", '"soon" is not a plain number'),
        (",end", "is not a time"),
    ],
)
def test_a_bad_mark_names_the_cause(tmp_path, row, cause):
    with pytest.raises(UserError, match=cause):
        marks(tmp_path, f"time,mark,participant\n{row}\n")


def test_analyze_scores_only_the_marked_game(data, tmp_path):
    (tmp_path / "marks.csv").write_text("time,mark\n10,start\n20,end\n")
    game = data / "resistance/network/network7.csv.gz"
    cli("analyze", game, "--marks", "marks.csv", "--seconds", 30, "--scores", "s", cwd=tmp_path)
    assert [f["second"] for f in read_frames(tmp_path / "s") if f["scored"]] == [*range(10, 20)]
