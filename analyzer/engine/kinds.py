"""What a kind of evidence declares. Tables, the codebook and withdrawal work from this alone."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from analyzer.common.arrays import Floats
from analyzer.engine.timeline import Span, Timeline

type Meanings = Mapping[str, str]  # by column; in "name_*" and its meaning, * is any ending
type Columns = dict[str, Floats]  # each [n] for people, or [n, n] from row to column for pairs


@dataclass(frozen=True)
class OwnTable:
    """A table of the kind's own. Each row also gets the columns `meeting` and `game`."""

    meanings: Meanings  # in the order of the columns
    rows: Callable[[Timeline, Span], Iterable[Mapping[str, object]]]  # of one game


@dataclass(frozen=True, kw_only=True)
class EvidenceKind:
    name: str
    # The module whose `load(file)` returns the kind's `Model`, which keeps the running sums.
    model: str
    marks: frozenset[str] = frozenset()  # its kinds of mark
    # Its fields of messages, such as "Event.face", "Face.units", "Mark.team" or "Score.reasons".
    fields: frozenset[str] = frozenset()
    # Those of its fields that say nothing of a third person. When someone withdraws, the others'
    # records keep these. The rest are emptied, unless they can be worked out again without them.
    keeps: frozenset[str] = frozenset()
    # Its columns in the tables of people and of pairs, and their values in a game or a round.
    people: Meanings = field(default_factory=dict)
    pairs: Meanings = field(default_factory=dict)
    measure: Callable[[Timeline, Span], tuple[Columns, Columns]] = lambda timeline, span: ({}, {})
    tables: Mapping[str, OwnTable] = field(default_factory=dict)
