import pytest

from analyzer.meeting import Participant
from analyzer.replay.turns import speech_by_second
from bridge.errors import UserError

PEOPLE = [Participant(id="P1", name="Zoë 李"), Participant(id="P2")]
ZOOM = """\
\ufeffWEBVTT

1
00:00:00.500 --> 00:00:02.000
Zoë 李: I say: trust me.

2
00:00:02.000 --> 00:00:02.250
<v p2>No.</v>
"""


def speech(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8", newline="\r\n")
    return {id_: s.tolist() for id_, s in speech_by_second(tmp_path / name, PEOPLE).items()}


def rttm(*turns):
    return "".join(
        f"SPEAKER g 1 {at} {span} <NA> <NA> {who} <NA> <NA>\n" for who, at, span in turns
    )


def test_overlapping_turns_of_one_speaker_count_once(tmp_path):
    text = rttm(("P1", 0.5, 1), ("P1", "1,25", 1))
    assert speech(tmp_path, "a.rttm", text) == {"P1": [0.5, 1, 0.25], "P2": []}


def test_zoom_captions_match_names_and_ids(tmp_path):
    assert speech(tmp_path, "a.vtt", ZOOM) == {"P1": [0.5, 1], "P2": [0, 0, 0.25]}


def test_a_misspelt_speaker_does_not_silence_a_participant(tmp_path):
    with pytest.raises(UserError, match="no participant is called P02, and P2 never speak"):
        speech(tmp_path, "a.rttm", rttm(("P1", 0, 1), ("P02", 1, 1)))


def test_an_extra_speaker_is_left_out(tmp_path, caplog):
    text = rttm(("P1", 0, 1), ("P2", 0, 1), ("Host", 1, 1))
    assert speech(tmp_path, "a.rttm", text) == {"P1": [1], "P2": [1]}
    assert "Host" in caplog.text
