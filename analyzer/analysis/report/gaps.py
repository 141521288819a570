"""Why a person has a dash in a column of the report."""

from collections.abc import Iterable, Mapping

import numpy as np

from analyzer.common.arrays import Floats

SPEECH = {"talk_s", "speaking", "turns", "mean_turn_s", "interruptions", "interrupted"}
WATCHED = {"watched", "watched_s", "watched_speaking"}

type People = Mapping[str, Floats]


def reasons(people: People, columns: Iterable[str]) -> dict[str, list[int]]:
    """Return the seats to which each reason applies, for the dashes in these columns."""
    found: dict[str, set[int]] = {}
    for column in columns:
        for seat in np.flatnonzero(np.isnan(people[column])).tolist():
            own = {name: values[seat] for name, values in people.items()}
            found.setdefault(_reason(own, column), set()).add(seat)
    return {reason: sorted(seats) for reason, seats in found.items()}


def _reason(own: Mapping[str, float], column: str) -> str:
    if column in SPEECH:
        return _speech_reason(own, column)
    if column == "watched_speaking" and not np.isnan(own["watched"]):
        return "no speech of theirs was measured while others' gaze was known"
    if not own["present_share"]:
        return "no camera or microphone delivered anything for them"
    if own["face_found_share"] == 0:
        return "their face was never found"
    if not own["gaze_known_share"] and np.isnan(own["face_found_share"]):
        return "they were not seen"
    if column in WATCHED:
        return "nobody else's gaze at them was known"
    if not own["gaze_known_share"]:
        return "their face was found, but not where they looked"
    if column == "deception_rank" and not own["in_game_share"]:
        return "only players are ranked"
    if column in ("face_found_share", "calibration"):
        return "their looks were given, and not measured from pictures"
    return "too little is known of the gaze between them and the others"


def _speech_reason(own: Mapping[str, float], column: str) -> str:
    if not own["present_share"]:
        return "no camera or microphone delivered anything for them"
    if not own["speech_known_share"]:
        return "their speech could not be measured"
    if column == "mean_turn_s":
        return "they took no turn"
    return "their speech could not be told from another person's at the same time"
