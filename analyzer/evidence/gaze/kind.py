"""What the evidence from looks and speech declares."""

from analyzer.engine.kinds import EvidenceKind
from analyzer.evidence.gaze import columns

OWN_SPEECH = frozenset({"Event.speaking", "Score.speaking", "Score.talk_s", "Score.calibration"})
OF_OTHERS = frozenset(
    {"Event.looks_at", "Event.voice", "Face.yaw_deg", "Face.pitch_deg", "Face.roll_deg"}
    | {"Face.eye_yaw_deg", "Face.eye_pitch_deg", "Face.x", "Face.y", "Face.z"}
    | {"Score.looks_at", "Score.features", "Score.watched_s", "Score.deception_rank"}
    | {"Frame.networks"}
)

KIND = EvidenceKind(
    name="gaze",
    model="analyzer.evidence.gaze.model",
    marks=frozenset({"look"}),
    fields=OWN_SPEECH | OF_OTHERS,
    keeps=OWN_SPEECH,
    people=columns.PEOPLE,
    pairs=columns.PAIRS,
    measure=columns.measure,
)
