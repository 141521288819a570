from itertools import chain

import numpy as np
import pytest

from analyzer.setup.meeting import Meeting, Participant
from analyzer.sources.feed import Link
from analyzer.sources.formats.turns import speech_by_second, with_turns
from analyzer.sources.media.feeds import capture_feeds
from bridge.errors import UserError
from tests.support.media import RATE, recording, write
from tests.support.voices import speaking_of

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
    assert speech(tmp_path, "a.rttm", text) == {"P1": [0.5, 1, 0.25], "P2": [0, 0, 0]}


def test_zoom_captions_match_names_and_ids(tmp_path):
    assert speech(tmp_path, "a.vtt", ZOOM) == {"P1": [0.5, 1, 0], "P2": [0, 0, 0.25]}


def test_a_misspelt_speaker_does_not_silence_a_participant(tmp_path):
    with pytest.raises(UserError, match="no participant is called P02, and P2 never speak"):
        speech(tmp_path, "a.rttm", rttm(("P1", 0, 1), ("P02", 1, 1)))


def test_an_extra_speaker_is_left_out(tmp_path, caplog):
    text = rttm(("P1", 0, 1), ("P2", 0, 1), ("Host", 1, 1))
    assert speech(tmp_path, "a.rttm", text) == {"P1": [1, 0], "P2": [1, 0]}
    assert "Host" in caplog.text


def test_words_with_no_speaker_are_unknown_and_not_silence(tmp_path):
    cues = enumerate(["P1: a", "P1: b", "who said this?", "P2: c"])
    text = "".join(f"00:0{n}.000 --> 00:0{n + 1}.000\n{words}\n\n" for n, words in cues)
    np.testing.assert_equal(
        speech(tmp_path, "a.vtt", text), {"P1": [1, 1, np.nan, 0], "P2": [0, 0, np.nan, 1]}
    )


@pytest.fixture(scope="module")
def two_microphones(data, tmp_path_factory):
    """P2 speaks for 4 s, and then P1 for 8 s."""
    folder, people = tmp_path_factory.mktemp("microphones"), []
    first = np.arange(12 * RATE) < 4 * RATE
    hiss = np.random.default_rng(0).normal(0, 1e-4, len(first))
    for id_, own in (("P1", ~first), ("P2", first)):
        sound = recording()[2 * RATE : 14 * RATE] * np.where(own, 1, 0.2) + hiss
        path = write(
            folder / f"{id_}.flac", codec=None, sound=sound.astype("f4"), sound_codec="flac"
        )
        people.append(Participant(id=id_, audio=str(path)))
    return people


def transcribed(tmp_path, people, name, text):
    (tmp_path / name).write_text(text)
    meeting = Meeting(id="m", participants=people, turns=str(tmp_path / name))
    feeds, notices = with_turns(meeting, capture_feeds(meeting))
    seconds = zip(*(feed.events(Link()) for feed in feeds), strict=True)
    return speaking_of(meeting.roster(), [[*chain(*batches)] for batches in seconds]), notices


@pytest.mark.parametrize(
    ("name", "text", "known_s", "notice"),
    [
        ("a.rttm", rttm(("P2", 0, 2)), 2, "a.rttm ends at 0:00:02 of 0:00:12"),
        ("a.rttm", "", 0, "a.rttm holds no turns"),
        ("a.vtt", "WEBVTT\n\n", 0, "a.vtt holds no turns"),
    ],
)
def test_past_its_end_a_transcript_is_unknown(
    tmp_path, two_microphones, name, text, known_s, notice
):
    speaking, (said,) = transcribed(tmp_path, two_microphones, name, text)
    np.testing.assert_equal(speaking, [[0, 1]] * known_s + [[np.nan] * 2] * (12 - known_s))
    assert notice in said


def test_a_diarizers_labels_are_matched_by_sound(tmp_path, two_microphones):
    text = rttm(("SPEAKER_00", 0, 4), ("SPEAKER_01", 4, 8))
    speaking, (said,) = transcribed(tmp_path, two_microphones, "a.rttm", text)
    assert speaking.tolist() == [[0, 1]] * 4 + [[1, 0]] * 8
    assert "SPEAKER_00 is P2, SPEAKER_01 is P1" in said


def test_labels_that_nothing_matches_name_the_setting_that_does(tmp_path):
    text = rttm(("SPEAKER_00", 0, 1), ("SPEAKER_01", 1, 1))
    with pytest.raises(UserError, match='speaker = "SPEAKER_00"'):
        transcribed(tmp_path, PEOPLE, "a.rttm", text)
    people = [
        Participant(id="P1", speaker="SPEAKER_01"),
        Participant(id="P2", speaker="speaker 00"),
    ]
    assert transcribed(tmp_path, people, "a.rttm", text)[0].tolist() == [[0, 1], [1, 0]]
