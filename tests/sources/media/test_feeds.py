"""Who is in which feed, and which sound each person gets."""

import numpy as np
import pytest

from analyzer.setup.meeting import Meeting, Participant
from analyzer.sources.feed import Link
from analyzer.sources.media.feeds import capture_feeds, prepare
from bridge.errors import UserError
from tests.support.media import observed, speech, turns, write


def meeting(*people, **settings):
    seats = [Participant(id=f"P{n}", **own) for n, own in enumerate(people, start=1)]
    return Meeting(id="test", participants=seats, **settings)


def plan(*people, **settings):
    """Return, for each feed, its people and the addresses that it opens."""
    feeds = capture_feeds(meeting(*people, **settings))
    return [(f.participants, sorted(s.address for s in f.sources)) for f in feeds]


def test_each_camera_is_a_feed_and_people_without_media_are_left_out():
    found = plan({"video": "a"}, {}, {"video": "a"}, {"openface": "x.csv"}, {"audio": "b"})
    assert found == [(["P1"], ["a"]), (["P3"], ["a"]), (["P5"], ["b"])]


def test_a_shared_picture_is_one_feed_with_its_sound():
    found = plan({}, {"audio": "lapel"}, {"video": "own"}, video="room")
    assert found == [(["P1", "P2"], ["lapel", "room"]), (["P3"], ["own"])]


def test_a_room_microphone_is_opened_once_and_does_not_join_the_cameras():
    found = plan({"video": "camera:0"}, {"video": "camera:1"}, audio="mic:2")
    assert found == [(["P1"], ["camera:0", "mic:2"]), (["P2"], ["camera:1"])]


def test_people_on_one_interface_are_one_feed():
    people = [{"video": f"camera:{n}", "audio": "mic:2", "audio_channel": n} for n in (1, 2)]
    assert plan(*people) == [(["P1", "P2"], ["camera:1", "camera:2", "mic:2"])]


def test_each_seat_reads_its_channel_of_a_recorder_file(data, tmp_path):
    sound = np.zeros((32_000, 8), np.float32)
    sound[:, 2], sound[:, 7] = turns(2), np.roll(turns(2), 16_000)
    path = tmp_path / "recorder.wav"
    write(path, codec=None, sound=sound, sound_codec="pcm_s24le", layout="7.1")
    table = meeting({"audio_channel": 3}, {"audio_channel": 8}, audio=str(path))
    assert len(capture_feeds(table)) == 2
    assert [speech(events) for events in observed(table).values()] == [[False, True], [True, False]]
    with pytest.raises(UserError, match='"P1" has audio_channel = 9, but the last channel is 8'):
        prepare(meeting({"audio_channel": 9}, audio=str(path)))


def test_a_shared_picture_gives_each_person_a_face_and_all_the_same_sound(data):
    (feed,) = capture_feeds(meeting({}, {}, video=str(data / "group" / "split_screen_two.mp4")))
    left, right = next(feed.events(Link()))
    assert left.face.x[0] < 0 < right.face.x[0]
    assert left.voice is not None
    assert left.voice == right.voice


def test_one_camera_for_two_seats_is_refused():
    with pytest.raises(UserError, match="opens only once"):
        prepare(meeting({"video": "camera:0"}, {"video": "camera:0"}))
