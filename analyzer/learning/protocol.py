"""The one protocol by which every method is judged: no game or person is on both sides."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

import numpy as np
from msgspec import Struct

from analyzer.learning import results, splits
from analyzer.learning.games import Game, Ints
from analyzer.learning.method import Sample, starting_rates, window_lengths
from analyzer.learning.results import Result, Scores
from analyzer.progress import track
from analyzer.second import Floats
from bridge.errors import UserError

WINDOWS_S = (60, 120, 180, 300, 420, 600, 840)
PERMUTATIONS = 499
FOLDS = 5
QUICK_FOLDS = 40  # for a quick method: one game at a time, so that no lucky split decides
SEED = 0
DECIMALS = 9  # scores that differ by less are tied

T = TypeVar("T")


class Predictor(Protocol[T]):
    def predict(self, samples: Sequence[Sample[T]]) -> dict[str, list[Floats]]: ...


class Evaluation(Struct, kw_only=True):
    results: list[Result]
    by_outcome: list[Result]
    games: int
    players: int
    deceivers: int
    split: str
    permutations: int
    notes: list[str]


class Experiment:
    """Collects methods' scores on the same games, spans and permutations, with seats shuffled."""

    def __init__(
        self,
        games: Sequence[Game],
        windows_s: Sequence[int] = WINDOWS_S,
        *,
        shuffle_roles: bool = False,
    ) -> None:
        if len(games) < splits.MIN_GROUPS:
            raise UserError(
                f"{len(games)} labelled game(s); an evaluation needs {splits.MIN_GROUPS} or more"
            )
        self._rng = rng = np.random.default_rng(SEED)
        self.games = [splits.reseated(g, rng.permutation(len(g.deceiver))) for g in games]
        typical_s = np.median([len(game.index) for game in games])
        windows_s = sorted({window_s for window_s in windows_s if window_s <= typical_s})
        self.spans = [splits.spans(len(game.index), windows_s) for game in games]
        self.groups = splits.groups(self.games)
        roles = splits.labellings(self.games, self.groups, PERMUTATIONS + shuffle_roles, rng)
        self._roles = [labellings[int(shuffle_roles) :] for labellings in roles]
        self._scores: list[Scores] = []
        self._by_person = True
        self.notes = ["The roles were shuffled, so there is nothing to find."] * shuffle_roles

    def measure(self, measure: Callable[[Game, Ints], T], label: str) -> list[T]:
        pairs = track(zip(self.games, self.spans, strict=True), label, len(self.games))
        return [measure(game, spans) for game, spans in pairs]

    def add(self, name: str, scores: Sequence[Floats], *, calibrated: bool = False) -> None:
        """Add each game's scores [w, n] from a method that never saw these roles."""
        rate = np.nanmean(np.hstack([roles[:1] for roles in self._roles]), axis=1)
        bases = [float(starting_rates(game, rate)[0]) * calibrated for game in self.games]
        evidence = [(s[None] - base).round(DECIMALS) for s, base in zip(scores, bases, strict=True)]
        self._scores.append(Scores(name, evidence, bases if calibrated else None, trained=False))

    def cross_validate(
        self,
        fit: Callable[[Sequence[Sample[T]]], Predictor[T]],
        measured: Sequence[T],
        *,
        quick: bool = False,
    ) -> None:
        """Add a method's out-of-fold scores. A `quick` one fits all labellings at once."""
        folds = splits.folds(self.games, self.groups, QUICK_FOLDS if quick else FOLDS)
        roles = [labellings if quick else labellings[0] for labellings in self._roles]
        bases = [0.0] * len(self.games)
        found: dict[str, dict[int, Floats]] = {}
        for fold in track(range(folds.max() + 1), "Folds", folds.max() + 1):
            tested = np.flatnonzero(folds == fold).tolist()
            taught = self._taught(roles, tested)
            rate = np.nanmean(np.atleast_2d(np.hstack(list(taught.values()))), axis=1)
            fitted = fit([self._sample(i, measured, labels) for i, labels in taught.items()])
            test = [self._sample(i, measured, np.full_like(roles[i], np.nan)) for i in tested]
            for name, predictions in fitted.predict(test).items():
                for i, probability in zip(tested, predictions, strict=True):
                    start = starting_rates(self.games[i], rate)
                    bases[i], moved = float(start[0]), probability - start[:, None, None]
                    found.setdefault(name, {})[i] = moved.round(DECIMALS).astype(np.float32)
        for name, evidence in found.items():
            unscored = (
                np.full((len(rate), len(spans), len(game.deceiver)), np.nan)
                for game, spans in zip(self.games, self.spans, strict=True)
            )
            every = [evidence.get(i, blank) for i, blank in enumerate(unscored)]
            self._scores.append(Scores(name, every, bases, trained=True))

    def evaluation(self) -> Evaluation:
        truth = results.Truth(self._roles, list(map(window_lengths, self.spans)), self.groups)
        by_outcome = []
        for won in (True, False):
            chosen = [i for i, game in enumerate(self.games) if game.deceivers_won is won]
            if len(chosen) >= splits.MIN_GROUPS:
                for result in results.table(self._scores, truth, chosen, self._rng):
                    result.outcome = "deceivers won" if won else "deceivers lost"
                    by_outcome.append(result)
        roles = np.hstack([labellings[0] for labellings in self._roles])
        same = "The same people play in most games, so the figures hold for these people only."
        return Evaluation(
            results=results.table(self._scores, truth, range(len(self.games)), self._rng),
            by_outcome=by_outcome,
            games=len(self.games),
            players=int((roles == roles).sum()),
            deceivers=int(np.nansum(roles)),
            split="game and person" if self._by_person else "game",
            permutations=PERMUTATIONS,
            notes=self.notes + [same] * (not self._by_person),
        )

    def _sample(self, game: int, measured: Sequence[T], roles: Floats) -> Sample[T]:
        group = int(self.groups[game])
        return Sample(self.games[game], self.spans[game], measured[game], roles, group)

    def _taught(self, roles: list[Floats], tested: list[int]) -> dict[int, Floats]:
        """Return the training games' roles, without those of anyone in the tested games."""
        met = set().union(*(splits.players(self.games[i]) for i in tested))
        others = {i: labels for i, labels in enumerate(roles) if i not in tested}
        purged = {
            i: np.where([person in met for person in self.games[i].persons], np.nan, labels)
            for i, labels in others.items()
        }
        if {0, 1} <= set(np.atleast_2d(np.hstack(list(purged.values())))[0]):
            return {i: labels for i, labels in purged.items() if not np.isnan(labels).all()}
        self._by_person &= not any(splits.players(self.games[i]) & met for i in others)
        return others
