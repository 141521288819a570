import random

import pytest
from msgspec.structs import replace

from analyzer.engine import ledger
from analyzer.engine.game_state import final_marks, games
from bridge.messages import Mark
from tests.support.games import (
    engine_of,
    events_of,
    names,
    play,
    random_game,
    roles_by_game,
    roster_of,
)

IDS = names(5)
ROSTER = roster_of(IDS, window_s=20)


def marks(*pairs):
    return [Mark(kind=kind, second=second) for second, kind in pairs]


def test_each_game_scores_as_if_cut_out_alone():
    looks, speaking = random_game(0, 5, 200)
    course = marks(
        (10, "start"), (40, "pause"), (55, "resume"), (90, "end"), (120, "start"), (180, "end")
    )
    frames = play(engine_of(ROSTER, final_marks(course)), events_of(IDS, looks, speaking))
    games = {"1": [*range(10, 40), *range(55, 90)], "2": [*range(120, 180)]}

    assert [frame.second for frame in frames if frame.scored] == games["1"] + games["2"]
    for game, seconds in games.items():
        alone = play(engine_of(ROSTER), events_of(IDS, looks[seconds], speaking[seconds]))
        expected = [
            replace(f, second=s, game=game, round="1") for s, f in zip(seconds, alone, strict=True)
        ]
        assert [frames[second] for second in seconds] == expected


def test_the_reveal_is_measured_but_moves_no_score():
    frames = play(engine_of(ROSTER, marks((20, "end"))), events_of(IDS, *random_game(0, 5, 40)))
    last, reveal = frames[19].participants["P1"], frames[39].participants["P1"]
    assert reveal.looks_at is not None
    assert (reveal.suspicion, reveal.talk_s) == (last.suspicion, last.talk_s)
    assert frames[39].networks == frames[19].networks


def test_a_player_is_out_until_the_next_game():
    course = [Mark(kind="out", second=10, participant="P2"), *marks((15, "round"), (20, "start"))]
    frames = play(engine_of(ROSTER, course), events_of(IDS, *random_game(0, 5, 30)))
    assert [frames[s].participants["P2"].suspicion is None for s in (9, 10, 29)] == [0, 1, 0]
    assert [frames[s].round for s in (14, 15, 20)] == [None, "2", "1"]


def test_a_mark_with_no_second_applies_now():
    engine, game = engine_of(ROSTER), events_of(IDS, *random_game(0, 5, 4))
    play(engine, game[:2])
    engine.feed(Mark(kind="pause"))
    assert [frame.scored for frame in play(engine, game[2:])] == [False, False]


def test_the_same_mark_may_be_given_again_after_another():
    course = marks((2, "pause"), (2, "resume"), (2, "pause"))
    assert not play(engine_of(ROSTER, course), events_of(IDS, *random_game(0, 5, 3)))[2].scored


def test_a_game_played_before_the_first_start_keeps_its_number_and_roles():
    roles = [Mark(kind="roles", second=s, deceivers=[id_]) for s, id_ in ((9, "P1"), (30, "P2"))]
    course = final_marks([*marks((8, "end"), (10, "start"), (25, "end")), *roles])
    assert course[0].kind == "end"
    assert roles_by_game(course) == {"1": roles[0], "2": roles[1]}


def test_rounds_played_before_any_start_are_game_1():
    course = marks((30, "round"), (60, "round"), (90, "start"), (120, "round"))
    assert [(game.name, game.start_s, game.end_s) for game in games(course)] == [
        ("1", 0, 90),
        ("2", 90, None),
    ]
    frames = play(engine_of(ROSTER, final_marks(course)), events_of(IDS, *random_game(0, 5, 121)))
    assert all(frame.scored for frame in frames)
    assert [frames[s].round for s in (30, 60, 90, 120)] == ["2", "3", "1", "2"]


def test_roles_name_their_game_and_can_be_corrected_and_cleared():
    course = marks((0, "start"), (10, "end"), (20, "start"))

    def after(*named):
        given = [Mark(kind="roles", second=25, game="1", deceivers=ids) for ids in named]
        return {game: mark.deceivers for game, mark in roles_by_game(course + given).items()}

    assert after(["P1"]) == {"1": ["P1"]}
    assert after(["P1"], ["P2"]) == {"1": ["P2"]}
    assert after(["P1"], []) == {}


@pytest.mark.parametrize("seed", range(6))
def test_late_and_undone_marks_end_in_the_frames_of_marks_made_right(seed, monkeypatch):
    monkeypatch.setattr(ledger, "CHECKPOINT_S", 25)
    rng, game = random.Random(seed), events_of(IDS, *random_game(seed, 5, 110))
    kinds = ["start", "end", "pause", "resume", "round"]
    made = [Mark(kind=rng.choice(kinds), second=s, id=str(s)) for s in rng.sample(range(70), 8)]
    arrivals = [replace(mark, late_until=mark.second + rng.randrange(12)) for mark in made]
    arrivals += [
        Mark(kind="undo", undoes=mark.id, second=95, late_until=rng.randrange(85, 100))
        for mark in made[:3]
    ]
    live, right = (play(engine_of(ROSTER, given), game) for given in (arrivals, made[3:]))
    assert live[100:] == right[100:]
    assert live != right
