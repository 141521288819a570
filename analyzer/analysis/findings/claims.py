"""The DeceptionRank paper's findings, F1 to F6, as claims about the study's columns."""

from typing import NamedTuple

from analyzer.evidence.gaze import columns

ROLES = ("others", "deceivers")
PAIRS = ("other to other", "other to deceiver", "deceiver to other", "deceiver to deceiver")


class Claim(NamedTuple):
    finding: str
    measure: str
    column: str  # of the study's tables
    lower: bool  # whether the paper found it lower for deceivers, or between them; else the same
    deceivers_won: bool | None = None  # the games that it is about

    @property
    def needs_speech(self) -> bool:
        return "speak" in self.column or self.column == "listen_to"

    @property
    def table(self) -> str:
        return "pairs" if self.column in columns.PAIRS else "people"

    @property
    def cells(self) -> tuple[str, ...]:
        return PAIRS if self.table == "pairs" else ROLES


CLAIMS = (
    Claim("F1", "gaze entropy", "gaze_entropy", lower=False, deceivers_won=True),
    Claim("F1", "gaze reciprocity", "gaze_reciprocity", lower=False, deceivers_won=True),
    Claim("F2", "gaze entropy", "gaze_entropy", lower=True, deceivers_won=False),
    Claim("F2", "gaze reciprocity", "gaze_reciprocity", lower=True, deceivers_won=False),
    Claim("F3", "speaking", "speaking", lower=True),
    Claim("F4", "attention while speaking", "watched_speaking", lower=True, deceivers_won=False),
    Claim(
        "F5", "reciprocity while speaking", "reciprocity_speaking", lower=True, deceivers_won=False
    ),
    Claim("F6", "looking", "look_at", lower=True),
    Claim("F6", "listening", "listen_to", lower=True),
    Claim("F6", "speaking to", "speak_to", lower=False),
)
RECIPES = {
    "people": "the deceivers' mean less the others'",
    "pairs": "the mean of deceiver to deceiver, less deceiver to other, less other to deceiver, "
    "plus other to other",
}


def recipe(table: str, column: str) -> str:
    """Return the codebook's sentence on how `findings` uses a column, if it does."""
    names = " and ".join(c.finding for c in CLAIMS if (c.table, c.column) == (table, column))
    return names and f" For {names}, `findings` averages over games {RECIPES[table]}."
