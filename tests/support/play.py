"""Marks of play, written briefly. A digit stands for that player: "14" is P1 and P4."""

from bridge.messages import Mark
from tests.support.games import names, roster_of


def ids(digits):
    return [f"P{digit}" for digit in digits]


def team(leader, members):
    return Mark(kind="team", participant=f"P{leader}" if leader else None, team=ids(members))


def vote(approve):
    return Mark(kind="vote", approve=ids(approve))


def mission(fails):
    return Mark(kind="mission", fails=fails)


def out(player, role=None):
    return Mark(kind="out", participant=f"P{player}", role=role)


def timed(*marks, first=1):
    """Give each mark the next second."""
    for second, mark in enumerate(marks, start=first):
        mark.second = second
    return list(marks)


def table(players, **settings):
    return roster_of(names(players), **{"game": "resistance", **settings})
