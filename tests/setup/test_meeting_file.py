import pytest

from analyzer.setup.meeting_file import load_meeting
from bridge.errors import UserError

CLEAN = """\
id = "game-night"
layout = "table"

[[participants]]
id = "P1"
video = "a 50%: é.mp4"
name = "Zoë"

[[participants]]
id = "P2"
video = "rtsp://127.0.0.1/cam"
"""


def load(tmp_path, text):
    (tmp_path / "meeting.toml").write_bytes(text.encode())
    return load_meeting(tmp_path / "meeting.toml")


def test_paths_are_relative_to_the_file(tmp_path):
    first, second = load(tmp_path, CLEAN).participants
    assert (first.video, first.name) == (str(tmp_path / "a 50%: é.mp4"), "Zoë")
    assert second.video == "rtsp://127.0.0.1/cam"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("video", "Video").replace('"table"', '"Table"').replace("[[p", "[[P"),
        CLEAN.replace('"P1"', '" P1 "') + 'mirrored = "false"\n',
    ],
)
def test_a_file_as_people_type_it(tmp_path, text):
    assert load(tmp_path, text) == load(tmp_path, CLEAN)


def test_an_assumed_layout_is_announced(tmp_path, caplog):
    with caplog.at_level("INFO"):
        assert load(tmp_path, CLEAN.replace('layout = "table"', "")).layout == "table"
    assert "assuming a round table" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN + "mirorred = true", 'participant "P2": no setting "mirorred".*mean "mirrored"'),
        (CLEAN + "deceivers = 1", "put it at the top"),
        (CLEAN.replace("table", "tabel"), 'did you mean "table"'),
        (CLEAN.replace("P2", "P1"), 'two participants have the id "P1"'),
        (CLEAN.replace("P2", "away"), "is a gaze target"),
        (CLEAN.replace("table", "seats"), "needs position"),
        (CLEAN.replace('"Zoë"', "\u201cZoë\u201d"), "line 7.*straight quotes"),
        (CLEAN + 'audio = "C:\\Users\\a.wav"', "Windows path"),
        (CLEAN + "region = [0.6, 0, 0.5, 1]", "must lie within"),
        ("fps = 0\n" + CLEAN, "fps: Expected float >= 1"),
        ("deceivers = 2\n" + CLEAN, "fewer than the 2 players"),
        ('id = "x"', "no participants"),
        ("[[participants]]\n" * 101, "the limit is 100"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_file_names_the_cause(tmp_path, text, cause):
    with pytest.raises(UserError, match=rf"meeting\.toml: .*{cause}"):
        load(tmp_path, text)


def test_a_syntax_error_does_not_print_the_password(tmp_path):
    with pytest.raises(UserError) as error:
        load(tmp_path, CLEAN + "audio = rtsp://me:hunter2@127.0.0.1/")
    assert "hunter2" not in str(error.value)
