import datetime
import unicodedata

import openpyxl
import pytest

from analyzer.setup.marks import read_marks
from analyzer.setup.meeting import Participant
from bridge.errors import UserError
from bridge.messages import Mark
from tests.support import cli
from tests.support.games import read_frames, roles_by_game

PEOPLE = [Participant(id="P1", name="Zoë"), *(Participant(id=f"P{n}") for n in range(2, 6))]
HEADER = "time,mark,participant,team,approve,fails,role,game\n"


def marks(tmp_path, text, **known):
    (tmp_path / "marks.csv").write_text(text, encoding="utf-8")
    return read_marks(tmp_path / "marks.csv", PEOPLE, **known)


def test_marks_as_typed(tmp_path):
    text = "Friday\nMark;Time;Participant;Label\nGame start;9,5;;first\nOUT;1:30;zoë\n"
    text += "end;1:00:00,9\nroles;1:00:10;P2, Zoë\n"
    assert marks(tmp_path, text) == [
        Mark(kind="start", second=10, label="first"),
        Mark(kind="out", second=90, participant="P1"),
        Mark(kind="end", second=3600),
        Mark(kind="roles", second=3610, deceivers=["P2", "P1"], game="first"),
    ]


def test_play_as_typed(tmp_path):
    zoe = unicodedata.normalize("NFD", "Zoë")
    rows = f'10.5,start\n10.7,team,{zoe},"P1,\u00a0p4,"\n20,vote,,,\n30,team,,P2 and P3\n'
    rows += "40,vote,,,P1 P2; P4\n50,mission,,,,1.0\n60,out,\u200bP2,,,,Spy\n"
    assert marks(tmp_path, HEADER + rows)[1:] == [
        Mark(kind="team", second=11, participant="P1", team=["P1", "P4"]),
        Mark(kind="vote", second=20),
        Mark(kind="team", second=30, team=["P2", "P3"]),
        Mark(kind="vote", second=40, approve=["P1", "P2", "P4"]),
        Mark(kind="mission", second=50, fails=1),
        Mark(kind="out", second=60, participant="P2", role="deceiver"),
    ]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("5,pasue", 'line 2: no mark "pasue"; did you mean "pause"'),
        ("5,out,P7", 'no participant "P7"'),
        ("5,out,P1,,,,merlin", 'no role "merlin"'),
        ("soon,end", '"soon" is not a plain number'),
        (",end", "is not a time"),
        ("1e12,end", "limit is 30 days"),
        ("5,team,P1,P1, P4", 'line 2: .* nothing in the column "approve"'),
        ("5,team,P1,P1\n6,vote,P2", 'line 3: .* nothing in the column "participant"'),
        ("5,team,P1,P1\n6,mission", "line 3: write the number of fail cards"),
        ("6,mission,,,,2\n5,team,P1,P1", "line 2: a team of 1 cannot play 2 fails"),
        ("5,team,P1,P1\n6,start\n7,mission,,,,0", "line 4: a mission needs a team"),
        ("5,end\n6,team,P1,P1", "line 3: this team comes after the game's end"),
        ("5,roles,P1 P2\n6,roles,P1 P3", 'line 3: game "1" already has other roles, from line 2'),
        ("5,roles,P1 P2\n6,roles,P3 P4", "line 3: .* already has other roles"),
        ("1,roles,P1 P2\n2,start\n9,roles,P3 P4", "line 4: .* already has other roles"),
        ("5,roles,P1,,,,,7", 'line 2: no game "7"'),
    ],
)
def test_a_bad_mark_names_the_line_and_the_cause(tmp_path, rows, cause):
    with pytest.raises(UserError, match=cause):
        marks(tmp_path, HEADER + rows)


def test_a_vote_is_not_read_as_nobodys_when_its_column_is_missing(tmp_path):
    with pytest.raises(UserError, match='needs a column "approve"'):
        marks(tmp_path, "time,mark,team,approved\n1,team,P1\n2,vote,,P1")


@pytest.mark.parametrize(
    ("rows", "roles"),
    [
        ("1,start|8,roles,P1|9,roles,P3", ["P1 P3"]),
        ("1,start|8,roles,P1 P3|9,roles,P3 P1", ["P1 P3"]),
        ("9,roles,P1,,,,deceiver|9,roles,P2,,,,loyal|9,roles,P3,,,,deceiver", ["P1 P3"]),
        ("0,roles,P1 P3|5,start|9,end", ["P1 P3"]),
        ("0,roles,P1 P3|1,start|2,end|3,roles,P2 P4|4,start", ["P1 P3", "P2 P4"]),
        ("1,start|2,end|4,roles,P1 P3|4,start|5,roles,P2 P4", ["P1 P3", "P2 P4"]),
        ("1,end|2,roles,P1 P3|4,start|5,roles,P2 P4", ["P1 P3", "P2 P4"]),
        ("0,roles,P2 P4,,,,,2|1,start|4,start|5,roles,P1 P3,,,,,1", ["P1 P3", "P2 P4"]),
    ],
)
def test_roles_go_to_the_game_that_is_meant(tmp_path, rows, roles):
    found = roles_by_game(marks(tmp_path, HEADER + rows.replace("|", "\n"), deceivers=2))
    assert {game: " ".join(mark.deceivers) for game, mark in found.items()} == {
        str(number): named for number, named in enumerate(roles, start=1)
    }


def seconds(tmp_path, times, length_s):
    rows = "".join(f"{time},round\n" for time in times.split("|"))
    return [mark.second for mark in marks(tmp_path, HEADER + rows, length_s=length_s)]


@pytest.mark.parametrize(
    ("times", "length_s", "meant"),
    [
        ("02:10:00|21:40:00|25:30:00", 1600, [130, 1300, 1530]),
        ("02:10:00|21:40:00", None, [130, 1300]),
        ("12:10:00 AM|1:30:00 PM", 900, [10, 810]),
        ("2:10|25:30:00", None, [130, 1530]),
        ("02:10:00|45:30:00|01:02:30", 4000, [130, 2730, 3750]),
        ("0:02:10|0:05:00", None, [130, 300]),
        ("0:05:00|0:30:00", 1900, [300, 1800]),
        ("59:00|1:00:00", None, [3540, 3600]),
        ("1:00:00|1:02:30", None, [3600, 3750]),
        ("10|61", 60, [10, 59]),
    ],
)
def test_times_that_a_spreadsheet_may_have_changed(tmp_path, times, length_s, meant):
    assert seconds(tmp_path, times, length_s) == meant


@pytest.mark.parametrize(
    ("times", "length_s", "cause"),
    [
        ("00:10:00", 1900, "line 2: .* could be 600 seconds, or 10"),
        ("00:10:00|02:10:00", None, "line 2: .* could be 600 seconds, or 10"),
        ("7:30:00 PM|8:15:00 PM", 3000, "line 2: .* time of day"),
        ("0.090277778", None, "line 2: .* fraction of a day"),
        ("0:10|2:10", 60, "line 3: .* at 130 s, but the recording ends at 60 s"),
    ],
)
def test_a_time_that_is_not_plain_is_refused(tmp_path, times, length_s, cause):
    with pytest.raises(UserError, match=cause):
        seconds(tmp_path, times, length_s)


def test_a_workbook_in_which_excel_made_times_of_day(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["time", "mark"])
    late = datetime.timedelta(hours=25, minutes=30), datetime.datetime(1900, 1, 1, 2, 30)
    for time in (datetime.time(2, 10), *late):
        book.active.append([time, "round"])
    book.save(path := tmp_path / "marks.xlsx")
    assert [mark.second for mark in read_marks(path, PEOPLE)] == [130, 1530, 1590]


def test_analyze_scores_only_the_marked_game(data, tmp_path):
    (tmp_path / "marks.csv").write_text("time,mark\n10,start\n20,end\n")
    game = data / "resistance/network/network7.csv.gz"
    cli("analyze", game, "--marks", "marks.csv", "--seconds", 30, "--scores", "s", cwd=tmp_path)
    assert [f["second"] for f in read_frames(tmp_path / "s") if f["scored"]] == [*range(10, 20)]
