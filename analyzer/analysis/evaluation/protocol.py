"""The one protocol by which every method is judged: no game or person is on both sides."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from msgspec import Struct

from analyzer.analysis.dataset.games import LabelledGame
from analyzer.analysis.evaluation import metrics, results, splits
from analyzer.analysis.evaluation.results import Result, Scores
from analyzer.common.arrays import Floats, Ints
from analyzer.common.progress import track
from analyzer.evidence.method import Sample, starting_rates, window_lengths
from bridge.errors import UserError

WINDOWS_S = (60, 120, 180, 300, 420, 600, 840)
PERMUTATIONS = 499
FOLDS = 5
QUICK_FOLDS = 40  # for a quick method: one game at a time, so that no lucky split decides
SEED = 0
DECIMALS = 9  # scores that differ by less are tied
SAME_PEOPLE = "The same people play in most games, so the figures hold for these people only."
NO_PERSONS = (
    'The labels name no "person" in {} of {} games, so those seats count as different people. '
    "If anyone plays in several games, a model can recognise them and the figures may flatter it; "
    'add a column "person" to rule that leak out.'
)


class Predictor[T](Protocol):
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
        games: Sequence[LabelledGame],
        windows_s: Sequence[int] = WINDOWS_S,
        *,
        shuffle_roles: bool = False,
    ) -> None:
        if len(games) < splits.MIN_GROUPS:
            raise UserError(
                f"{len(games)} labelled game(s); an evaluation needs {splits.MIN_GROUPS} or more"
            )
        self._rng = rng = np.random.default_rng(SEED)
        # Play keeps its seats, because the lead passes round them.
        self.games = [
            g if g.play else splits.reseated(g, rng.permutation(len(g.deceiver))) for g in games
        ]
        typical_s = np.median([len(game.index) for game in games])
        windows_s = sorted({window_s for window_s in windows_s if window_s <= typical_s})
        self.spans = [splits.spans(len(game.index), windows_s) for game in games]
        self.groups = splits.groups(self.games)
        roles = splits.labellings(self.games, self.groups, PERMUTATIONS + shuffle_roles, rng)
        self._roles = [labellings[int(shuffle_roles) :] for labellings in roles]
        self._scores: list[Scores] = []
        self._by_person = True
        self.notes = ["The roles were shuffled, so there is nothing to find."] * shuffle_roles

    def measure[T](self, measure: Callable[[LabelledGame, Ints], T], label: str) -> list[T]:
        pairs = track(zip(self.games, self.spans, strict=True), label, len(self.games))
        return [measure(game, spans) for game, spans in pairs]

    def add(self, name: str, scores: Sequence[Floats], *, calibrated: bool = False) -> None:
        """Add each game's scores [w, n] from a method that never saw these roles."""
        rate = np.nanmean(np.hstack([roles[:1] for roles in self._roles]), axis=1)
        bases = [float(starting_rates(game, rate)[0]) * calibrated for game in self.games]
        evidence = [(s[None] - base).round(DECIMALS) for s, base in zip(scores, bases, strict=True)]
        self._scores.append(Scores(name, evidence, bases if calibrated else None, trained=False))

    def add_whole(self, name: str, scores: Sequence[Floats], *, calibrated: bool = False) -> None:
        """Add scores [n] that exist for whole games only."""
        padding = (((len(spans) - 1, 0), (0, 0)) for spans in self.spans)
        pairs = zip(scores, padding, strict=True)
        padded = [np.pad(own[None], pad, constant_values=np.nan) for own, pad in pairs]
        self.add(name, padded, calibrated=calibrated)

    def probabilities(self, name: str) -> list[tuple[Floats, float]]:
        """Return each whole game's probabilities [n] and base rate, if the method gives them."""
        scores = next(scores for scores in self._scores if scores.name == name)
        pairs = zip(scores.evidence, scores.base_rates or (), strict=False)
        return [(base + evidence[0, -1].astype(float), base) for evidence, base in pairs]

    def brier_change(self, first: str, second: str) -> tuple[float, tuple[float, float]]:
        """Return the second method's Brier score less the first's, with its 95% interval."""
        both = zip(self.probabilities(first), self.probabilities(second), self._roles, strict=True)
        changes = [(b - roles[0]) ** 2 - (a - roles[0]) ** 2 for (a, _), (b, _), roles in both]
        sums, rows = np.array([(np.nansum(own), np.isfinite(own).sum()) for own in changes]).T
        draws = metrics.resamples(self.groups, self._rng)
        return float(sums.sum() / rows.sum()), metrics.interval(draws @ sums, draws @ rows)

    def cross_validate[T](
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
        for fold in track(range(count := int(folds.max()) + 1), "Folds", count):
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
        unnamed = sum(not any(row.person for row in game.labels.values()) for game in self.games)
        notes = [SAME_PEOPLE] * (not self._by_person)
        notes += [NO_PERSONS.format(unnamed, len(self.games))] * bool(unnamed)
        return Evaluation(
            results=results.table(self._scores, truth, range(len(self.games)), self._rng),
            by_outcome=by_outcome,
            games=len(self.games),
            players=int((roles == roles).sum()),
            deceivers=int(np.nansum(roles)),
            split="game and person" if self._by_person and not unnamed else "game",
            permutations=PERMUTATIONS,
            notes=self.notes + notes,
        )

    def _sample[T](self, game: int, measured: Sequence[T], roles: Floats) -> Sample[T]:
        group = int(self.groups[game])
        return Sample(self.games[game], self.spans[game], measured[game], roles, group)

    def _taught(self, roles: list[Floats], tested: list[int]) -> dict[int, Floats]:
        """Return the training games' roles, without those of anyone in the tested games."""
        met = set().union(*(splits.players(self.games[i]) for i in tested))
        others = {i: roles[i] for i in sorted({*range(len(roles))} - {*tested})}
        purged = {
            i: np.where([person in met for person in self.games[i].persons], np.nan, labels)
            for i, labels in others.items()
        }
        if {0, 1} <= set(np.atleast_2d(np.hstack(list(purged.values())))[0]):
            return {i: labels for i, labels in purged.items() if not np.isnan(labels).all()}
        self._by_person &= not any(splits.players(self.games[i]) & met for i in others)
        return others
