"""Fits one channel: its features, its bank of reference games, and a classifier."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from analyzer.common.arrays import Bools, Floats, Ints
from analyzer.evidence.liarornot.experts import Expert, ranked
from analyzer.evidence.liarornot.fitting.channels import ChannelView
from analyzer.evidence.liarornot.fitting.classifiers import CLASSIFIERS

MIN_A_ROLE = 2  # players
MAX_BANK_GAMES = 50  # the paper has 44, and each one widens the classifier's input
CANDIDATES = list(product((False, True), CLASSIFIERS))  # with LiarRank or not, and a classifier


@dataclass
class Players:
    """The labelled players of the training games."""

    deceiver: Floats  # [player]
    groups: Ints  # [player] no split divides one
    tables: Ints  # [player] which reference game they belong to


@dataclass
class Selected:
    """A channel's features, as chosen from some of the players."""

    channel: str
    view: ChannelView
    x: Floats  # [player chosen from, feature]
    deceiver: Floats
    bank: Floats

    def expert(self, candidate: int) -> Expert:
        liar_rank, classifier = CANDIDATES[candidate]
        x = ranked(self.x, self.bank) if liar_rank else self.x
        return Expert(
            channel=self.channel,
            features=self.view.features,
            bank=self.bank,
            liar_rank=liar_rank,
            classifier=CLASSIFIERS[classifier](x, self.deceiver),
        )


def select(
    channel: str, views: list[ChannelView], players: Players, among: Bools
) -> Selected | None:
    """Return None if too few of those players have the channel."""
    choices = [view.best(among, players.deceiver, players.groups) for view in views]
    best = int(np.argmax([choice.merit for choice in choices]))
    view = views[best].narrowed(choices[best].columns)
    among = among & np.isfinite(view.x).all(axis=1)
    x, deceiver = view.x[among], players.deceiver[among]
    if min(deceiver.sum(), (1 - deceiver).sum()) < MIN_A_ROLE:
        return None
    return Selected(channel, view, x, deceiver, reference_bank(x, players.tables[among]))


def reference_bank(x: Floats, tables: Ints) -> Floats:
    """Return [game, player, feature], padded with NaN. Sorting unties the values from people."""
    numbers = np.unique(tables)
    numbers = numbers[
        np.linspace(0, len(numbers) - 1, min(len(numbers), MAX_BANK_GAMES), dtype=int)
    ]
    games = [np.sort(x[tables == number], axis=0) for number in numbers]
    bank = np.full((len(games), max(map(len, games)), x.shape[1]), np.nan)
    for place, game in zip(bank, games, strict=True):
        place[: len(game)] = game
    return bank


def left_out_scores(
    channel: str, views: list[ChannelView], players: Players, folds: Ints
) -> Floats:
    """Return [player, CANDIDATES], each from features, a bank and a fit that never saw its fold."""
    scores = np.full((len(folds), len(CANDIDATES)), np.nan)
    for fold in np.unique(folds):
        held = folds == fold
        if selected := select(channel, views, players, ~held):
            for candidate in range(len(CANDIDATES)):
                scores[held, candidate] = selected.expert(candidate).score(selected.view.x[held])
    return scores
