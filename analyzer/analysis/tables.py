"""A meeting's results as tidy tables and graphs."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from analyzer.analysis.codebook import codebook
from analyzer.analysis.measures import Measures, game_turns, measure, why_unknown
from analyzer.analysis.reading import read_timeline
from analyzer.analysis.roles import label_games
from analyzer.analysis.speech import Turn
from analyzer.engine.graph.deceptionrank import known_sum
from analyzer.engine.graph.measures import NETWORKS
from analyzer.engine.scoring import Model
from analyzer.engine.timeline import SCORES, Timeline
from analyzer.evidence.kinds import OWN_TABLES
from analyzer.setup.labels import Label
from analyzer.sources.opening import Source
from bridge.errors import UserError
from bridge.messages import Roster

if TYPE_CHECKING:
    import networkx as nx

Network = Literal["look_at", "speak_to", "listen_to"]
TABLES = ("people", "pairs", "rounds", "round_pairs", "turns", "seconds", "looks")
DECIMALS = 5  # a look-at table is read to six, so the sixth holds rounding error


class TimelineTables:
    """Each table is built when it is first read. A missing value is unknown, never zero."""

    def __init__(self, timeline: Timeline) -> None:
        if not timeline.games:
            raise UserError(
                f'meeting "{timeline.roster.meeting}": the marks leave none of its '
                f"{timeline.length_s} seconds in play"
            )
        self.timeline = timeline

    def __repr__(self) -> str:
        return f"<Analysis of {self.roster.meeting!r}: {self.roster.ids}, games {self.games}>"

    @property
    def roster(self) -> Roster:
        return self.timeline.roster

    @property
    def games(self) -> list[str]:
        return [span.game for span in self.timeline.games]

    @cached_property
    def people(self) -> pd.DataFrame:
        """A row for each game and person."""
        return _stacked([self._people(measures) for measures in self.by_game])

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """A row for each game and ordered pair of people."""
        return _stacked([self._pairs(measures) for measures in self.by_game])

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
        timeline = self.timeline
        length, n = timeline.speaking.shape
        probability = timeline.looks.max(axis=2)
        likeliest = np.where(np.isnan(probability), -1, timeline.looks.argmax(axis=2))
        others = np.where(np.eye(n, dtype=bool), np.nan, timeline.looks[:, :, :n])
        return pd.DataFrame(
            {
                **self._when(*np.divmod(np.arange(length * n), n)),
                "present": timeline.present.ravel(),
                "speaking": timeline.speaking.ravel(),
                "looks_at": _named(likeliest.ravel(), timeline.targets),
                "probability": probability.ravel(),
                "watched": known_sum(others, axis=1).ravel(),
                **dict(zip(SCORES, timeline.scores.reshape(length * n, -1).T, strict=True)),
            }
        ).round(DECIMALS)

    @cached_property
    def looks(self) -> pd.DataFrame:
        """A row for each second, person and target that has any probability."""
        looks = self.timeline.looks.round(DECIMALS)
        second, seat, target = np.nonzero(looks > 0)
        return pd.DataFrame(
            {
                **self._when(second, seat),
                "target": _named(target, self.timeline.targets),
                "probability": looks[second, seat, target],
            }
        )

    @cached_property
    def proposals(self) -> pd.DataFrame:
        """A row for each team that was proposed, with its vote and its mission."""
        return self.table("proposals")

    def table(self, name: str) -> pd.DataFrame:
        """Return one of the tables above, or one that a kind of evidence declares."""
        if name not in OWN_TABLES:
            return pd.DataFrame(getattr(self, name))
        rows = [
            {"meeting": self.roster.meeting, "game": game.game, **row}
            for game in self.timeline.games
            for row in OWN_TABLES[name].rows(self.timeline, game)
        ]
        columns = ["meeting", "game", *OWN_TABLES[name].meanings]
        return pd.DataFrame(rows, columns=columns).convert_dtypes()

    def tables(self, names: Iterable[str] = (*TABLES, *OWN_TABLES)) -> dict[str, pd.DataFrame]:
        """Return the tables by name, with their codebook last."""
        tables = {name: self.table(name) for name in names}
        book = codebook({name: table.columns for name, table in tables.items()})
        return tables | {"codebook": pd.DataFrame(book)}

    @cached_property
    def _turns(self) -> dict[str, list[Turn]]:
        return {game.game: game_turns(self.timeline, game) for game in self.timeline.games}

    @cached_property
    def by_game(self) -> list[Measures]:
        return [
            measure(self.timeline, span, self._turns[span.game]) for span in self.timeline.games
        ]

    @cached_property
    def _by_round(self) -> list[Measures]:
        return [
            measure(self.timeline, span, self._turns[span.game]) for span in self.timeline.rounds
        ]

    def _where(self, measures: Measures) -> dict[str, str]:
        span = measures.span
        place = {"meeting": self.roster.meeting, "game": span.game}
        return place if span.round is None else {**place, "round": span.round}

    def _people(self, measures: Measures) -> pd.DataFrame:
        seats, roles = self.roster.participants, self.timeline.game(measures.span.game).roles
        return pd.DataFrame(
            {
                **self._where(measures),
                "participant": self.roster.ids,
                "name": self.timeline.names,
                "player": [seat.player for seat in seats],
                "deceiver": pd.array([roles.get(seat.id) for seat in seats], dtype="boolean"),
                "simulated": self.roster.simulated,
                "seconds": len(measures.span.indices),
                **measures.people,
                "why_unknown": pd.array(why_unknown(self.roster, measures.people), dtype="string"),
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
        games, rounds = np.full((2, self.timeline.length_s), None)
        for span in self.timeline.rounds:
            games[span.indices], rounds[span.indices] = span.game, span.round
        return {
            "meeting": _named(np.zeros_like(seat), [self.roster.meeting]),
            "game": pd.Categorical(games, categories=self.games)[second],
            "round": pd.Categorical(rounds)[second],
            "second": second,
            "scored": pd.notna(games)[second],
            "participant": _named(seat, self.roster.ids),
        }


class Analysis(TimelineTables):
    """The tables of a source, with its graphs and its report."""

    def __init__(self, timeline: Timeline, source: Source) -> None:
        super().__init__(timeline)
        self.source = source

    def graph(self, network: Network = "look_at", game: str | None = None) -> nx.DiGraph[str]:
        """Return a game's mean network. `game` may be left out if there is only one.

        Nodes and edges carry the columns of `people` and `pairs`, and `weight` is the chosen
        network. An edge that was never measured is absent; one that was measured as 0 is there.
        """
        import networkx as nx  # slow to import, and a report does not need it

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
        from analyzer.analysis.report.page import write_report

        write_report(self, Path(path))


def analyze_source(
    source: Source, model: Model, *, labels: Sequence[Label] = (), **options: Any
) -> Analysis:
    """The options are those of `read_timeline`."""
    timeline = read_timeline(source, model, **options)
    label_games(timeline, source, labels)
    return Analysis(timeline, source)


def _named(codes: np.ndarray, names: list[str]) -> pd.Categorical[str]:
    return pd.Categorical.from_codes(codes, pd.Index(names))


def _stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, ignore_index=True).round(DECIMALS)


def _known(table: pd.DataFrame, game: str) -> list[dict[str, Any]]:
    rows = table[table["game"] == game].drop(columns=["meeting", "game"]).to_dict("records")
    return [{str(name): value for name, value in row.items() if pd.notna(value)} for row in rows]
