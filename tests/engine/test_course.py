from msgspec.structs import replace

from analyzer.engine.course import roles_by_game, without_briefing
from bridge.messages import Mark
from tests.support.games import engine_of, events_of, names, play, random_game, roster_of

IDS = names(5)
ROSTER = roster_of(IDS, window_s=20)


def marks(*pairs):
    return [Mark(kind=kind, second=second) for second, kind in pairs]


def test_each_game_scores_as_if_cut_out_alone():
    looks, speaking = random_game(0, 5, 200)
    course = marks(
        (10, "start"), (40, "pause"), (55, "resume"), (90, "end"), (120, "start"), (180, "end")
    )
    frames = play(engine_of(ROSTER, without_briefing(course)), events_of(IDS, looks, speaking))
    games = {"1": [*range(10, 40), *range(55, 90)], "2": [*range(120, 180)]}

    assert [frame.second for frame in frames if frame.scored] == games["1"] + games["2"]
    for game, seconds in games.items():
        alone = play(engine_of(ROSTER), events_of(IDS, looks[seconds], speaking[seconds]))
        expected = [replace(f, second=s, game=game) for s, f in zip(seconds, alone, strict=True)]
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
    assert [frames[s].round for s in (14, 15, 20)] == [None, "1", None]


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
    course = without_briefing([*marks((8, "end"), (10, "start"), (25, "end")), *roles])
    assert course[0].kind == "end"
    assert roles_by_game(course) == {"1": roles[0], "2": roles[1]}
