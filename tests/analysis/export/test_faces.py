"""The formats that show faces, or what they did."""

import av
import numpy as np
import pandas as pd
import pytest

from analyzer.analysis.export import overlay, video
from analyzer.analysis.export.meeting import chosen_formats, export
from analyzer.evidence.load import load_model
from analyzer.privacy.pseudonyms import check_export
from analyzer.setup.meeting import Meeting, Participant
from analyzer.sources.opening import open_source
from bridge.errors import UserError
from bridge.messages import Event, Face
from tests.support.games import roster_of
from tests.support.media import RATE, write
from tests.support.recordings import write_recording


def recorded(folder, batches):
    return open_source([write_recording(folder / "a.jsonl", roster_of(["A", "B"]), batches)])


def test_each_analysed_frame_has_a_row_and_each_column_a_meaning(tmp_path):
    turning = Face(t_s=[0.1, 0.6], yaw_deg=[5, 7], pitch_deg=[1, 2], eye_yaw_deg=[None, 3])
    smiling = Face(t_s=[0.3], units={"au12": [0.5]})
    batches = [
        [Event(participant="A", second=0, face=turning)],
        [
            Event(participant="A", second=1, frames=2),
            Event(participant="B", second=1, face=smiling),
        ],
    ]
    written = export(recorded(tmp_path, batches), load_model(), tmp_path / "out", ["frames"])
    assert written == ["codebook.csv", "frames.csv"]
    book, table = (pd.read_csv(tmp_path / "out" / name) for name in written)
    assert book["column"].tolist() == table.columns.tolist()
    shown = table[["participant", "time_s", "yaw_deg", "eye_yaw_deg", "face_action_au12"]]
    assert shown.astype(object).fillna("").to_numpy().tolist() == [
        ["A", 0.1, 5, "", ""],
        ["A", 0.6, 7, 3, ""],
        ["B", 1.3, "", "", 0.5],
    ]


def near(image, colour):
    """Return the columns of the picture, above its caption, that hold a colour."""
    distance = np.abs(image[: -overlay.CAPTION_PX].astype(int) - colour).sum(axis=2)
    return np.flatnonzero((distance < 90).any(axis=0))


def test_the_video_shows_the_speaker_and_the_look_and_keeps_the_sound(tmp_path, monkeypatch):
    monkeypatch.setattr(video, "WIDTH_PX", 640)
    times = [0.1, 0.3, 0.5, 0.7, 0.9]
    left, right = (Face(t_s=times, x=[x] * 5, y=[0] * 5, z=[10] * 5) for x in (-2.5, 2.5))
    batches = [
        [
            Event(
                participant="A",
                second=s,
                face=left,
                speaking=1 - s,
                looks_at={"B": 1} if s else None,
            ),
            Event(participant="B", second=s, face=right, speaking=s),
        ]
        for s in range(2)
    ]
    tone = 0.3 * np.sin(np.arange(2 * RATE, dtype=np.float32) / 5) * (np.arange(2 * RATE) >= RATE)
    film = write(
        tmp_path / "a.mp4", 2, draw=lambda _: np.full((90, 160, 3), 70, np.uint8), sound=tone
    )
    source = recorded(tmp_path, batches)
    people = [Participant(id="A"), Participant(id="B")]
    source.meeting = Meeting(id="m", participants=people, video=str(film), layout="room")
    assert export(source, load_model(), tmp_path / "out", ["video"]) == ["annotated.mp4"]

    with av.open(tmp_path / "out" / "annotated.mp4") as file:
        images = [frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)]
        file.seek(0)
        sound = np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
    assert len(images) == 2 * video.FPS
    first, second = images[video.FPS // 2 :: video.FPS]
    assert first[5, 5] == pytest.approx([70] * 3, abs=8)  # after two lossy encodings
    assert near(first, overlay.GREEN)[[0, -1]].mean() == pytest.approx(160, abs=4)
    assert near(second, overlay.GREEN)[[0, -1]].mean() == pytest.approx(480, abs=4)
    assert (len(near(first, overlay.AMBER)), 320 in near(second, overlay.AMBER)) == (0, True)
    assert sound[: RATE // 2].std() < 0.01 < 0.15 < sound[-RATE // 2 :].std()


def test_a_name_that_the_font_lacks_gives_way_to_the_id():
    assert [overlay.legible(name, "P1") for name in ("Zoë Иван?", "李")] == ["Zoë Иван?", "P1"]


def test_a_video_is_made_only_on_request_from_pictures_and_never_with_pseudonyms(tmp_path):
    assert not {"video", "frames", "recording"} & set(chosen_formats([]))
    with pytest.raises(UserError, match="needs the pictures"):
        export(recorded(tmp_path, [[]]), load_model(), tmp_path / "out", ["video"])
    with pytest.raises(UserError, match="shows faces"):
        check_export(tmp_path / "out", ["csv", "video"], None)
