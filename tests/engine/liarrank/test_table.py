import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analyzer.engine.core import Close, Engine
from analyzer.engine.liarrank.table import TableHistograms
from analyzer.evidence.load import load_model
from tests.support.liars import acted_game, face, roster_of, second_of


def smiling(*levels):
    return [None if level is None else face({"au12": [level]}, frames=1) for level in levels]


def summaries(seconds, suspects=None, **settings):
    n = len(seconds[0].ids)
    table = TableHistograms(roster_of(n, **settings))
    for second in seconds:
        table.add(second)
    return table.summaries(np.ones(n, bool) if suspects is None else np.array(suspects, bool))


def smile_ranks(found):
    return [(summary.ranks or {}).get("smile") for summary in found]


def test_ties_share_the_best_rank_and_unknown_has_none():
    found = summaries([second_of(0, smiling(0.5, 0.9, 0.5, None, 0.0))])
    assert smile_ranks(found) == [2, 1, 2, None, 4]
    assert found[3] == ({}, None)
    assert found[1].histograms == {"smile": [0, 0, 0, 0, 1], "head_turn_deg": [1, 0, 0, 0, 0]}


def test_only_suspects_are_ranked_and_never_alone():
    seconds = [second_of(0, smiling(0.9, 0.5, 0.1))]
    assert smile_ranks(summaries(seconds, [0, 1, 1])) == [None, 1, 2]
    assert smile_ranks(summaries(seconds, [0, 0, 1])) == [None] * 3


def test_a_lost_face_does_not_lower_the_mean():
    seconds = [second_of(0, smiling(0.6, 0.5)), second_of(1, smiling(None, 0.5))]
    assert smile_ranks(summaries(seconds)) == [1, 2]


def test_without_faces_it_ranks_gaze_and_speech():
    looks = np.array([[0, 1, 0, 0, 0], [0.5, 0, 0, 0.5, 0], [np.nan] * 5])
    found = summaries([second_of(0, [None] * 3, looks=looks, speaking=[0, 1, np.nan])])
    assert [summary.ranks for summary in found] == [
        {"speaking": 2, "watched": 2, "screen": 2},
        {"speaking": 1, "watched": 1, "screen": 1},
        {"watched": 3},
    ]


def test_the_papers_sampling_counts_scored_seconds():
    indices = [*range(5), *range(100, 160)]
    seconds = [second_of(i, smiling(t % 30 / 30)) for t, i in enumerate(indices)]
    assert summaries(seconds, sampling="paper")[0].histograms["smile"] == [17, 8, 0, 0, 0]
    assert sum(summaries(seconds)[0].histograms["smile"]) == 65


@settings(max_examples=20)
@given(st.integers(0, 1000), st.permutations(range(5)))
def test_seat_order_changes_nothing(seed, order):
    rng = np.random.default_rng(seed)
    plain, moved = [], []
    for t in range(6):
        looks = rng.multinomial(10, np.ones(7) / 7, 5) / 10
        faces = smiling(*rng.integers(0, 3, 5) / 10)
        plain.append(second_of(t, faces, looks=looks))
        reordered = looks[order][:, [*order, 5, 6]]
        moved.append(second_of(t, [faces[seat] for seat in order], looks=reordered))
    assert summaries(moved) == [summaries(plain)[seat] for seat in order]


def test_people_keep_their_counts_when_seats_change():
    table = TableHistograms(roster_of(3))
    table.add(second_of(0, smiling(0.1, 0.5, 0.9)))
    table.reseat([2, None, 0])
    table.add(second_of(1, smiling(None, 0.3, None)))
    assert smile_ranks(table.summaries(np.ones(3, bool))) == [1, 2, 3]


@pytest.mark.parametrize("sampling", ["all", "paper"])
def test_late_events_count_as_if_they_had_been_on_time(sampling):
    roster, batches, _ = acted_game(0, seconds=40, sampling=sampling)

    def last_frame(late):
        engine = Engine(roster, load_model())
        for index, batch in enumerate(batches):
            for event in batch[index in late :]:
                engine.feed(event)
            engine.feed(Close(index))
        for index in late:
            engine.feed(batches[index][0])
        scores = engine.feed(Close(len(batches))).participants.values()
        return [(score.histograms, score.liar_rank) for score in scores]

    assert last_frame(late=range(5, 35)) == last_frame(late=())
    assert last_frame(late=())[0][1].keys() >= {"smile", "watched", "speaking"}
