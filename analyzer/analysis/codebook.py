"""What each column of the tables means. An empty cell is unknown, never zero."""

from collections.abc import Iterable, Mapping

from analyzer.analysis.speech import PAUSE_S, SHORTEST_OVERLAP_S, SHORTEST_TURN_S
from analyzer.evidence.kinds import KINDS, OWN_TABLES
from bridge.messages import DISCLAIMER

TURN = (
    f"A turn is at least {SHORTEST_TURN_S:g} s of one person's speech, "
    f"with no pause of {PAUSE_S:g} s."
)
INTERRUPTION = (
    f"An interruption is a turn that starts during another, overlaps it by "
    f"{SHORTEST_OVERLAP_S:g} s or more and outlasts it."
)
KEYS = {
    "meeting": "The recording's id.",
    "game": "The game's name or number.",
    "round": "The round's name or number. A game begins with round 1.",
    "participant": "The participant's id.",
    "target": "The other person's id; in looks, also screen or away.",
    "seconds": "Scored seconds in this game or round: pauses are left out.",
    "simulated": "True if nobody here is real.",
}
PEOPLE = {
    "name": "The name shown to people.",
    "player": "False for a moderator.",
    "deceiver": "Whether they had a deceiving role.",
    "in_game_share": "Share of the seconds in which they were a player who was not out.",
    "present_share": "Share of the seconds in which their feed delivered.",
    "why_unknown": "Why the measures of their looks or their speech are empty, if they are.",
    "turns": f"Turns begun. {TURN}",
    "mean_turn_s": "Mean length of those turns, in seconds.",
    "interruptions": f"Times they interrupted someone. {INTERRUPTION}",
    "interrupted": "Times they were interrupted.",
    "suspicion": f"Their last score in this game or round. {DISCLAIMER}",
    "suspicion_low": "Lower end of the 95% interval of suspicion.",
    "suspicion_high": "Upper end of that interval.",
    **{name: meaning for kind in KINDS for name, meaning in kind.people.items()},
}
PAIRS = {
    "interruptions": "Times the participant interrupted the target.",
    **{name: meaning for kind in KINDS for name, meaning in kind.pairs.items()},
}
SECONDS = {
    "second": "Seconds since the meeting began.",
    "scored": "False in a pause and between games.",
    "present": "Whether their feed delivered.",
    "speaking": "Share of this second spent speaking.",
    "looks_at": "The likeliest target: an id, screen or away.",
    "probability": "Probability of that target. In looks, targets with none are left out.",
    "watched": "Expected number of people seen to look at them.",
    "suspicion": f"The model's score. {DISCLAIMER}",
    "deception_rank": "DeceptionRank over the rolling window.",
}
TURNS = {
    "start_s": f"When the turn began, in seconds. {TURN}",
    "end_s": "When it ended.",
    "interrupts": f"Whom it interrupted, if anyone. {INTERRUPTION}",
}


def describe(table: str, column: str) -> str:
    meanings = KEYS | PEOPLE | TURNS
    if table in ("pairs", "round_pairs"):
        meanings |= PAIRS
    elif table in ("seconds", "looks"):
        meanings |= SECONDS
    elif own := OWN_TABLES.get(table):
        meanings |= own.meanings
    for name, meaning in meanings.items():
        if name.endswith("*") and column.startswith(name[:-1]):
            return meaning.replace("*", column.removeprefix(name[:-1]))
    return meanings[column]


def codebook(columns: Mapping[str, Iterable[str]]) -> list[dict[str, str]]:
    """Return a row for each column of each table."""
    return [
        {"table": table, "column": column, "meaning": describe(table, column)}
        for table, names in columns.items()
        for column in names
    ]
