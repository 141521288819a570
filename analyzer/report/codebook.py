"""What each column of the tables means. An empty cell is unknown, never zero."""

from collections.abc import Iterable, Mapping

from analyzer.report.speech import PAUSE_S, SHORTEST_OVERLAP_S, SHORTEST_TURN_S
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
    "round": "The round. A game with no round marks is round 1; play before the first is round 0.",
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
    "gaze_known_share": "Share of the seconds behind the measures of where they look.",
    "speech_known_share": "Share of the seconds behind the measures of their speech.",
    "face_found_share": "Share of the time behind the measures of their face.",
    "calibration": "Mean of how settled their look-at calibration was, from 0 to 1.",
    "talk_s": "Seconds spent speaking.",
    "speaking": "Share of the measured time spent speaking.",
    "turns": f"Turns begun. {TURN}",
    "mean_turn_s": "Mean length of those turns, in seconds.",
    "interruptions": f"Times they interrupted someone. {INTERRUPTION}",
    "interrupted": "Times they were interrupted.",
    "looks_at_people": "Share of the measured time spent looking at people.",
    "looks_at_screen": "Share of the measured time spent looking at the screen or table.",
    "looks_away": "Share of the measured time spent looking anywhere else.",
    "gaze_entropy": "Entropy of their periods of steady gaze, in nats. It grows with the span.",
    "watched": "Mean number of people looking at them: in-degree in Look-At.",
    "watched_s": "Seconds of others' gaze received, summed over the others.",
    "watched_speaking": "Mean number of people looking at them while they speak.",
    "mutual_gaze_s": "Seconds in which they and someone else looked at each other.",
    "pagerank": "PageRank in Look-At: watched by those who are watched. Sums to 1.",
    "betweenness": "Betweenness in Look-At, with 1 / weight as an edge's length. From 0 to 1.",
    "prior": "DeceptionRank's prior over the whole span, from 0 to 1.",
    "deception_rank": "DeceptionRank over the whole span. The players' ranks sum to 1.",
    "suspicion": f"Their last score in this game or round. {DISCLAIMER}",
    "suspicion_low": "Lower end of the 95% interval of suspicion.",
    "suspicion_high": "Upper end of that interval.",
    "blinks_per_min": "Blinks a minute while the face was seen.",
}
PAIRS = {
    "look_at": "Share of the measured time in which the participant looks at the target.",
    "speak_to": "Share in which the participant speaks while looking at the target.",
    "listen_to": "Share in which the participant looks at the target, who speaks.",
    "look_at_s": "look_at in seconds.",
    "speak_to_s": "speak_to in seconds.",
    "listen_to_s": "listen_to in seconds.",
    "mutual_gaze_s": "Seconds in which each looks at the other. The same both ways.",
    "avoidance": "Mutual avoidance, as DeceptionRank weighs it: 1 if neither ever looks.",
    "both_known_share": "Share of the seconds in which both people's gaze was known.",
    "interruptions": "Times the participant interrupted the target.",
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
BY_TABLE = {"pairs": PAIRS, "round_pairs": PAIRS, "seconds": SECONDS, "looks": SECONDS}


def describe(table: str, column: str) -> str:
    if column.startswith("liar_rank_"):
        signal = column.removeprefix("liar_rank_")
        return f"Rank at the table by mean {signal} in the game so far; 1 is highest."
    if column.startswith("face_action_"):
        action = column.removeprefix("face_action_")
        return f"Mean of the facial action {action}, from 0 (their neutral face) to 1."
    return (KEYS | PEOPLE | TURNS | BY_TABLE.get(table, {}))[column]


def codebook(columns: Mapping[str, Iterable[str]]) -> list[dict[str, str]]:
    """Return a row for each column of each table."""
    return [
        {"table": table, "column": column, "meaning": describe(table, column)}
        for table, names in columns.items()
        for column in names
    ]
