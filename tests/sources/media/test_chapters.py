import numpy as np
import pytest

from analyzer.setup.meeting_file import load_meeting
from analyzer.sources.media.feeds import capture_feeds
from bridge.errors import UserError
from tests.support.media import observed, photo, speech, turns, write, yaws


def meeting_of(folder, names, more=""):
    listed = ", ".join(f'"{name}"' for name in names)
    text = f'layout = "call"\n[[participants]]\nid = "P1"\nvideo = [{listed}]\n{more}'
    (folder / "meeting.toml").write_text(text)
    return load_meeting(folder / "meeting.toml")


@pytest.mark.parametrize(
    ("names", "options"),
    [(["00000.MTS", "00001.MTS"], {"format": "mpegts"}), (["GH010001.MP4", "it's 2.MP4"], {})],
)
def test_chapters_play_as_one_recording(names, options, data, tmp_path):
    for name, pan in zip(names, (-30, 30), strict=True):
        write(tmp_path / name, 2, draw=lambda _, pan=pan: photo(pan), sound=turns(2), **options)
    meeting = meeting_of(tmp_path, names)
    events = observed(meeting)["P1"][:4]
    assert capture_feeds(meeting)[0].seconds in (4, 5)  # an encoder pads each chapter's sound
    assert np.sign(yaws(events)).tolist() == [-1, -1, 1, 1]
    assert speech(events) == [False, True, False, True]


def test_chapters_of_different_recordings_are_refused(data, tmp_path):
    write(tmp_path / "a.mp4", 1)
    write(tmp_path / "b.mp4", 1, codec="mpeg4")
    with pytest.raises(UserError, match=r"b\.mp4: .* only the chapters of one recording"):
        observed(meeting_of(tmp_path, ["a.mp4", "b.mp4"]))
