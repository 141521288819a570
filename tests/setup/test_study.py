import logging
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from analyzer.analysis.dataset.folder import open_dataset
from analyzer.setup.init.study import set_up_study
from analyzer.setup.meeting_file import load_meeting
from bridge.errors import UserError
from tests.support import media

VTT = "WEBVTT\n\n1\n00:00:00.000 --> 00:00:01.000\nZoë 李: hello\n"


def set_up(tmp_path, files, sheet, **options):
    for name in files:
        (path := tmp_path / "raw" / name).parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    (tmp_path / "roles.csv").write_text(sheet, encoding="utf-8")
    return set_up_study(tmp_path / "raw", tmp_path / "roles.csv", tmp_path / "games", **options)


def videos(tmp_path, name):
    people = load_meeting(tmp_path / "games" / name).participants
    return [
        p.video and Path(p.video).resolve().relative_to(tmp_path / "raw").as_posix() for p in people
    ]


@pytest.mark.parametrize(
    ("game", "files", "others"),
    [
        ("g1", ["g1/P1.mp4", "g1/P2.MOV"], ["g10/P1.mp4", "g1/P10.mp4", "g1/P1 again.mp4"]),
        ("1", ["Game_01-p1.mp4", "Game_01-p2.mp4"], ["Game_02-p1.mp4", "Game_11-p1.mp4"]),
        ("Pilot", ["2026/pilot run/cams/a P1.mkv", "2026/pilot run/cams/a P2.mkv"], ["P1.mkv"]),
        ("g1", ["g1/Zoe\u0308 李.mp4", "g1/P2.mp4"], []),
    ],
)
def test_files_are_found_as_people_name_them(tmp_path, game, files, others):
    sheet = f"game,participant,name\n{game},P1,Zoë 李\n{game},P2,\n"
    assert set_up(tmp_path, files + others, sheet) == (1, 0)
    assert videos(tmp_path, f"{game}.toml") == files


def chapters(tmp_path, name):
    people = load_meeting(tmp_path / "games" / name).participants
    return [[Path(file).name for file in (p.video, *p.chapters)] for p in people]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["P1/00000.MTS", "P1/00001.MTS"], ["P2/AVCHD/STREAM/00007.MTS"]),
        (["P1/GH010002.MP4", "P1/GH020002.MP4"], ["P2/GOPR0001.MP4", "P2/GP010001.MP4"]),
        (["P1_GX010002.MP4", "P1_GX020002.MP4"], ["P2 00000.mts", "P2 00001.mts"]),
    ],
)
def test_a_cameras_chapters_are_one_video(tmp_path, first, second):
    files = [f"g/{file}" for file in first + second]
    assert set_up(tmp_path, files, "game,participant\ng,P1\ng,P2") == (1, 0)
    assert chapters(tmp_path, "g.toml") == [[Path(f).name for f in own] for own in (first, second)]


def test_a_file_that_the_sheet_lists_is_no_chapter_of_another(tmp_path):
    files = [f"card/0000{number}.MTS" for number in (0, 1, 2, 3, 5)]
    set_up(tmp_path, files, f"game,participant,video\na,P1,{files[0]}\nb,P1,{files[2]}")
    assert chapters(tmp_path, "a.toml") == [["00000.MTS", "00001.MTS"]]
    assert chapters(tmp_path, "b.toml") == [["00002.MTS", "00003.MTS"]]


def test_a_sheet_of_marks_is_enough_for_a_game_with_play(tmp_path):
    set_up(tmp_path, ["g/marks.csv"], "game,participant\ng,P1\ng,P2\ng,P3", game="avalon")
    meeting = load_meeting(tmp_path / "games" / "g.toml")
    assert (meeting.game, Path(meeting.marks).name, meeting.observed) == (
        "avalon",
        "marks.csv",
        False,
    )


def test_force_removes_a_dropped_game_but_nothing_of_the_users(tmp_path, caplog):
    set_up(tmp_path, ["a/P1.mp4", "b/P1.mp4", "c/P1.mp4"], "game,participant\na,P1\nb,P1\nc,P1")
    with (tmp_path / "games" / "c.toml").open("a") as file:
        file.write("mirrored = true\n")
    set_up(tmp_path, [], "game,participant\na,P1", force=True)
    assert [entry.name for entry in open_dataset(tmp_path / "games").entries] == ["a", "c"]
    assert "also holds c.toml" in caplog.text


def test_a_workbook_with_seats_videos_roles_and_a_moderator(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Spring study"],
        ["Game", "Participant", "Seat", "Video", "Role", "Outcome", "Age"],
        [7, "M", None, None, "Moderator", None, None],
        [7, "<b>x</b>", 3, "c.mp4", "Werewolf", "werewolf", 31],
        [7, "B", 1, "cams\\a.mp4", "seer", "werewolf", 25],
        [7, "C", 2, "b.mp4", "villager", "werewolf", None],
    ):
        book.active.append(row)
    book.save(tmp_path / "roles.xlsx")
    (tmp_path / "raw" / "cams").mkdir(parents=True)
    for name in ("cams/a.mp4", "b.mp4", "c.mp4", "game7 marks.csv"):
        (tmp_path / "raw" / name).touch()
    out = tmp_path / "games"
    set_up_study(tmp_path / "raw", tmp_path / "roles.xlsx", out, deceiving=["werewolf"])
    meeting = load_meeting(out / "7.toml")
    assert videos(tmp_path, "7.toml") == ["cams/a.mp4", "b.mp4", "c.mp4", None]
    assert (meeting.deceivers, meeting.participants[3].player) == (1, False)
    assert meeting.marks.endswith("game7 marks.csv")
    labels = open_dataset(out).labels
    assert [label.deceiver for label in labels] == [None, True, False, False]
    assert (labels[1].deceivers_won, labels[1].columns) == (True, {"Role": "Werewolf", "Age": "31"})
    with pytest.raises(UserError, match="already exists"):
        set_up_study(tmp_path / "raw", tmp_path / "roles.xlsx", out, deceiving=["werewolf"])


@pytest.mark.parametrize(
    ("files", "rows", "message"),
    [
        ([], "b,P1\nb,P2", "no folder or video is named for it"),
        (["b/P1.mp4", "b/P2.mp4"], "b,P1\nb,P2\nb,P3", 'no video is named for "P3"'),
        (["b/P1.mp4"], "b,P1\nb,P2", 'no video is named for "P2"'),
        (["b/P1 x.mp4", "b/P1 y.mp4"], "b,P1", '"P1" could be'),
        (["b/P1.mp4"], "b,P1\nb,p1", "has two rows"),
    ],
)
def test_a_game_that_cannot_be_set_up_does_not_stop_the_rest(
    tmp_path, caplog, files, rows, message
):
    assert set_up(tmp_path, ["a/P1.mp4", *files], f"game,participant\na,P1\n{rows}") == (1, 1)
    assert message in caplog.text
    assert [label.game for label in open_dataset(tmp_path / "games").labels] == ["a"]


def test_a_zoom_gallery_gets_regions_turns_and_a_contact_sheet(data, tmp_path, caplog):
    folder = tmp_path / "raw" / "g1"
    folder.mkdir(parents=True)
    tiles = np.hstack([media.photo(0), media.photo(15)])
    media.write(folder / "Recording_gallery_1280x720.mp4", 1, draw=lambda _: tiles, rate=2)
    (folder / "Recording.transcript.vtt").write_text(VTT, encoding="utf-8")
    others = ["g1/Recording_1280x720.mp4", "g1/Recording.cc.vtt"]
    caplog.set_level(logging.INFO)

    with pytest.raises(UserError, match="none of its games"):
        set_up(tmp_path, others, "game,participant,name\ng1,A,Zoë 李\ng1,B,\ng1,C,\n")
    assert "shows 2 faces for 3 people" in caplog.text
    assert (tmp_path / "games" / "contact-sheet.html").read_text().count("nobody yet") == 2

    set_up(tmp_path, [], "game,participant,name,face\ng1,A,Zoë 李,2\ng1,B,<b>x</b>,1\n", force=True)
    meeting = load_meeting(tmp_path / "games" / "g1.toml")
    right, left = (person.region[0] + person.region[2] / 2 for person in meeting.participants)
    assert left < 0.5 < right
    assert (meeting.layout, meeting.turns[-14:]) == ("call", "transcript.vtt")
    assert all(events[0].face for events in media.observed(meeting).values())
    page = (tmp_path / "games" / "contact-sheet.html").read_text(encoding="utf-8")
    assert page.count("data:image/jpeg") == 2
    assert page.index("&lt;b&gt;x") < page.index("Zoë 李")
