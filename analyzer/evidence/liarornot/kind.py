"""What the evidence from faces declares, with its columns."""

import numpy as np

from analyzer.engine.graph.deceptionrank import known_mean, known_sum
from analyzer.engine.kinds import Columns, EvidenceKind
from analyzer.engine.timeline import Span, Timeline

OWN_FACE = frozenset({"Face.t_s", "Face.lips", "Face.blinks", "Face.units", "Face.appearance"})
PEOPLE = {
    "face_found_share": "Share of the time behind the measures of their face.",
    "blinks_per_min": "Blinks a minute while the face was seen.",
    "face_action_*": "Mean of the facial action *, from 0 (their neutral face) to 1.",
    "liar_rank_*": "Rank at the table by mean * in the game so far; 1 is highest.",
}


def measure(timeline: Timeline, span: Span) -> tuple[Columns, Columns]:
    faces = {name: values[span.indices] for name, values in timeline.faces.items()}
    unknown = np.full_like(timeline.speaking[span.indices], np.nan)
    found, blinks = faces.pop("found", unknown), faces.pop("blinks", unknown)
    ranks = [s.liar_rank or {} for s in span.last.participants.values()] if span.last else []
    people = {
        "face_found_share": known_sum(found, axis=0) / len(found),
        "blinks_per_min": 60 * known_mean(blinks, axis=0),
        **{action: known_mean(values, axis=0) for action, values in faces.items()},
    }
    for signal in sorted({signal for own in ranks for signal in own}):
        people[f"liar_rank_{signal}"] = np.array([own.get(signal) for own in ranks], np.float64)
    return people, {}


KIND = EvidenceKind(
    name="liarornot",
    model="analyzer.evidence.liarornot.model",
    fields=OWN_FACE | {"Voice.mfcc", "Score.liar_rank", "Score.reference_rank", "Score.histograms"},
    keeps=OWN_FACE,
    people=PEOPLE,
    measure=measure,
)
