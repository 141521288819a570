"""Simulated voices are tied to simulated lips. test_sound.py has real ones."""

import numpy as np
import pytest
from msgspec.structs import replace

from analyzer.engine.attention.voices_whole import others_speak, speaking_of
from bridge.messages import Event, Roster, Seat
from tests.engine.attention.test_speech import f1, lips, mouths, turns, voices
from tests.support import voices as engine


class Talk:
    """People who share one sound, in which voice 7 is the first person's, 8 the second's..."""

    def __init__(self, n):
        rng = np.random.default_rng(3)
        self.truth = turns(n, 120, rng, overlap=0.3)
        power = mouths(self.truth, rng)
        self.faces = lips(power, rng)
        self.room = [
            replace(room, voices={7 + int(seat): [True] * 10 for seat in np.flatnonzero(speaks)})
            for (room,), speaks in zip(voices(power, np.zeros((1, n))), self.truth, strict=True)
        ]

    def listed(self, seen, listed, passes=1):
        seats = [Seat(id=f"P{seat}", microphone="shared") for seat in range(listed)]
        batches = [
            [
                Event(participant="P", second=0, voice=room, face=face if seat < seen else None)
                for seat, face in enumerate(faces[:listed])
            ]
            for room, faces in zip(self.room, self.faces, strict=True)
        ]
        roster = Roster(meeting="m", participants=seats, layout="call")
        return engine.speaking_of(roster, batches, passes)

    def found(self, seen):
        level_db = np.array([room.level_db for room in self.room])
        heard = [room.voices for room in self.room]
        return speaking_of(heard, level_db, [faces[:seen] for faces in self.faces], seen)


@pytest.mark.parametrize("passes", [1, 2])
def test_overlap_is_measured_and_the_one_unseen_person_gets_the_unseen_voice(passes):
    talk = Talk(4)
    assert (talk.truth.sum(axis=1) > 1).sum() >= 16
    assert f1(talk.listed(seen=3, listed=4, passes=passes), talk.truth, since=60) > 0.99


@pytest.mark.parametrize("listed", [3, 4])
def test_two_unseen_voices_go_to_nobody_and_leave_the_others_known(listed):
    talk = Talk(4)
    said, truth = talk.listed(seen=2, listed=listed, passes=2), talk.truth
    assert np.array_equal(said[:, :2], truth[:, :2])
    assert np.isnan(said[truth[:, 2:].any(axis=1), 2:]).all()


def test_a_voice_with_no_face_is_a_person_and_a_voice_stays_with_a_face_out_of_view():
    talk = Talk(3)
    talk.faces[60:] = [[None] * 3] * 60
    assert np.array_equal(talk.found(seen=2), talk.truth)


def test_a_voice_makes_no_new_person_while_a_face_hides_its_lips():
    talk = Talk(2)
    talk.faces = [[first, replace(second, lips=[])] for first, second in talk.faces]
    np.testing.assert_equal(talk.found(seen=2), np.where(talk.truth, [1, np.nan], 0))


def test_lips_overrule_a_voice_that_was_taken_for_anothers():
    talk = Talk(2)
    alone = np.flatnonzero(talk.truth[:, 1] & ~talk.truth[:, 0])[-4:]
    for second in alone:
        talk.room[second].voices = {7: [True] * 10}
    assert talk.found(seen=2)[alone[1:]].tolist() == [[0, 1]] * 3


@pytest.mark.parametrize("n", [1, 2])
def test_one_face_tells_whether_somebody_else_speaks(n):
    talk = Talk(n)
    pairs = zip(talk.room, talk.faces, strict=True)
    events = [Event(participant="P", second=0, voice=room, face=faces[0]) for room, faces in pairs]
    assert others_speak(events) == (n > 1)


def test_a_voice_heard_while_no_face_is_shown_may_be_anyones_who_has_none():
    talk = Talk(2)
    narrated = np.arange(120) >= 100
    for second, room in enumerate(talk.room):
        room.voices = {9: [True] * 10} if narrated[second] else room.voices
        room.voices.pop(8, None)
    talk.faces[100:] = [[None] * 2] * 20
    found = talk.found(seen=2)
    assert found.shape[1] == 2
    assert np.array_equal(np.isnan(found[:, 1]), narrated)


def test_a_second_voice_of_someone_in_profile_makes_no_new_person():
    talk = Talk(1)
    talk.faces[:60] = [[replace(face, lips=[])] for (face,) in talk.faces[:60]]
    for room in talk.room[:60]:
        room.voices = {9: [True] * 10} if room.voices else {}
    expected = np.where(talk.truth & (np.arange(120) < 60)[:, None], np.nan, talk.truth)
    np.testing.assert_equal(talk.found(seen=1), expected)


def test_a_new_voice_that_two_faces_may_have_is_unknown_live():
    talk = Talk(1)
    talk.faces = [[face, face] for (face,) in talk.faces]
    first = np.flatnonzero(talk.truth)[:5]
    assert np.isnan(talk.listed(seen=2, listed=2)[first]).all()
