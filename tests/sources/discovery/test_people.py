"""Gathering stints into people, on made-up prints."""

import itertools

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from analyzer.perception.picture import Window
from analyzer.perception.survey.people import find_people
from analyzer.perception.survey.stints import Stint

LOOKS = np.random.default_rng(0).normal(0, 2, (6, 6, 32)).astype(np.float32)
NUMBERS = itertools.count()


def stint(who, start_s, length_s, tile=0, side=100, **more):
    end_s, place = start_s + length_s - 0.1, Window(300 * tile, 100, side)
    usual = {"moved_s": end_s, "lively": True, "views": [LOOKS[who]]}
    return Stint(next(NUMBERS), start_s, place, end_s, place, (0, start_s, place), **usual | more)


def groups(people):
    return {person.numbers for person in people}


@settings(max_examples=25, deadline=None)
@given(st.lists(st.lists(st.integers(0, 5), unique=True), min_size=1, max_size=30))
def test_everyone_keeps_their_identity_through_any_scenes(scenes):
    stints, truth = [], {}
    for index, scene in enumerate(scenes):
        for tile, who in enumerate(scene):
            stints.append(stint(who, 3 * index, 3, tile))
            truth.setdefault(who, set()).add(stints[-1].number)
    assert groups(find_people(stints, 3 * len(scenes))) == set(map(frozenset, truth.values()))


def test_twins_side_by_side_are_two_and_a_speaker_with_their_thumbnail_is_one():
    assert len(find_people([stint(0, 0, 9), stint(0, 0, 9, tile=1)], 9)) == 2
    assert len(find_people([stint(0, 0, 9), stint(0, 0, 9, tile=1, side=40)], 9)) == 1


def test_photographs_and_passers_by_are_nobody():
    person = stint(0, 0, 60)
    photograph = stint(1, 0, 1.5, tile=1, moved_s=None, lively=False)
    poster_in_a_pan = stint(2, 0, 60, tile=2, lively=False)
    passer = stint(3, 10, 1, tile=3)
    assert groups(find_people([person, photograph, poster_in_a_pan, passer], 60)) == {
        frozenset([person.number])
    }
    assert find_people([photograph], 2) == []


def test_a_banner_that_stirs_only_while_the_codec_sharpens_it_is_nobody():
    person, banner = stint(0, 3, 57), stint(1, 0, 3, moved_s=0.6)
    assert groups(find_people([person, banner], 60)) == {frozenset([person.number])}
