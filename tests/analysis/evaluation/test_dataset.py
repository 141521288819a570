"""From a folder to labelled games, through the cache."""

import gzip
import os
import tarfile

import numpy as np
import pytest

from analyzer import analyze
from analyzer.analysis.dataset.cache import all_cached
from analyzer.analysis.dataset.folder import open_dataset
from analyzer.analysis.dataset.games import load_games
from analyzer.analysis.evaluation.training import labelled_games
from analyzer.sources.formats.snap import LookTable
from analyzer.sources.simulation.game import simulate
from bridge.errors import UserError
from bridge.messages import Event, Mark
from tests.support.datasets import roles_mark, write_looks, write_recording
from tests.support.liars import face, roster_of, write_game

GAME = simulate(0, players=3, seconds=20)
OPENFACE = "frame,timestamp,pose_Rx\n"


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MEETING_ANALYZER_CACHE", str(tmp_path / ".cache"))


def games_of(path, jobs=1, **options):
    return load_games(open_dataset(path, **options), jobs=jobs)


def label(folder, *games):
    rows = "".join(f"{game},P1,1\n{game},P2,0\n" for game in games)
    (folder / "labels.csv").write_text("game,participant,deceiver\n" + rows)


def touch(folder, *names, text=""):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize("header", ["", "NETWORK,NUMBER_OF_PARTICIPANTS\n"])
def test_the_snap_release_as_a_folder_and_as_an_archive(tmp_path, header):
    release, other = tmp_path / "release", simulate(1, players=3, seconds=10)
    plain = write_looks(release / "network/network7.csv", GAME)
    plain.with_suffix(".csv.gz").write_bytes(gzip.compress(plain.read_bytes()))
    write_looks(release / "network/network7_weighted.csv", other)
    write_looks(release / "network/network8.csv", other)
    (release / "network_list.csv").write_text(header + "7,3\n8,3\n")
    with tarfile.open(tmp_path / "release.tar.gz", "w:gz") as archive:
        archive.add(release, "../escaped")
    for folder in (tmp_path, release):
        (folder / "node_role.csv").write_text("ID,node,role\n7,P1,1\n7,P2,2\n7,P3,1\n")
    for path in (release, tmp_path / "release.tar.gz"):
        (game,) = games_of(path)
        assert (game.name, game.deceiver.tolist()) == ("network7", [0, 1, 0])
        assert (game.looks[..., :3] == GAME.looks[..., :3]).all()
        assert len(games_of(path, weighted=True)[0].index) == 10
    assert not list(tmp_path.rglob("escaped"))


def test_every_kind_of_game_is_found(tmp_path):
    touch(tmp_path, "table/P10.mp4", "table/P2.mp4", "table/all.vtt", "solo.mp4", "media/x.mp4")
    touch(tmp_path, "clips/a.csv", "clips/b.csv", "faces/a.csv", "faces/b.csv", text=OPENFACE)
    touch(tmp_path, "g/meeting.toml", text='[[participants]]\nid="P1"\nvideo="../media/x.mp4"')
    touch(tmp_path, "live.toml", text='[[participants]]\nid="P1"\nvideo="camera:0"')
    touch(tmp_path, "scores.jsonl", text='{"v":1,"meeting":"x"}')
    touch(tmp_path, "looks.rttm", "notes.csv")
    write_looks(tmp_path / "looks.csv", GAME)
    write_recording(tmp_path / "night.jsonl", GAME)
    label(tmp_path, "clips/a")
    entries = {entry.name: entry for entry in open_dataset(tmp_path).entries}
    assert list(entries) == ["a", "b", "faces", "g", "looks", "night", "solo", "table"]
    assert [name for name, entry in entries.items() if entry.speaker] == ["a", "b", "solo"]
    assert [path.name for path in entries["table"].paths] == ["P2.mp4", "P10.mp4"]
    assert (entries["table"].turns.name, entries["looks"].turns.name) == ("all.vtt", "looks.rttm")


def test_marks_cut_a_recording_into_games_and_label_them(tmp_path):
    marks = [
        Mark(kind="start", second=2),
        Mark(kind="pause", second=4),
        Mark(kind="resume", second=6),
        Mark(kind="end", second=8),
        roles_mark(GAME, second=9, deceivers_won=True),
        Mark(kind="start", second=12, label="final"),
    ]
    write_recording(tmp_path / "night.jsonl", GAME, marks)
    (first,) = games_of(tmp_path)
    assert (first.name, first.index.tolist(), first.deceivers_won) == (
        "night/1",
        [2, 3, 6, 7],
        True,
    )
    assert (first.deceiver == GAME.deceiver).all()
    assert [second.events[0].second for second in first.seconds()] == [2, 3, 6, 7]
    label(tmp_path, "Night/Final")
    last = games_of(tmp_path)[1]
    np.testing.assert_array_equal(last.deceiver, [1, 0, np.nan])
    assert last.persons == first.persons


@pytest.mark.parametrize(
    ("rows", "roles"),
    [
        ("g,P3,1", [0, 0, 1]),
        ("g,P3,1\ng,P1,", [np.nan, 0, 1]),
        ("g,P3,1\ng,P2,0", [np.nan, 0, 1]),
        ("g,P3,", [1, 0, 0]),
    ],
)
def test_a_sheet_replaces_the_roles_of_a_mark(tmp_path, rows, roles):
    path = write_recording(tmp_path / "g.jsonl", GAME, [Mark(kind="roles", deceivers=["P1"])])
    (tmp_path / "labels.csv").write_text(f"game,participant,deceiver\n{rows}")
    np.testing.assert_array_equal(games_of(tmp_path)[0].deceiver, roles)
    people = analyze(path, labels=tmp_path / "labels.csv").people
    np.testing.assert_array_equal(people["deceiver"].to_numpy(float, na_value=np.nan), roles)


def test_games_without_roles_are_named(tmp_path, caplog):
    marks = [
        Mark(kind="start", second=0),
        roles_mark(GAME, second=9),
        Mark(kind="start", second=10),
    ]
    write_recording(tmp_path / "night.jsonl", GAME, marks)
    write_looks(tmp_path / "plain.csv", GAME)
    assert [game.name for game in games_of(tmp_path)] == ["night/1"]
    assert "left out: no roles are given for plain, night/2" in caplog.text


def test_games_from_two_trackers_are_not_trained_on_together(tmp_path):
    for name, unit in (("a", "au04"), ("b", "brows_down")):
        events = [Event(participant="P1", second=0, face=face({unit: [0.1] * 3}))]
        write_game(tmp_path / f"{name}.jsonl", roster_of(2), [events])
    label(tmp_path, "a", "b")
    with pytest.raises(UserError, match=r'by openface \("a"\) and litert \("b"\)'):
        labelled_games(open_dataset(tmp_path), jobs=1)


def test_what_is_bad_is_reported_and_the_rest_is_read(tmp_path):
    for name in ("good", "typo"):
        write_recording(tmp_path / f"{name}.jsonl", GAME)
    touch(tmp_path, "torn.jsonl", "broken.toml", text="{")
    label(tmp_path, "good", "torn", "absent")
    with (tmp_path / "labels.csv").open("a") as file:
        file.write("typo,P9,1\n")
    dataset = open_dataset(tmp_path)
    assert [game.name for game in load_games(dataset, jobs=2)] == ["good"]
    causes = ("not valid TOML", "not a recording", 'no game "absent"', 'no participant "P9"')
    assert all(cause in line for cause, line in zip(causes, dataset.problems, strict=True))


def test_a_name_that_fits_two_games_is_refused(tmp_path):
    for folder in "ab":
        write_recording(tmp_path / folder / "night.jsonl", GAME)
    label(tmp_path, "night")
    with pytest.raises(UserError, match=r'could be "a/night\.jsonl" or "b/night\.jsonl"'):
        games_of(tmp_path)


def test_a_source_is_read_again_only_when_it_has_changed(tmp_path, monkeypatch):
    reads, events = [], LookTable.events
    monkeypatch.setattr(LookTable, "events", lambda *a: reads.append(a) or events(*a))
    looks = write_looks(tmp_path / "g.csv", GAME)
    label(tmp_path, "g")
    assert len(games_of(tmp_path)[0].index) == len(games_of(tmp_path)[0].index) == 20
    (tmp_path / "g.marks.csv").write_text("time,mark\n5,start\n")
    assert (len(games_of(tmp_path)[0].index), len(reads)) == (15, 1)
    os.utime(looks, (1, 1))
    assert (len(games_of(tmp_path)), len(reads)) == (1, 2)
    (cached,) = all_cached()
    cached.index_file.write_text('{"roster"')  # as if interrupted
    assert (len(games_of(tmp_path)), len(reads)) == (1, 3)
    assert cached.index().roster.ids == GAME.participants
    cached.delete()
    assert not list(all_cached())
