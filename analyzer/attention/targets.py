"""What is assumed of a person before anything is learnt: the hypotheses and their priors.

The targets are the n people, the screen, and two kinds of looking away: up, and anywhere.
"""

import numpy as np

from analyzer.attention.axis import Assumptions, Axis
from analyzer.attention.geometry import Bearings
from analyzer.second import Floats

# Each of these gives a value for a person, the screen, up and anywhere.
USUAL_SHARE = (0.6, 0.25, 0.07, 0.08)  # the first is divided among the people
YAW_SCATTER_DEG = (6.0, 7.0, 30.0, 55.0)
YAW_SLACK_DEG = (3.0, 3.0, 3.0, 1.0)  # nobody sits exactly where the plan says
PITCH_SCATTER_DEG = (5.0, 5.0, 5.0, 25.0)
PITCH_SLACK_DEG = (2.5, 2.5, 3.0, 1.0)

OFFSETS_DEG = np.arange(-48.0, 49, 6)
GAINS = np.geomspace(0.45, 1.2, 7)  # measured turn over true bearing
USUAL_GAIN, GAIN_DOUBT = 0.85, 0.25  # the doubt is of the logarithm
LIMITS_DEG = np.array([68.0, 150.0])  # where the measured turn levels off: early, or hardly
EYE_YAW_WEIGHTS = np.array([0.0, 0.5, 1.0])  # glasses or a small face make the eyes' signal noise
EYE_PITCH_WEIGHT = 0.7
LEVELS_DEG = np.arange(-28.0, 45, 4)  # the pitch of a look at a person
USUAL_LEVEL_DEG, LEVEL_DOUBT_DEG = 4.0, 10.0  # a camera is more often below the eyes than above
DROPS_DEG = np.array([13.0, 18.0, 24.0, 32.0])  # from there down to the screen
USUAL_DROP_DEG, DROP_DOUBT_DEG = 22.0, 7.0
RISE = 0.9


def yaw_axis(bearings: Bearings) -> Axis:
    n = len(bearings.front_deg)
    gains = np.repeat(_bell(np.log(GAINS / USUAL_GAIN) / GAIN_DOUBT), len(LIMITS_DEG))
    offsets = _bell(OFFSETS_DEG / bearings.doubt_deg[:, None])
    prior = np.stack([gains[:, None] * offsets[:, None]] * len(EYE_YAW_WEIGHTS), axis=1)
    scatter, slack = _each(YAW_SCATTER_DEG, n), _each(YAW_SLACK_DEG, n)
    assumed = Assumptions(prior, EYE_YAW_WEIGHTS, scatter, slack, _usual(n))
    return Axis(assumed, expected_yaws(bearings))


def expected_yaws(bearings: Bearings) -> Floats:
    """Return [n, t, shapes, offsets]: gain * bearing + offset, levelling off toward the limit."""
    targets = np.pad(np.nan_to_num(bearings.people_deg), ((0, 0), (0, 3)))
    turns = targets[..., None] * GAINS + bearings.front_deg[:, None, None]
    seen = turns[..., None, None] + OFFSETS_DEG
    yaws = seen / np.sqrt(np.sqrt(1 + np.square(np.square(seen / LIMITS_DEG[:, None]))))
    return yaws.reshape(*targets.shape, -1, len(OFFSETS_DEG))


def pitch_axis(n: int) -> Axis:
    drops = _bell((DROPS_DEG - USUAL_DROP_DEG) / DROP_DOUBT_DEG)
    levels = _bell((LEVELS_DEG - USUAL_LEVEL_DEG) / LEVEL_DOUBT_DEG)
    prior = np.tile(np.outer(drops, levels), (n, 1, 1, 1))
    scatter, slack = _each(PITCH_SCATTER_DEG, n), _each(PITCH_SLACK_DEG, n)
    assumed = Assumptions(prior, np.array([EYE_PITCH_WEIGHT]), scatter, slack, _usual(n))
    heights = _each((0, -1, RISE, 0), n)[:, None, None] * DROPS_DEG[:, None]
    return Axis(assumed, np.tile(heights + LEVELS_DEG, (n, 1, 1, 1)))


def _each(values: tuple[float, ...], n: int) -> Floats:
    return np.repeat(values, [n, 1, 1, 1])


def _usual(n: int) -> Floats:
    return _each(USUAL_SHARE, n) / _each((max(n - 1, 1), 1, 1, 1), n)


def _bell(deviations: Floats) -> Floats:
    """Return a bell curve with a floor, so that evidence can reach an unusual set-up."""
    bell: Floats = np.exp(-0.5 * deviations**2) + 0.003
    return bell
