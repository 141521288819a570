import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from numpy.testing import assert_array_equal

from analyzer.engine.core import Close
from bridge.messages import Event, Seat
from tests.support.games import engine_of, events_of, names, play, random_game, roster_of

IDS = names(4)


def batches(seed=0, seconds=30, ids=IDS):
    return events_of(ids, *random_game(seed, len(ids), seconds))


@settings(max_examples=10)
@given(st.integers(0, 2**32))
def test_repeats_and_disorder_change_no_frame(seed):
    game = batches(seed)
    jumbled = [event for batch in game for event in batch] * 2
    random.Random(seed).shuffle(jumbled)
    frames = play(engine_of(roster_of(IDS)), [jumbled, *game[:-1]])
    assert frames == play(engine_of(roster_of(IDS)), game)


def test_a_late_event_amends_the_totals_once_and_no_frame():
    game = batches()
    on_time, late = (engine_of(roster_of(IDS, window_s=25)) for _ in range(2))
    play(on_time, game)
    frames = play(late, [batch[1:] if 2 <= s < 12 else batch for s, batch in enumerate(game)])
    for batch in game[2:12] * 2:
        assert late.feed(batch[0]) is None

    assert not frames[5].participants["P1"].present
    assert frames[5].participants["P1"].looks_at is None
    assert_array_equal(late.evidence.totals.totals_s(), on_time.evidence.totals.totals_s())
    assert_array_equal(late.evidence.totals.talk_s(), on_time.evidence.totals.talk_s())
    assert_array_equal(late.evidence.window.means(), on_time.evidence.window.means())
    assert_array_equal(late.evidence.window.gaze_entropy(), on_time.evidence.window.gaze_entropy())


def test_a_second_closes_once():
    engine = engine_of(roster_of(IDS))
    assert engine.feed(Close(0)).second == 0
    assert engine.feed(Close(0)) is None


def test_a_stranger_disturbs_nothing_and_a_look_at_one_is_unknown():
    events = [
        Event(participant="P9", second=0, looks_at={"P1": 1}),
        Event(participant="P1", second=0, looks_at={"P9": 0.25, "P1": 0.25, "P2": 0.25}),
    ]
    (frame,) = play(engine_of(roster_of(IDS)), [events])
    assert list(frame.participants) == IDS
    assert frame.participants["P1"].looks_at is None


@settings(max_examples=10)
@given(st.integers(0, 2**32), st.permutations(range(5)))
def test_renaming_and_reordering_change_no_score(seed, order):
    looks, speaking = random_game(seed, 5, 40)
    renamed = [f"seat {9 - seat}" for seat in order]
    moved = looks[:, order][:, :, [*order, 5, 6]], speaking[:, order]
    before = play(engine_of(roster_of(names(5))), events_of(names(5), looks, speaking))
    after = play(engine_of(roster_of(renamed)), events_of(renamed, *moved))
    for old, new in zip(before, after, strict=True):
        for seat, name in zip(order, renamed, strict=True):
            one, other = old.participants[f"P{seat + 1}"], new.participants[name]
            assert other.suspicion == pytest.approx(one.suspicion, abs=1.1e-4)  # frames are rounded
            assert other.deception_rank == pytest.approx(one.deception_rank, abs=1.1e-4)
            assert other.liar_rank == one.liar_rank


def test_two_people_are_measured_but_not_scored():
    frame = play(engine_of(roster_of(IDS[:2])), batches(ids=IDS[:2]))[-1]
    for score in frame.participants.values():
        assert score.suspicion is None and score.unscored == "fewer than three players"
        assert score.looks_at and score.talk_s


def test_people_join_and_leave():
    engine = engine_of(roster_of(IDS, window_s=10))
    game = batches(seconds=60)
    frames = play(engine, [b[:2] for b in game[:20]] + game[20:40] + [b[1:] for b in game[40:]])
    assert frames[19].participants["P1"].suspicion is None
    assert all(score.suspicion is not None for score in frames[39].participants.values())
    gone = frames[59].participants["P1"]
    assert (gone.present, gone.deception_rank, gone.speaking) == (False, None, None)
    assert gone.talk_s == frames[39].participants["P1"].talk_s


def test_a_new_roster_keeps_the_totals_of_those_who_stay():
    engine = engine_of(roster_of(IDS, window_s=10))
    before = play(engine, batches())[-1]
    ids = ["P3", "P5", "P1", "P2"]
    engine.feed(roster_of(ids, window_s=10))
    looks, speaking = random_game(1, 4, 15)
    after = play(engine, events_of(ids, looks, speaking, first=30))[-1]
    fresh = play(engine_of(roster_of(ids, window_s=10)), events_of(ids, looks, speaking))[-1]

    assert list(after.participants) == ids
    assert replace(after.networks, game_look_at_s=[]) == replace(fresh.networks, game_look_at_s=[])
    assert (
        after.participants["P3"].talk_s == before.participants["P3"].talk_s + speaking[:, 0].sum()
    )
    assert after.participants["P5"].talk_s == speaking[:, 1].sum()


def test_a_moderator_is_watched_and_speaks_but_is_no_suspect():
    roster = roster_of([Seat(id="P1", player=False), *IDS[1:]])
    scores = play(engine_of(roster), batches())[-1].participants
    host = scores.pop("P1")
    assert (host.suspicion, host.deception_rank, host.unscored) == (None, None, "not a player")
    assert host.watched_s > 0 and host.talk_s > 0
    assert np.isclose(sum(score.deception_rank for score in scores.values()), 1, atol=1e-3)


def test_someone_with_no_feed_can_still_be_watched():
    roster = roster_of([Seat(id="P1", player=False), *IDS[1:]])
    frame = play(engine_of(roster), [batch[1:] for batch in batches()])[-1]
    assert frame.participants["P1"].watched_s > 0
    assert frame.networks.look_at[1][0] > 0
