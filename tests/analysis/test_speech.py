import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from analyzer.analysis.speech import Turn, stretches, turns
from analyzer.setup.meeting import Participant
from analyzer.sources.formats.transcripts import read_turns
from analyzer.sources.formats.turns import speech_by_second


@given(st.lists(st.sampled_from([0, 1, np.nan]) | st.integers(0, 10_000).map(lambda x: x / 1e4)))
def test_stretches_cover_each_seconds_share_exactly(shares):
    found = stretches(np.array(shares, float))
    covered = [
        sum(max(0, min(end, second + 1) - max(start, second)) for start, end in found)
        for second in range(len(shares))
    ]
    np.testing.assert_allclose(covered, np.nan_to_num(shares), atol=1e-9)
    assert (np.diff(np.ravel(found)) > 0).all()


def test_part_seconds_join_the_speech_beside_them():
    assert stretches(np.array([0, 0.3, 1, 0.4, 0.2, 1, 0])) == [(1.7, 3.4), (4.8, 6)]


def test_only_taking_the_floor_is_an_interruption():
    holder = [(0, 5), (5.5, 20)]  # a short pause does not end the turn
    backchannel_and_failed_try = [(2, 2.5), (8, 11)]
    taker = [(18, 30)]
    prompt_reply = [(29.8, 35)]
    assert turns([holder, backchannel_and_failed_try, taker, prompt_reply]) == [
        Turn(0, 0, 20),
        Turn(1, 8, 11),
        Turn(2, 18, 30, interrupts=0),
        Turn(3, 29.8, 35),
    ]


def test_shares_of_seconds_recover_the_turns_of_ami_meetings(data):
    people = [Participant(id=f"P{seat}") for seat in range(1, 5)]
    counts = np.zeros(5, int)
    for path in (data / "ami").glob("*.rttm"):
        spoken = sorted(read_turns(path))
        exact = turns([[t[1:] for t in spoken if t.speaker == person.id] for person in people])
        ours = turns([stretches(shares) for shares in speech_by_second(path, people).values()])
        true, found = ([t for t in each if t.interrupts is not None] for each in (exact, ours))
        matched = sum(
            any(
                (a.seat, a.interrupts) == (b.seat, b.interrupts) and abs(a.start_s - b.start_s) < 1
                for b in true
            )
            for a in found
        )
        counts += (len(exact), len(ours), len(true), len(found), matched)
    print("turns: {} exact, {} ours; interruptions: {} exact, {} ours, {} match".format(*counts))
    assert abs(counts[1] / counts[0] - 1) < 0.05
    assert counts[4] / counts[2:4].max() > 0.8
