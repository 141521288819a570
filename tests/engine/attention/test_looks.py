"""Look-at on simulated heads and eyes."""

import msgspec
import numpy as np
import pytest

from analyzer.engine.attention.table import TableAttention
from bridge.messages import Event, Face
from tests.support.gazes import (
    FPS,
    TICKS,
    Sitter,
    conversation,
    events_of,
    faces,
    guided,
    judged,
    readings,
    roster_of,
    round_table,
    simulated_events,
)

WARM_UP_S = 60


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def accuracy(events, targets, seat=slice(None), since=WARM_UP_S, **settings):
    looks = readings(roster_of(targets.shape[1], **settings), events).looks
    return np.nanmean(judged(looks, targets)[since:, seat])


@pytest.mark.parametrize(("n", "least"), [(2, 0.9), (4, 0.9), (6, 0.9), (8, 0.85)])
def test_it_calibrates_itself_and_knows_how_sure_it_is(n, least, rng):
    targets, speaking = conversation(n, 180, rng)
    looks, _, calibration = readings(roster_of(n), simulated_events(targets, speaking, rng))
    right = judged(looks, targets)[WARM_UP_S:]
    assert np.nanmean(right) >= least
    assert abs(np.nanmean(looks[WARM_UP_S:].max(axis=2) - right)) < 0.08
    assert calibration[0].max() < 0.3 < 0.7 < calibration[-1].min()


def test_a_wide_look_that_is_measured_too_small_is_recovered(rng):
    targets, speaking = conversation(6, 150, rng)
    short = Sitter(head_share=0.6, eye_gain=0.1, limit_deg=60)  # 60 degrees read as 33
    events = simulated_events(targets, speaking, rng, sitters=[short] * 6)
    right = judged(readings(roster_of(6), events).looks, targets)
    neighbour = np.isin((targets[::TICKS] - np.arange(6)) % 6, (1, 5)) & (targets[::TICKS] >= 0)
    assert np.nanmean(right[WARM_UP_S:][neighbour[WARM_UP_S:]]) > 0.85


def test_someone_who_moves_only_their_eyes_is_read(rng):
    targets, speaking = conversation(4, 150, rng)
    sitters = [Sitter(head_share=0.1, eye_gain=0.7)] * 4
    assert accuracy(simulated_events(targets, speaking, rng, sitters=sitters), targets) > 0.85


@pytest.mark.parametrize("moved", [Sitter(offset_deg=25), Sitter(offset_deg=-12, level_deg=-10)])
def test_it_recovers_from_a_bumped_camera(moved, rng):
    targets, speaking = conversation(6, 280, rng)
    seats = [faces(t, b, Sitter(), rng) for t, b in zip(targets.T, round_table(6), strict=True)]
    seats[0][180:] = faces(targets[:, 0], round_table(6)[0], moved, rng)[180:]
    assert accuracy(events_of(seats, speaking), targets, seat=0, since=220) > 0.85


@pytest.mark.parametrize("avoided", [1, 2, 3, 5])
def test_a_habit_of_avoiding_someone_is_kept(avoided, rng):
    targets, speaking = conversation(6, 240, rng, avoid={(0, avoided)})
    looks = readings(roster_of(6), simulated_events(targets, speaking, rng)).looks[WARM_UP_S:, 0]
    assert looks[:, avoided].mean() < 0.03
    assert looks[speaking[::TICKS][WARM_UP_S:, avoided], avoided].mean() < 0.06


def test_without_the_speaker_cue_speech_changes_no_look(rng):
    targets, speaking = conversation(4, 120, rng)
    events = simulated_events(targets, speaking, rng)
    silent = [[msgspec.structs.replace(e, speaking=0.0) for e in second] for second in events]
    for cue in (True, False):
        told, untold = (readings(roster_of(4, speaker_cue=cue), e).looks for e in (events, silent))
        assert np.array_equal(told, untold) != cue
    assert accuracy(events, targets, speaker_cue=False) > 0.9


def test_guided_looks_settle_it_at_once(rng):
    n, (asked, prompts) = 6, guided(6)
    targets, speaking = conversation(n, len(prompts) + 20, rng)
    targets[: len(asked)] = asked
    sitters = [Sitter(offset_deg=offset, level_deg=25) for offset in (30, -30) * 3]
    events = simulated_events(targets, speaking & False, rng, sitters=sitters)
    reading = readings(roster_of(n), events, prompts)
    assert np.nanmean(judged(reading.looks, targets)[len(prompts) :]) > 0.9
    assert reading.calibration[len(prompts)].min() > 0.7


def test_a_second_pass_is_right_from_the_start(rng):
    targets, speaking = conversation(8, 120, rng)
    events = simulated_events(targets, speaking, rng)
    attention = TableAttention(roster_of(8))
    passes = []
    for _ in range(2):
        looks = np.array([attention.read(second).looks for second in events])
        passes.append(np.nanmean(judged(looks, targets)[:15]))
        attention.rewind()
    assert passes[1] > max(passes[0] + 0.05, 0.85)


def test_a_calibration_that_never_settled_gives_no_looks_in_a_second_pass(rng):
    targets, speaking = conversation(6, 40, rng)
    events = simulated_events(targets, speaking, rng)
    for second in events:
        second[1].face = Face(t_s=[0.0], yaw_deg=[12.0], pitch_deg=[5.0])
    attention = TableAttention(roster_of(6))
    for second in events:
        attention.read(second)
    attention.rewind()
    assert np.isnan(attention.read(events[0]).looks[:, 0]).tolist() == [i == 1 for i in range(6)]
    (notice,) = attention.notices
    assert notice.startswith("P2: gaze calibration never settled")


def test_a_late_joiner_costs_the_others_nothing(rng):
    sitters = [Sitter(offset_deg=offset, level_deg=25) for offset in (25, -25) * 3]
    attention = TableAttention(roster_of(5))
    for second in simulated_events(*conversation(5, 70, rng), rng, sitters=sitters[:5]):
        attention.read(second)
    attention.reseat(roster_of(6))
    targets, speaking = conversation(6, 12, rng)
    after = [attention.read(s) for s in simulated_events(targets, speaking, rng, sitters=sitters)]
    assert np.nanmean(judged(np.array([r.looks for r in after]), targets)[:, :5]) > 0.85
    assert after[0].calibration[5] < 0.1 < 0.4 < after[0].calibration[:5].min()


def test_listeners_who_ignore_the_speaker_are_not_measured_as_watching(rng):
    targets, speaking = conversation(8, 150, rng)[0], conversation(8, 150, rng)[1]
    vague = [Sitter(head_share=0.6, eye_gain=0)] * 8
    events = simulated_events(targets, speaking, rng, sitters=vague)
    told, untold = (
        (readings(roster_of(8, speaker_cue=cue), events).looks[..., :8] * speaking[::TICKS, None])
        .sum(axis=2)[WARM_UP_S:]
        .mean()
        for cue in (True, False)
    )
    assert told == pytest.approx(untold, abs=0.01)


def test_someone_with_no_feed_can_be_looked_at(rng):
    targets, speaking = conversation(4, 120, rng)
    events = [[*second[:3], None] for second in simulated_events(targets, speaking, rng)]
    reading = readings(roster_of(4), events)
    right = judged(reading.looks, targets)[WARM_UP_S:, :3]
    assert np.nanmean(right[targets[::TICKS][WARM_UP_S:, :3] == 3]) > 0.9
    assert np.isnan(reading.looks[:, 3]).all()
    assert np.isnan(reading.calibration[:, 3]).all()


@pytest.fixture
def settled(rng):
    """Return a function that reads a late second of P1, who faces P3, at a settled table."""
    targets, speaking = conversation(4, 90, rng)
    attention = TableAttention(roster_of(4))
    for second in simulated_events(targets, speaking, rng, sitters=[Sitter(head_share=0.5)] * 4):
        attention.read(second)

    def look(**angles):
        angles = {"yaw_deg": [0.0] * FPS, "pitch_deg": [10.0] * FPS} | angles
        face = Face(t_s=[frame / FPS for frame in range(FPS)], **angles)
        event = Event(participant="P1", second=0, face=face)
        return attention.reread([event, None, None, None]).looks[0]

    return look


def test_looking_down_reads_as_the_screen(settled):
    assert settled()[2] > 0.9
    assert settled(pitch_deg=[-10.0] * FPS)[4] > 0.9
    assert settled(pitch_deg=[4.0] * FPS, eye_pitch_deg=[-16.0] * FPS)[4] > 0.8


@pytest.mark.parametrize("pitch", [35.0, 50.0, 80.0])
@pytest.mark.parametrize("yaw", [0.0, 22.0])
def test_a_look_at_the_ceiling_is_away(settled, yaw, pitch):
    assert settled(yaw_deg=[yaw] * FPS, pitch_deg=[pitch] * FPS)[5] > 0.7


def test_a_blink_moves_nothing(settled):
    eyes = [18.0] * FPS
    blink = [*eyes[:3], None, None, None, None, *eyes[7:]]
    steady = settled(yaw_deg=[22.0] * FPS, eye_yaw_deg=eyes)
    assert steady[3] > 0.9
    assert settled(yaw_deg=[22.0] * FPS, eye_yaw_deg=blink) == pytest.approx(steady, abs=1e-6)


def test_a_second_is_shared_between_two_looks(settled):
    looks = settled(yaw_deg=[-22.0] * 4 + [22.0] * 6, eye_yaw_deg=[-18.0] * 4 + [18.0] * 6)
    assert looks[[1, 3]] == pytest.approx([0.4, 0.6], abs=0.05)
