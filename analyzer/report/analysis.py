"""A meeting's results as tidy tables and graphs."""

from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import networkx as nx
import numpy as np
import pandas as pd

from analyzer.graph.standing import NETWORKS
from analyzer.report.history import History
from analyzer.report.measures import Measures, known_sum, measure
from bridge.errors import UserError
from bridge.messages import Roster

Network = Literal["look_at", "speak_to", "listen_to"]
TABLES = ("people", "pairs", "rounds", "round_pairs", "turns", "seconds", "looks")
SCORES = ("suspicion", "suspicion_low", "suspicion_high", "deception_rank")
DECIMALS = 5  # a look-at table is read to six, so the sixth holds rounding error


class Analysis:
    """Each table is built when it is first read. A missing value is unknown, never zero."""

    def __init__(self, history: History) -> None:
        if not history.games:
            raise UserError(
                f'meeting "{history.roster.meeting}": the marks leave none of its '
                f"{len(history.seconds)} seconds in play"
            )
        self.history = history

    def __repr__(self) -> str:
        return f"<Analysis of {self.roster.meeting!r}: {self.roster.ids}, games {self.games}>"

    @property
    def roster(self) -> Roster:
        return self.history.roster

    @property
    def games(self) -> list[str]:
        return [span.game for span in self.history.games]

    @cached_property
    def people(self) -> pd.DataFrame:
        """A row for each game and person."""
        return _stacked([self._people(measures) for measures in self._by_game])

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """A row for each game and ordered pair of people."""
        return _stacked([self._pairs(measures) for measures in self._by_game])

    @cached_property
    def rounds(self) -> pd.DataFrame:
        """A row for each game, round and person."""
        return _stacked([self._people(measures) for measures in self._by_round])

    @cached_property
    def round_pairs(self) -> pd.DataFrame:
        """A row for each game, round and ordered pair of people."""
        return _stacked([self._pairs(measures) for measures in self._by_round])

    @cached_property
    def turns(self) -> pd.DataFrame:
        """A row for each turn at speaking."""
        ids: dict[int | None, str] = dict(enumerate(self.roster.ids))
        rows = [
            (self.roster.meeting, of.span.game, of.span.round, ids[seat], start, end, ids.get(to))
            for of in self._by_round
            for seat, start, end, to in of.turns
        ]
        kinds = dict.fromkeys(("meeting", "game", "round", "participant"), "string")
        kinds |= {"start_s": "float64", "end_s": "float64", "interrupts": "string"}
        return pd.DataFrame(rows, columns=list(kinds)).astype(kinds)

    @cached_property
    def seconds(self) -> pd.DataFrame:
        """A row for each second and person, pauses included."""
        history = self.history
        length, n = history.speaking.shape
        probability = history.looks.max(axis=2)
        likeliest = np.where(np.isnan(probability), -1, history.looks.argmax(axis=2))
        others = np.where(np.eye(n, dtype=bool), np.nan, history.looks[:, :, :n])
        return pd.DataFrame(
            {
                **self._when(*np.divmod(np.arange(length * n), n)),
                "present": history.present.ravel(),
                "speaking": history.speaking.ravel(),
                "looks_at": _named(likeliest.ravel(), history.targets),
                "probability": probability.ravel(),
                "watched": known_sum(others, axis=1).ravel(),
                **dict(zip(SCORES, history.scores.reshape(length * n, -1).T, strict=True)),
            }
        ).round(DECIMALS)

    @cached_property
    def looks(self) -> pd.DataFrame:
        """A row for each second, person and target that has any probability."""
        looks = self.history.looks.round(DECIMALS)
        second, seat, target = np.nonzero(looks > 0)
        return pd.DataFrame(
            {
                **self._when(second, seat),
                "target": _named(target, self.history.targets),
                "probability": looks[second, seat, target],
            }
        )

    def graph(self, network: Network = "look_at", game: str | None = None) -> "nx.DiGraph[str]":
        """Return a game's mean network. `game` may be left out if there is only one.

        Nodes and edges carry the columns of `people` and `pairs`, and `weight` is the chosen
        network. An edge that was never measured is absent; one that was measured as 0 is there.
        """
        if network not in NETWORKS:
            raise UserError(f'no network "{network}"; use one of {", ".join(NETWORKS)}')
        if game is None and len(self.games) == 1:
            game = self.games[0]
        if game not in self.games:
            raise UserError(f"choose one of the games with game=: {self.games}")
        graph: nx.DiGraph[str] = nx.DiGraph(
            meeting=self.roster.meeting, game=game, network=network, simulated=self.roster.simulated
        )
        for person in _known(self.people, game):
            graph.add_node(person.pop("participant"), label=person["name"], **person)
        for pair in _known(self.pairs, game):
            if network in pair:
                ends = pair.pop("participant"), pair.pop("target")
                graph.add_edge(*ends, weight=pair[network], **pair)
        return graph

    def write_report(self, path: str | Path) -> None:
        """Write one self-contained HTML file. It replaces nothing but an earlier report."""
        from analyzer.report.page import write_page

        write_page(self.history, self._by_game, Path(path))

    @cached_property
    def _by_game(self) -> list[Measures]:
        return [measure(self.history, span) for span in self.history.games]

    @cached_property
    def _by_round(self) -> list[Measures]:
        return [measure(self.history, span) for span in self.history.rounds]

    def _where(self, measures: Measures) -> dict[str, str]:
        span = measures.span
        place = {"meeting": self.roster.meeting, "game": span.game}
        return place if span.round is None else {**place, "round": span.round}

    def _people(self, measures: Measures) -> pd.DataFrame:
        seats, roles = self.roster.participants, self.history.roles.get(measures.span.game, {})
        return pd.DataFrame(
            {
                **self._where(measures),
                "participant": self.roster.ids,
                "name": self.history.names,
                "player": [seat.player for seat in seats],
                "deceiver": pd.array([roles.get(seat.id) for seat in seats], dtype="boolean"),
                "simulated": self.roster.simulated,
                "seconds": len(measures.span.indices),
                **measures.people,
            }
        )

    def _pairs(self, measures: Measures) -> pd.DataFrame:
        ids = np.array(self.roster.ids, dtype=object)
        rows, columns = np.nonzero(~np.eye(len(ids), dtype=bool))
        return pd.DataFrame(
            {
                **self._where(measures),
                "participant": ids[rows],
                "target": ids[columns],
                "seconds": len(measures.span.indices),
                **{name: matrix[rows, columns] for name, matrix in measures.pairs.items()},
            }
        )

    def _when(self, second: np.ndarray, seat: np.ndarray) -> dict[str, Any]:
        """Return the key columns for rows of these seconds and seats. A pause is in no game."""
        games, rounds = np.full((2, len(self.history.seconds)), None)
        for span in self.history.rounds:
            games[span.indices], rounds[span.indices] = span.game, span.round
        return {
            "meeting": _named(np.zeros_like(seat), [self.roster.meeting]),
            "game": pd.Categorical(games, categories=self.games)[second],
            "round": pd.Categorical(rounds)[second],
            "second": second,
            "scored": pd.notna(games)[second],
            "participant": _named(seat, self.roster.ids),
        }


def _named(codes: np.ndarray, names: list[str]) -> "pd.Categorical[str]":
    return pd.Categorical.from_codes(codes, pd.Index(names))


def _stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, ignore_index=True).round(DECIMALS)


def _known(table: pd.DataFrame, game: str) -> list[dict[str, Any]]:
    rows = table[table["game"] == game].drop(columns=["meeting", "game"]).to_dict("records")
    return [{str(name): value for name, value in row.items() if pd.notna(value)} for row in rows]
