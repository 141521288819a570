"""What subscribers get each second. A value that cannot be known is null."""

from typing import Annotated

from msgspec import Struct

from bridge.messages.base import Message, about
from bridge.messages.play import Board

DISCLAIMER = "A score estimates a hidden role in a game. It is never evidence of lying."

Matrix = list[list[float | None]]


class Reason(Struct):
    feature: Annotated[str, about('What was measured or done, such as "on both failed missions".')]
    effect: Annotated[float, about("How far it moved suspicion from the base rate.")]


class Score(Struct, kw_only=True):
    present: Annotated[bool, about("Whether this person's feed delivered this second.")]
    suspicion: Annotated[float | None, about("Probability of a deceiving role.")] = None
    interval: Annotated[tuple[float, float] | None, about("95% interval of suspicion.")] = None
    reasons: Annotated[list[Reason], about("What moved suspicion, strongest first.")] = []
    unscored: Annotated[str | None, about("Why suspicion is null.")] = None
    deception_rank: Annotated[
        float | None, about("DeceptionRank over the window; the players' ranks sum to 1.")
    ] = None
    liar_rank: Annotated[
        dict[str, int] | None, about("Rank at this table by each signal's mean; 1 is highest.")
    ] = None
    reference_rank: Annotated[
        dict[str, float] | None, about("Mean LiarRank against the model's reference games.")
    ] = None
    speaking: Annotated[float | None, about("Share of this second spent speaking.")] = None
    looks_at: Annotated[
        dict[str, float] | None, about('Probability of looking at each id, "screen" and "away".')
    ] = None
    calibration: Annotated[
        float | None, about("How settled this person's look-at calibration is, from 0 to 1.")
    ] = None
    features: Annotated[
        dict[str, float | None],
        about("Over the window: speaking, gaze_entropy, watched, watched_speaking and prior."),
    ] = {}
    talk_s: Annotated[float | None, about("Seconds spoken in this game.")] = None
    watched_s: Annotated[float | None, about("Seconds of others' gaze received in this game.")] = (
        None
    )
    histograms: Annotated[
        dict[str, list[int]], about("For each signal, this game's counts in equal bins.")
    ] = {}


class Networks(Struct, kw_only=True):
    """Mean FFDINs over the window, row to column in the order of the frame's participants.

    An NDIN is 1 minus its FFDIN, off the diagonal.
    """

    window_s: Annotated[int, about("Seconds in the window so far.")]
    look_at: Annotated[Matrix, about("The row looks at the column.")]
    speak_to: Annotated[Matrix, about("The row speaks while looking at the column.")]
    listen_to: Annotated[Matrix, about("The row looks at the column, who speaks.")]
    measured_s: Annotated[
        list[list[int]],
        about("Seconds of the window in which the row's gaze at the column was measured."),
    ] = []
    game_look_at_s: Annotated[
        Matrix, about("Seconds that the row has looked at the column in this game.")
    ] = []


class ModelSummary(Struct, kw_only=True):
    name: Annotated[str, about("The model behind suspicion.")]
    calibrated: Annotated[bool, about("False if suspicion only orders people.")]
    auroc: Annotated[
        float | None, about("AUROC on whole games left out of training; 0.5 is chance.")
    ] = None
    ci95: Annotated[tuple[float, float] | None, about("95% interval of that AUROC.")] = None


class DeceiverSet(Struct):
    deceivers: Annotated[list[str], about("Their ids, in seat order.")]
    probability: Annotated[float, about("Probability that exactly these are the deceivers.")]


class Frame(Message, kw_only=True):
    meeting: Annotated[str, about("The meeting's id.")]
    second: Annotated[int, about("Seconds since the meeting began.")]
    participants: Annotated[dict[str, Score], about("Each participant's part, in seat order.")]
    scored: Annotated[bool, about("False in a pause or between games: scores stand still.")] = True
    game: Annotated[str, about("The game's label or number.")] = "1"
    round: Annotated[str | None, about("The round's label or number.")] = None
    base_rate: Annotated[float | None, about("Suspicion before any evidence.")] = None
    model: Annotated[ModelSummary | None, about("What the scores are worth at this stage.")] = None
    stage: Annotated[
        str | None, about('The stage of play that `model` describes, such as "after 2 missions".')
    ] = None
    likeliest: Annotated[
        list[DeceiverSet], about("The likeliest sets of deceivers, likeliest first.")
    ] = []
    notice: Annotated[
        str | None, about("What a reader of the scores should know, such as that no set fits.")
    ] = None
    board: Annotated[Board | None, about("The teams, votes and missions, if a game is named.")] = (
        None
    )
    networks: Annotated[Networks | None, about("The rolling networks.")] = None
    simulated: Annotated[bool, about("True if nobody here is real.")] = False


class PersonalScore(Score, kw_only=True):
    """One participant's part of a frame, on a topic of its own."""

    v: Annotated[int, about("Version of the message format.")] = 1
    meeting: Annotated[str, about("The meeting's id.")]
    participant: Annotated[str, about("Whose score this is.")]
    second: Annotated[int, about("Seconds since the meeting began.")]
