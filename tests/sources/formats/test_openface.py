import msgspec
import numpy as np
import pandas as pd
import pytest

from analyzer.setup.meeting import Participant
from analyzer.sources.feed import Link
from analyzer.sources.formats.openface import openface_feed
from bridge.errors import UserError
from bridge.messages import Event


def table(fps=30, seconds=2, **columns):
    time_s = np.arange(round(fps * seconds)) / fps
    plain = {"face_id": 0, "timestamp": time_s.round(3), "success": 1}
    plain |= {"pose_Rx": 0.0, "pose_Ry": 0.0, "pose_Rz": 0.0}
    return pd.DataFrame(plain | {k: v(time_s) if callable(v) else v for k, v in columns.items()})


@pytest.fixture
def read(tmp_path):
    def events(rows, csv=None, **settings):
        path = tmp_path / "P1.csv"
        rows.to_csv(path, index=False, **csv or {})
        feed = openface_feed(Participant(id="P1", openface=str(path), **settings))
        found = [event for (event,) in feed.events(Link())]
        assert [event.second for event in found] == list(range(feed.seconds))
        assert msgspec.json.decode(msgspec.json.encode(found), type=list[Event]) == found
        return found

    return events


TURNED = {
    "pose_Rx": np.radians(10),  # down
    "pose_Ry": np.radians(20),  # to their right
    "pose_Rz": np.radians(5),  # to their left shoulder
    "gaze_angle_x": np.radians(-26),
    "gaze_angle_y": np.radians(7),
    "AU12_r": 2.5,
}


def test_signs_and_units_become_ours(read):
    face = read(table(**TURNED))[0].face
    angles = (face.yaw_deg, face.pitch_deg, face.roll_deg, face.eye_yaw_deg, face.eye_pitch_deg)
    assert [series[0] for series in angles] == [20, -10, -5, 6, 3]
    assert (face.units, face.x, face.lips, face.blinks) == ({"au12": [0.5] * 10}, [], [], None)


def test_a_mirror_turns_only_sideways_values_round(read):
    rows = table(**TURNED, pose_Tx=150.0, pose_Ty=75.0, pose_Tz=600.0)
    plain, mirrored = read(rows)[0].face, read(rows, mirrored=True)[0].face
    assert (plain.x[0], plain.y[0]) == (1, -0.5)
    for name in ("yaw_deg", "roll_deg", "eye_yaw_deg", "x"):
        assert getattr(mirrored, name)[0] == -getattr(plain, name)[0] != 0
    assert (mirrored.pitch_deg, mirrored.y, mirrored.z) == (plain.pitch_deg, plain.y, plain.z)


def test_facing_the_camera_from_a_corner_is_zero(read):
    rows = table(pose_Tx=300, pose_Ty=-300, pose_Tz=300, pose_Rx=np.pi / 4, pose_Ry=np.pi / 4)
    face = read(rows)[0].face
    assert (face.yaw_deg[0], face.pitch_deg[0]) == (0, 0)


def test_lips_come_from_the_landmarks_of_a_full_file(read):
    points = {"x_0": 0, "y_0": 0, "x_16": 200, "y_16": 0, "x_62": 9, "y_62": 50, "x_66": 9}
    in_mm = {title.upper(): 1 for title in points}
    assert read(table(**points, y_66=60, **in_mm))[0].face.lips == [0.05] * 10


def test_the_frame_rate_leaves_no_trace(read):
    moving = {"pose_Ry": np.sin, "AU45_c": lambda t: (np.abs(t % 1 - 0.55) < 0.1).astype(int)}
    slow, fast = (read(table(fps, 3, **moving))[:3] for fps in (10, 60))
    assert slow == fast
    assert [(event.frames, event.face.blinks) for event in slow] == [(10, 1)] * 3


def test_failed_frames_and_gaps_are_unknown(read):
    rows = table(10, 5, success=lambda t: (t >= 1.5).astype(int), pose_Ry=0.1)
    rows.loc[rows.success == 0, "pose_Ry"] = 999
    events = read(rows[(rows.timestamp < 2.6) | (rows.timestamp > 4.3)])
    assert (events[0].frames, events[0].face) == (10, None)
    assert events[1].face.t_s == [0.5, 0.6, 0.7, 0.8, 0.9]
    assert not events[3].observed


def test_a_file_with_no_face_runs_and_says_so(read, caplog):
    assert [event.face for event in read(table(10, success=0))] == [None, None]
    assert "found no face" in caplog.text


@pytest.mark.parametrize(("offset_s", "frames"), [(1.5, [0, 5, 10, 5]), (-1.5, [5]), (-9, [])])
def test_offset(read, offset_s, frames):
    assert [event.frames for event in read(table(10), offset_s=offset_s)] == frames


def test_a_sorted_sheet_with_decimal_commas_reads_the_same(read):
    rows = table(pose_Ry=np.sin, AU12_r=np.sqrt)
    assert read(rows[::-1], csv={"sep": ";", "decimal": ","}) == read(rows)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (pd.concat([table(), table(face_id=3)]), r"holds 2 faces \(face_id 0, 3\)"),
        (pd.concat([table(), table()]), "line 62: this timestamp has come before"),
        (table(timestamp=lambda t: t * 1e9), "line 3: timestamp must be seconds"),
        (table(pose_Ry=35.0), "line 2: pose_Ry is out of range; OpenFace writes radians"),
        (table().drop(columns="pose_Rx"), "run OpenFace with -pose"),
        (table()[:0], "no rows"),
    ],
)
def test_refusals_name_the_cause(read, rows, message):
    with pytest.raises(UserError, match=f"P1.csv: .*{message}"):
        read(rows)


def test_a_real_file(data):
    path = data / "trial" / "openface" / "trial_lie_001.csv.gz"
    rows = pd.read_csv(path, skipinitialspace=True)
    faces = [
        e.face for (e,) in openface_feed(Participant(id="P1", openface=str(path))).events(Link())
    ]
    smiles = np.concatenate([face.units["au12"] for face in faces])
    assert len(faces[0].units) == 17
    assert len(smiles) == pytest.approx(rows.timestamp.max() * 10, abs=2)
    assert smiles.mean() == pytest.approx(rows.AU12_r.mean() / 5, abs=0.005)
