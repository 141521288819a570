import unicodedata

import pytest

from analyzer.setup.meeting import Participant
from analyzer.sources.formats.transcripts import read_turns
from analyzer.sources.formats.turns import speech_by_second
from bridge.errors import UserError

PEOPLE = [Participant(id="P1", name="Zoë Lee"), Participant(id="Kim")]


def talk_s(tmp_path, text, name="a.vtt"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return [round(own.sum(), 3) for own in speech_by_second(tmp_path / name, PEOPLE).values()]


def vtt(first, second):
    return f"WEBVTT\n\n00:01.000 --> 00:04.000\n{first}\n\nb\n00:05.000 --> 00:07.000\n{second}\n"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Zoë Lee: One", "Kim:Two"),
        ("Zoë\N{NO-BREAK SPACE}Lee:\N{NO-BREAK SPACE}One", "Kim :2"),
        (unicodedata.normalize("NFD", "Zoë Lee: One"), "KIM\N{FULLWIDTH COLON}Two"),
        ("<v.loud Zo&euml; Lee>One: two</v>", "<i>Kim:</i> Two\nI say: at 10:30"),
        ("(Zoë Lee)\nOne\n(laughs)", "[Kim]: Two\n\nNOTE Zoë Lee: a remark"),
        ("- Zoë Lee: One", ">> Kim:\nTwo"),
    ],
)
def test_however_a_name_is_written(tmp_path, first, second):
    assert talk_s(tmp_path, vtt(first, second)) == [3, 2]


@pytest.mark.parametrize(
    "both",
    ["<v Zoë Lee>a</v>\n<v Kim>b</v>", "(Zoë Lee)\na\n-\n \n(Kim)\nb", "- Zoë Lee: a\n- Kim: b"],
)
def test_two_speak_in_one_cue(tmp_path, both):
    assert talk_s(tmp_path, vtt(both, "Kim: c")) == [3, 5]


def test_a_speaker_goes_on_until_another_is_named_and_music_is_nobodys(tmp_path):
    assert talk_s(tmp_path, vtt("Kim: see", "https://example.org at 10:30")) == [0, 5]
    assert talk_s(tmp_path, vtt("Kim: hear", "[Music]")) == [0, 3]


@pytest.mark.parametrize("name", ["a.srt", "a.txt"])
def test_srt(tmp_path, name):
    text = (
        "1\n00:00:01,000 --> 00:00:04,500\nZoë Lee: a\n\n2\n00:00:05,000 --> 00:00:07,000\nKim: b"
    )
    assert talk_s(tmp_path, text, name) == [3.5, 2]


@pytest.mark.parametrize(
    ("times", "start_s", "end_s"),
    [
        ("0:0:7.80 --> 0:1:12.450", 7.08, 72.45),
        ("0:00:07.80 --> 1:00:12.45 align:start", 7.8, 3612.45),
        ("-00:00:01.500 --> 00:00:20.000", 0, 20),
    ],
)
def test_times(tmp_path, times, start_s, end_s):
    (tmp_path / "a.vtt").write_text(f"WEBVTT\n\n{times}\n<v Kim>Hi.</v>\n")
    assert read_turns(tmp_path / "a.vtt") == [("Kim", pytest.approx(start_s), pytest.approx(end_s))]


@pytest.mark.parametrize("ending", ["", " <NA>", " <NA> <NA>", " 0.93 <NA>"])
def test_rttm_names_may_hold_spaces(tmp_path, ending):
    lines = [
        f"SPEAKER game night 2 1 {turn}{ending}\n"
        for turn in ("0.5 4 <NA> <NA> Zoë Lee", "5 2 <NA> <NA> Kim")
    ]
    assert talk_s(tmp_path, "".join(lines), "a.rttm") == [4, 2]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("WEBVTT\n\n00:01.000 --> 00:0x\nKim: a", "line 3"),
        ("Kim: no times", "not a VTT or SRT file"),
        (vtt("no", "names"), "no caption names its speaker"),
        ("00:05.000 --> 00:04.000\nKim: a", "times must rise"),
        ("00:05.000 --> 25:00:00.000\nKim: a", "limit of 24 hours"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, text, cause):
    with pytest.raises(UserError, match=cause):
        talk_s(tmp_path, text)
