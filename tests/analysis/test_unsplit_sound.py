from analyzer import analyze
from bridge.messages import Event, Seat, Voice
from tests.support.games import roster_of
from tests.support.recordings import write_recording


def test_interruptions_are_unknown_in_a_shared_sound_that_was_never_split(tmp_path):
    seats = [Seat(id=id_, microphone="shared") for id_ in "AB"]
    silence = Voice(probability=[0.0] * 10, level_db=[-70.0] * 10)
    batches = [[Event(participant=id_, second=s, voice=silence) for id_ in "AB"] for s in range(9)]
    path = write_recording(tmp_path / "call.jsonl", roster_of(seats, layout="call"), batches)
    people = analyze(path).people
    assert people["talk_s"].tolist() == [0, 0]
    assert people["interruptions"].isna().all()
