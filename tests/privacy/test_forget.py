import gzip
import re
import shutil

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from analyzer import analyze
from analyzer.analysis import offline
from analyzer.analysis.dataset.cache import all_cached
from analyzer.analysis.dataset.folder import open_dataset
from analyzer.analysis.dataset.games import load_games
from analyzer.common.outputs import scores_file
from analyzer.evidence.load import load_model
from analyzer.live.calibration import KeptAttention, stored_calibrations
from analyzer.live.recorder import Recorder
from analyzer.privacy.forget import carry_out, left_over, plan_removal
from analyzer.sources.formats import recording
from analyzer.sources.opening import open_source
from bridge.errors import UserError
from bridge.messages import Event, Mark, Seat
from bridge.messages.calibration import Calibration
from tests.support import cli
from tests.support.games import names, read_frames, roster_of
from tests.support.recordings import eventful_recording, random_recording

ZOE = Seat(id="zed7", name="Zoë 李")


def contents(*folders):
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    return {
        f: gzip.decompress(f.read_bytes()) if f.suffix == ".gz" else f.read_bytes() for f in files
    }


def test_afterwards_no_stored_file_holds_them_and_the_rest_replays(tmp_path, cache):
    marks = [
        Mark(kind="start", second=0, label="Zoë 李's deal"),
        Mark(kind="look", second=2, participant="zed7"),
        Mark(kind="out", second=20, participant="zed7"),
        Mark(kind="roles", second=30, deceivers=["zed7", "B"]),
    ]
    first = random_recording(tmp_path / "a.jsonl", ["A", ZOE, "B", "C"], 30, marks, deceivers=2)
    random_recording(tmp_path / "old" / "b.jsonl.gz", ["A", ZOE, "B", "C"], 9)
    with first.open("ab") as file:
        file.write(b'{"type":"event","participant":"zed7","sec')
    (tmp_path / "labels.csv").write_bytes(
        b'My study\r\ngame;participant;deceiver;note\r\nb;zed7;1;"two\r\nlines"\r\nb;A;0;x\r\n'
    )
    frames = offline.frames(open_source([first]), load_model())
    (tmp_path / "s.jsonl").write_bytes(b"".join(msgspec.json.encode(f) + b"\n" for _, f in frames))
    load_games(open_dataset(tmp_path), jobs=1)
    before, stored = analyze(first), contents(tmp_path, cache)
    assert len(list(all_cached())) == 2

    cli("forget", "zoë 李", tmp_path, input="n\n", status=1)
    assert contents(tmp_path, cache) == stored
    assert "still hold" not in cli("forget", "zoë 李", tmp_path, input="y\n").stdout

    for file, text in contents(tmp_path, cache).items():
        assert not [word for word in ("zed7", "Zoë", "李") if word.encode() in text], file
    assert (tmp_path / "labels.csv").read_bytes() == (
        b"My study\r\ngame;participant;deceiver;note\r\nb;A;0;x\r\n"
    )
    after = analyze(first)
    assert (after.roster.deceivers, after.people["deceiver"].tolist()) == (1, [False, True, False])
    rest = before.pairs.query("participant != 'zed7' and target != 'zed7'")
    columns = ["seconds", "look_at", "speak_to", "listen_to", "mutual_gaze_s"]
    np.testing.assert_allclose(after.pairs[columns], rest[columns], atol=1e-4)
    last = read_frames(tmp_path / "s.jsonl")[-1]
    assert np.shape(last["networks"]["look_at"]) == (3, 3)
    assert sum(last["participants"]["A"]["looks_at"].values()) == pytest.approx(1, abs=1e-3)
    assert len(load_games(open_dataset(tmp_path), jobs=1)) == 2


def test_the_others_keep_their_looks_and_lose_the_angles_that_point_at_the_chair(
    composed_recording, tmp_path
):
    path = shutil.copy(composed_recording, tmp_path / "a.jsonl")
    before = analyze(path).timeline
    seat = np.nansum(before.speaking, axis=0).argmax()
    gone = before.roster.ids[seat]
    carry_out(plan_removal(gone, [path]))
    after, rest = analyze(path).timeline, [other for other in range(4) if other != seat]
    expected = before.looks[:, rest][:, :, [*rest, 4, 5]]
    expected[:, :, -1] += before.looks[:, rest, seat]
    assert np.nansum(before.looks[:, rest, seat]) > 10
    np.testing.assert_allclose(after.looks, expected, atol=1e-5)
    np.testing.assert_allclose(after.speaking, before.speaking[:, rest], atol=1e-5)
    assert after.faces.keys() == before.faces.keys()
    for name, values in after.faces.items():
        np.testing.assert_array_equal(values, before.faces[name][:, rest])
    text = path.read_text()
    assert gone not in text
    events = [item for item in recording.read_inputs(path) if isinstance(item, Event)]
    faces = [event.face for event in events if event.face]
    assert faces
    assert not any(face.yaw_deg or face.eye_yaw_deg or face.x for face in faces)
    spoke = np.flatnonzero(before.speaking[:, seat] > 0.5)
    assert len(spoke)
    assert not any(event.voice for event in events if event.second in spoke)


def test_a_person_in_the_labels_is_found_in_each_of_their_seats(tmp_path):
    for name in ("one", "two", "three"):
        random_recording(tmp_path / f"{name}.jsonl", ["P1", "P2", "P3"], 2)
    labels = tmp_path / "labels.csv"
    labels.write_text("game,participant,person\none,P1,s17\none,P2,s4\ntwo,P3,s17\ntwo,P1,s5\n")
    carry_out(plan_removal("s17", [tmp_path]))
    left = [recording.read_recording(f).participants for f in sorted(tmp_path.glob("*.jsonl"))]
    assert left == [["P2", "P3"], ["P1", "P2", "P3"], ["P1", "P2"]]
    assert labels.read_text() == "game,participant,person\none,P2,s4\ntwo,P1,s5\n"


def test_an_id_that_several_people_had_is_refused(tmp_path):
    for name in ("Zoë", "李"):
        random_recording(tmp_path / f"{name}.jsonl", [Seat(id="P1", name=name), "P2"], 2)
    with pytest.raises(
        UserError, match=r"(?s)may be different people.*Zoë.jsonl: Zoë.*李.jsonl: 李"
    ):
        plan_removal("P1", [tmp_path])


def test_a_chair_is_not_a_person_unless_the_files_or_the_labels_say_so(tmp_path):
    files = [random_recording(tmp_path / f"g{n}.jsonl", names(3), 2) for n in range(3)]
    with pytest.raises(UserError, match=r"(?s)different people.*g0.jsonl: no name.*g2.jsonl"):
        plan_removal("P3", [tmp_path])
    assert [rewrite.path for rewrite in plan_removal("P3", files[1:]).rewrites] == files[1:]
    labels = tmp_path / "labels.csv"
    labels.write_text("game,participant,person\ng0,P3,s1\ng1,P3,s2\ng2,P3,s1\n")
    with pytest.raises(UserError, match=r"g0.jsonl: s1\n.*g1.jsonl: s2"):
        plan_removal("P3", [tmp_path])
    labels.write_text(labels.read_text().replace("s2", "s1"))
    assert len(plan_removal("P3", [tmp_path]).rewrites) == 4


def test_a_scores_file_loses_them_only_in_their_own_meeting(tmp_path):
    with scores_file(scores := tmp_path / "s.jsonl") as file:
        for meeting, name in (("a", "Zoë"), ("b", "Bob")):
            seats = ["P1", "P2", Seat(id="P3", name=name)]
            path = random_recording(tmp_path / f"{meeting}.jsonl", seats, 1)
            for _, frame in offline.frames(open_source([path], id=meeting), load_model()):
                file.write(frame)
            path.write_text(path.read_text().replace('"meeting":"test"', f'"meeting":"{meeting}"'))
    with pytest.raises(UserError, match=r"(?s)meeting a.*meeting b"):
        plan_removal("P3", [scores])
    carry_out(plan_removal("Zoë", [tmp_path]))
    assert [list(frame["participants"]) for frame in read_frames(scores)] == [names(2), names(3)]


def test_play_undone_marks_consent_and_earlier_seatings_lose_them_too(tmp_path):
    path = eventful_recording(tmp_path / "a.jsonl")
    with scores_file(tmp_path / "s.jsonl") as file:
        for _, frame in offline.frames(open_source([path]), load_model()):
            file.write(frame)
    before = analyze(path)
    carry_out(plan_removal("Zoë 李", [tmp_path]))
    assert not re.findall("zed7|Zoë|I agree", b"".join(contents(tmp_path).values()).decode())
    after = analyze(path)
    (proposal,) = after.table("proposals").to_dict("records")
    kept = [proposal[name] for name in ("leader", "team", "approve", "fails")]
    assert kept == [None, "Ann", "Ann; Bob", 1]
    assert after.people.query("deceiver")["participant"].tolist() == ["Ann"]
    assert after.roster.game is None  # Ann alone would be blamed for their team's fails
    rest = before.pairs.query("participant != 'zed7' and target != 'zed7'")
    np.testing.assert_allclose(after.pairs["look_at"], rest["look_at"], atol=1e-4)


def test_their_stored_calibration_goes_and_that_of_another_table_stays(tmp_path, monkeypatch):
    monkeypatch.setattr("analyzer.live.calibration.cache_dir", lambda: tmp_path / "cache")
    learnt = Calibration(**dict.fromkeys(Calibration.__struct_fields__, (1, 1)))
    for name, seat in (("ours", ZOE), ("other", Seat(id="P1", name="Bob"))):
        seats = ["A", "B", replace(seat, calibration=learnt)]
        attention = KeptAttention(
            open_source([random_recording(tmp_path / f"{name}.jsonl", seats, 1)])
        )
        attention._kept = {seat.id: learnt}
        attention._save()
    assert len(list(stored_calibrations())) == 2
    carry_out(plan_removal("Zoë 李", [tmp_path / "ours.jsonl"]))
    assert [roster.ids for _, roster in stored_calibrations()] == [["A", "B", "P1"]]
    assert "offset_deg" not in (tmp_path / "ours.jsonl").read_text()


def test_a_failure_part_way_changes_nothing(tmp_path, monkeypatch):
    for name in "ab":
        random_recording(tmp_path / f"{name}.jsonl", ["A", ZOE], 2)
    stored, plan, synced = contents(tmp_path), plan_removal("zed7", [tmp_path]), []

    def disk_fills_up(descriptor):
        synced.append(descriptor)
        if len(synced) == 2:
            raise OSError("No space left on device")

    monkeypatch.setattr("os.fsync", disk_fills_up)
    with pytest.raises(OSError, match="No space"):
        carry_out(plan)
    assert contents(tmp_path) == stored


def test_a_meeting_that_is_being_recorded_is_left_alone(tmp_path):
    roster = roster_of(["A", ZOE])
    recorder = Recorder(tmp_path, roster)
    list(recorder.open())
    recorder.write(roster)
    recorder.flush()
    with pytest.raises(UserError, match="still being written"):
        carry_out(plan_removal("zed7", [tmp_path]))
    recorder.close()


def test_files_that_it_cannot_rewrite_are_listed(tmp_path):
    random_recording(tmp_path / "a.jsonl", ["A", ZOE], 2)
    files = {"m.toml": 'name = "Zoë 李"', "zed7.mp4": "", "all.mp4": "", "notes.txt": "zed77"}
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    carry_out(plan := plan_removal("zed7", [tmp_path]))
    named, opaque = ([file.name for file in files] for files in left_over(plan))
    assert (named, opaque) == (["m.toml", "zed7.mp4"], ["all.mp4"])
