"""What is assumed of a person before anything is learnt: the hypotheses and their priors.

A person's targets are the n people, then DOWN (the screen, if there is one), UP, ANYWHERE and the
CAMERA of a room. In pitch, the people and the camera are one target, LEVEL.
"""

import numpy as np

from analyzer.common.arrays import Floats
from analyzer.engine.attention.axis import Axis, Expected, Grid, Hypotheses
from analyzer.engine.attention.geometry import Outlook
from bridge.messages.calibration import Calibration, Estimate

DOWN, UP, ANYWHERE, CAMERA = range(-4, 0)
OTHER_TARGETS = 4
LEVEL = 3  # after down, up and anywhere

PEOPLE_SHARE, SCREEN_SHARE, UP_SHARE, ANYWHERE_SHARE = 0.68, 0.2, 0.24, 0.03
FEW_SEATS = 4  # with more people to look at, looks up fall with the square of their number
DOWN_SHARE = 0.1  # at notes or hands, where there are no screens
CAMERA_SHARE = 0.15  # of a room: toward an audience, or toward people with their backs to it

YAW_SCATTER_DEG, SCREEN_SCATTER_DEG, WIDE_DEG, ANYWHERE_DEG = 7.2, 6.5, 25.0, 55.0
DOWN_SCATTER_DEG = 15.0  # of looks down, where there is no screen to hold them
CAMERA_SCATTER_DEG, CAMERA_SLACK_DEG = 12.0, 8.0
# Nobody sits exactly where the plan says, and no curve suits everyone's widest turns.
YAW_SLACK_DEG, SLACK_OF_BEARING, OTHER_SLACK_DEG = 0.8, 0.042, 2.3
FIRM = 1e4  # the firmness of a target that does not move

# Each of these gives a value for down, up, anywhere and level.
PITCH_SCATTER_DEG = np.array([3.3, 2.8, 25.0, 5.5])
PITCH_FIRMNESS = np.array([3.0, 3.0, FIRM, FIRM])
PITCH_UPWARD = np.array([1, 3.4, 1, 1.2])  # however high, the ceiling is up
HEIGHTS = np.array([-1, 0, 0, 0])  # as shares of the drop
RISES_DEG = np.array([0, 13.0, 0, 0])  # a screen's place says nothing of how far people look up
ROOM_HEIGHTS = np.array([-1.2, 1, 0, 0])
ROOM_PITCH_SCATTER_DEG = np.array([5.0, 6.0, 25.0, 9.0])  # some sit, some stand, some stoop

# A tracker errs alike each time at one pose, so looks cluster more tightly than they should.
YAW_CLUSTER_WORTH, PITCH_CLUSTER_WORTH = 0.45, 0.75

OFFSETS_DEG = np.arange(-45.0, 46, 3.75)
GAINS = np.geomspace(0.48, 1.1, 7)  # measured turn over true bearing
USUAL_GAIN, GAIN_DOUBT = 0.82, 0.12  # the doubt is of the logarithm
ROOM_GAIN, ROOM_GAIN_DOUBT = 0.72, 0.25  # people who are side by side turn only part of the way
MAX_ROOM_OFFSET_DEG = 16.0
LIMIT_DEG = 73.0  # where the measured turn levels off
SQUEEZED = 0.5  # the share of the scatter that is the person's own, and so levels off too
EYE_YAW_WEIGHTS = np.array([0.1, 0.8])  # glasses or a small face make the eyes' signal noise
EYE_YAW_PRIOR = np.array([1.0, 0.2])
EYE_PITCH_WEIGHT = 0.7

LEVELS_DEG = np.arange(-28.0, 45, 3)  # the pitch of a look at a person
USUAL_LEVEL_DEG, LEVEL_DOUBT_DEG = 4.0, 10.0  # one's own camera is more often below the eyes
ROOM_LEVEL_DEG, ROOM_LEVEL_DOUBT_DEG = -4.0, 5.0
DROPS_DEG = np.array([17.0, 22.0, 27.0, 33.0])  # from there down to the screen
USUAL_DROP_DEG, DROP_DOUBT_DEG = 22.0, 6.0

CHANGE_CHANCE = 0.02  # that an earlier calibration no longer fits


class Breadth:
    """How widely a gaze ranges under each hypothesis about the eyes.

    Scaling a density by this makes them comparable. Without it, ignoring the eyes of someone whose
    head is still would seem to explain them perfectly.
    """

    def __init__(self) -> None:
        self._looks = 0
        self._mean_deg: Grid | float = 0.0
        self._variance: Grid | float = 0.0

    def of(self, gaze_deg: Grid) -> Grid:
        """Take a look's [h] direction, and return [h] degrees."""
        self._looks += 1
        rate, step = 1 / min(self._looks, 300), gaze_deg - self._mean_deg
        self._mean_deg = self._mean_deg + rate * step
        self._variance = (1 - rate) * (self._variance + rate * step * step)
        return np.sqrt(self._variance + YAW_SCATTER_DEG**2)


def yaw_axis(outlook: Outlook, earlier: Calibration | None) -> Axis:
    gain, doubt = (ROOM_GAIN, ROOM_GAIN_DOUBT) if outlook.room else (USUAL_GAIN, GAIN_DOUBT)
    gains = _bell(np.log(GAINS / gain) / doubt)
    # With a wild offset, a gaze that stays on an audience could pass for a look at someone.
    reach_deg = MAX_ROOM_OFFSET_DEG if outlook.room else np.inf
    offsets = _bell(OFFSETS_DEG / outlook.doubt_deg) * np.where(
        abs(OFFSETS_DEG) > reach_deg, 1e-20, 1
    )
    prior = _grid(EYE_YAW_PRIOR, gains, offsets)
    start = prior
    if earlier:
        eyes, gains = _near(EYE_YAW_WEIGHTS, earlier.eye_weight), _near(GAINS, earlier.gain)
        start = _grid(eyes, gains, _near(OFFSETS_DEG, earlier.offset_deg)) + CHANGE_CHANCE * prior
    hypotheses = Hypotheses(prior, start, EYE_YAW_WEIGHTS, YAW_CLUSTER_WORTH)
    return Axis(hypotheses, expected_yaws(outlook))


def expected_yaws(outlook: Outlook) -> Expected:
    """Return gain * bearing + offset, levelling off toward the limit."""
    bearings = np.append(np.nan_to_num(outlook.people_deg), np.zeros(OTHER_TARGETS))
    seen = (bearings[:, None] * GAINS + outlook.front_deg)[..., None] + OFFSETS_DEG
    seen[CAMERA] = 0.0
    shrink = (1 + np.square(np.square(seen / LIMIT_DEG))) ** -0.25
    squeeze = np.sqrt(1 - SQUEEZED + SQUEEZED * np.square(shrink**5))  # by that curve's slope
    squeeze[:DOWN] *= (GAINS[:, None] / USUAL_GAIN) ** 0.3  # who turns less errs less
    down_deg = SCREEN_SCATTER_DEG if outlook.screen and not outlook.room else DOWN_SCATTER_DEG
    others = [down_deg, WIDE_DEG, ANYWHERE_DEG, CAMERA_SCATTER_DEG]
    scatter = np.append(np.full(len(outlook.people_deg), YAW_SCATTER_DEG), others)
    slack = np.hypot(SLACK_OF_BEARING * bearings[:DOWN], YAW_SLACK_DEG)
    slack = np.append(np.hypot(outlook.slack_deg, slack), [OTHER_SLACK_DEG] * OTHER_TARGETS)
    slack[CAMERA] = CAMERA_SLACK_DEG
    firmness = (scatter / slack) ** 2
    return Expected(
        seen * shrink, scatter[:, None, None] * squeeze, firmness, usual_shares(outlook)
    )


def pitch_axis(outlook: Outlook, earlier: Calibration | None) -> Axis:
    level, doubt, scatter = USUAL_LEVEL_DEG, LEVEL_DOUBT_DEG, PITCH_SCATTER_DEG
    if outlook.room:
        level, doubt, scatter = ROOM_LEVEL_DEG, ROOM_LEVEL_DOUBT_DEG, ROOM_PITCH_SCATTER_DEG
    drops = _bell((DROPS_DEG - USUAL_DROP_DEG) / DROP_DOUBT_DEG)
    start = prior = _grid(np.ones(1), drops, _bell((LEVELS_DEG - level) / doubt))
    if earlier:
        drops, levels = _near(DROPS_DEG, earlier.drop_deg), _near(LEVELS_DEG, earlier.level_deg)
        start = _grid(np.ones(1), drops, levels) + CHANGE_CHANCE * prior
    heights = np.outer(HEIGHTS, DROPS_DEG) + RISES_DEG[:, None]
    pitches = (np.outer(ROOM_HEIGHTS, DROPS_DEG) if outlook.room else heights)[
        ..., None
    ] + LEVELS_DEG
    scatter = np.broadcast_to(scatter[:, None, None], pitches.shape)
    n = len(outlook.people_deg)  # people who are not yet placed will be
    usual = by_height(n) @ usual_shares(outlook._replace(in_view=np.full(n, float(n > 1))))
    return Axis(
        Hypotheses(prior, start, np.array([EYE_PITCH_WEIGHT]), PITCH_CLUSTER_WORTH),
        Expected(pitches, scatter, PITCH_FIRMNESS, usual, PITCH_UPWARD),
    )


def usual_shares(outlook: Outlook) -> Floats:
    """Return [t] shares of looks. Oneself and people whose place is unknown get none."""
    people = PEOPLE_SHARE * outlook.in_view / max(outlook.in_view.sum(), 1)
    down = SCREEN_SHARE if outlook.screen and not outlook.room else DOWN_SHARE
    up = UP_SHARE * min(FEW_SEATS / len(people), 1) ** 2
    shares = np.append(people, [down, up, ANYWHERE_SHARE, CAMERA_SHARE * outlook.room])
    return np.asarray(shares / shares.sum())


def by_height(n: int) -> Grid:
    """Return [4, t]: 1 where a target of the pitch axis stands for one of the yaw axis."""
    return np.eye(LEVEL + 1, dtype=np.float32)[:, [*[LEVEL] * n, 0, 1, 2, LEVEL]]


def summary(yaw: Axis, pitch: Axis) -> Calibration:
    (eyes, gains, offsets), (_, drops, levels) = yaw.marginals(), pitch.marginals()
    return Calibration(
        offset_deg=_estimate(OFFSETS_DEG, offsets),
        gain=_estimate(GAINS, gains),
        eye_weight=_estimate(EYE_YAW_WEIGHTS, eyes),
        level_deg=_estimate(LEVELS_DEG, levels),
        drop_deg=_estimate(DROPS_DEG, drops),
    )


def _estimate(values: Floats, chances: Floats) -> Estimate:
    mean = values @ chances
    return round(float(mean), 3), round(float(np.sqrt((values - mean) ** 2 @ chances)), 3)


def _near(values: Floats, estimate: Estimate) -> Floats:
    """Return a bell curve around an estimate, no narrower than the grid can show."""
    mean, doubt = estimate
    squares = ((values - mean) / max(doubt, np.diff(values).min() / 2)) ** 2
    return np.asarray(np.exp(-0.5 * (squares - squares.min())))


def _bell(deviations: Floats) -> Floats:
    """Return a bell curve with a floor, so that evidence can reach an unusual set-up."""
    bell: Floats = np.exp(-0.5 * deviations**2) + 0.003
    return bell


def _grid(eye_weights: Floats, shapes: Floats, offsets: Floats) -> Floats:
    grid: Floats = np.einsum("e,s,o->eso", eye_weights, shapes, offsets)
    return grid / grid.sum()
