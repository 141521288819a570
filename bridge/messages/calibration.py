"""What has been learnt of how a person turns their head, and how a guided calibration went."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from bridge.messages.base import Id, about

Value = Annotated[float, Meta(ge=-180, le=180)]
Doubt = Annotated[float, Meta(ge=0, le=180)]
Estimate = tuple[Value, Doubt]  # a mean and its standard deviation
Outcome = Literal["good", "unseen", "still", "unclear", "seating"]


class Calibration(Struct, kw_only=True):
    """It describes a person and their camera, so it holds wherever the others sit."""

    offset_deg: Annotated[Estimate, about("The head turn that is seen when they face front.")]
    gain: Annotated[Estimate, about("The turn that is seen for each degree of bearing.")]
    eye_weight: Annotated[Estimate, about("How much their eyes add to their head's turn.")]
    level_deg: Annotated[Estimate, about("The head tilt that is seen when they look at someone.")]
    drop_deg: Annotated[Estimate, about("How much lower it is when they look at their screen.")]


class Verdict(Struct, kw_only=True):
    participant: Annotated[Id, about("Whose guided calibration this is about.")]
    outcome: Annotated[Outcome, about("good, or the kind of trouble.")]
    words: Annotated[str, about("What happened and, unless it is good, the cure.")]
