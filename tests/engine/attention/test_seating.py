"""Seat order, mirrored cameras and guided calibration, on simulated heads."""

from functools import cache

import numpy as np
import pytest
from msgspec.structs import replace

from analyzer.engine.attention.table import TableAttention
from tests.support.gazes import (
    SCREEN,
    TICKS,
    Sitter,
    conversation,
    guided,
    in_mirror,
    judged,
    roster_of,
    simulated_events,
)

SECONDS, FOUND_S = 80, 55


@cache
def table(n):
    rng = np.random.default_rng(n)
    targets, speaking = conversation(n, SECONDS, rng, watching=0.6)  # as in real meetings
    return targets, simulated_events(targets, speaking, rng)


def read(events, order, mirror=None, prompts=(), passes=1, **settings):
    """List people in an order. Return the attention, and the looks in the true order."""
    n = len(order)
    roster = roster_of(n, **settings)
    attention = TableAttention(
        replace(roster, participants=[roster.participants[i] for i in order])
    )
    listed = [[in_mirror(s[i]) if i == mirror else s[i] for i in order] for s in events]
    prompts = [*prompts, *[None] * (len(events) - len(prompts))]
    for done in range(passes):
        if done:
            attention.rewind()
        looks = np.array(
            [attention.read(*pair).looks for pair in zip(listed, prompts, strict=True)]
        )
    true = np.argsort(order).tolist()
    return attention, looks[:, true][:, :, [*true, n, n + 1]]


@pytest.mark.parametrize("order", [[0, 3, 2, 1], [0, 2, 1, 3], [0, 4, 3, 2, 1], [0, 3, 1, 5, 2, 4]])
def test_an_order_that_was_only_assumed_is_corrected_and_said(order):
    targets, events = table(n := len(order))
    attention, looks = read(events, order, order_stated=False)
    names = [f"P{seat + 1}" for seat in range(n)]
    assert np.nanmean(judged(looks, targets)[FOUND_S:]) > 0.85
    assert attention.proposed_order == names
    (notice,) = attention.notices
    assert "corrected" in notice
    assert ", ".join(names) in notice


def test_a_stated_order_that_is_wrong_gives_the_cure_and_no_looks():
    attention, looks = read(table(4)[1], [0, 3, 2, 1])
    assert np.isnan(looks[FOUND_S:]).all()
    (notice,) = attention.notices
    assert "P1, P2, P3, P4. List them in that order" in notice


@pytest.mark.parametrize("stated", [True, False])
def test_a_second_pass_knows_the_order_from_the_start(stated):
    targets, events = table(4)
    _, looks = read(events, [0, 3, 2, 1], passes=2, order_stated=stated)
    assert np.isnan(looks).all() if stated else np.nanmean(judged(looks, targets)[:20]) > 0.9


def test_the_proposed_order_cures_it_at_once():
    targets, events = table(4)
    attention, _ = read(events[:FOUND_S], [0, 3, 2, 1])
    attention.reseat(roster_of(4))
    readings = [attention.read(second) for second in events[FOUND_S:]]
    looks = np.array([reading.looks for reading in readings])
    assert np.nanmean(judged(looks, targets[TICKS * FOUND_S :])) > 0.9
    assert readings[0].calibration.min() > 0.7
    assert (attention.notices, attention.proposed_order) == ([], None)


@pytest.mark.parametrize("stated", [True, False])
def test_one_mirrored_camera(stated):
    targets, events = table(5)
    attention, looks = read(events, range(5), mirror=2, order_stated=stated)
    (notice,) = attention.notices
    assert notice.startswith("P3: the camera seems to show a mirror image")
    assert ("`mirrored`" in notice) == stated
    assert np.isnan(looks[-10:]).all(axis=(0, 2)).tolist() == [False, False, stated, False, False]
    assert stated or np.nanmean(judged(looks, targets)[FOUND_S:, 2]) > 0.85


@pytest.mark.parametrize("n", [3, 4, 6])
@pytest.mark.parametrize("watching", [True, False])
def test_a_table_that_is_set_up_rightly_is_left_alone(n, watching):
    rng = np.random.default_rng(10 + n)
    targets, speaking = conversation(n, 60, rng)
    speaking = speaking if watching else conversation(n, 60, rng)[1]
    attention = TableAttention(roster_of(n, order_stated=False))
    for second in simulated_events(targets, speaking, rng):
        attention.read(second)
        assert not attention.notices


def test_each_person_gets_a_verdict_on_their_guided_calibration():
    rng = np.random.default_rng(0)
    targets, prompts = guided(6)
    targets[:, 2] = SCREEN  # P3 reads on
    targets[:, 3] = np.resize(np.repeat([5, SCREEN, 0, 2, 4, 1, 2], 4 * TICKS), len(targets))
    sitters = [Sitter(offset_deg=20)] * 6
    events = simulated_events(targets, targets > 9, rng, sitters=sitters)
    for second in events:
        second[1].face = None  # P2's camera is black
        second[2].face = events[0][2].face
    attention, _ = read(events, range(6), prompts=prompts)
    outcomes = {verdict.participant: verdict.outcome for verdict in attention.verdicts}
    assert list(outcomes.values()) == ["good", "unseen", "still", "unclear", "good", "good"]
    assert "Uncover the camera" in attention.verdicts[1].words
    attention.read(events[0], "P1")
    assert not attention.verdicts


def test_black_cameras_get_their_verdicts_too():
    attention = TableAttention(roster_of(3))
    for prompt in guided(3)[1]:
        attention.read([None] * 3, prompt)
    assert [verdict.outcome for verdict in attention.verdicts] == ["unseen"] * 3


@pytest.mark.parametrize(
    ("order", "mirror", "wrong"), [([0, 3, 2, 1], None, [0, 1, 2, 3]), (range(4), 1, [1])]
)
def test_guided_calibration_finds_a_wrong_order_or_a_mirror(order, mirror, wrong):
    targets, prompts = guided(4)
    events = simulated_events(
        targets, targets > 9, np.random.default_rng(1), sitters=[Sitter()] * 4
    )
    attention, _ = read(events, order, mirror, prompts)
    expected = ["seating" if seat in wrong else "good" for seat in range(4)]
    assert [verdict.outcome for verdict in attention.verdicts] == expected
