"""What is assumed of a person before anything is learnt: the hypotheses and their priors.

The targets are the n people, the screen, and two kinds of looking away: up, and anywhere.
"""

import numpy as np

from analyzer.attention.axis import Assumptions, Axis, Expected
from analyzer.attention.geometry import Bearings
from analyzer.second import Floats

# Each of these gives a value for a person, the screen, up and anywhere.
USUAL_SHARE = (0.6, 0.25, 0.07, 0.08)  # the first is divided among the people
YAW_SCATTER_DEG = (5.0, 5.5, 30.0, 55.0)
YAW_SLACK_DEG = (3.0, 3.0, 3.0, 1.0)  # nobody sits exactly where the plan says
PITCH_SCATTER_DEG = (6.0, 4.5, 5.0, 25.0)
PITCH_SLACK_DEG = (0.3, 2.5, 3.0, 1.0)  # people share one height: a nod must not name a target

# A tracker errs alike each time at one pose, so looks cluster more tightly than they should.
YAW_CLUSTER_WORTH, PITCH_CLUSTER_WORTH = 0.25, 0.75

OFFSETS_DEG = np.arange(-45.0, 46, 4.5)
GAINS = np.geomspace(0.55, 1.15, 7)  # measured turn over true bearing
USUAL_GAIN, GAIN_DOUBT = 0.82, 0.2  # the doubt is of the logarithm
LIMIT_DEG = 78.0  # where the measured turn levels off
SQUEEZED = 0.7  # the share of the scatter that is the person's own, and so levels off too
EYE_YAW_WEIGHTS = np.array([0.1, 0.8])  # glasses or a small face make the eyes' signal noise
EYE_YAW_PRIOR = (1.0, 0.3)
EYE_PITCH_WEIGHT = 0.7

LEVELS_DEG = np.arange(-28.0, 45, 4)  # the pitch of a look at a person
USUAL_LEVEL_DEG, LEVEL_DOUBT_DEG = 4.0, 10.0  # a camera is more often below the eyes than above
DROPS_DEG = np.array([17.0, 22.0, 27.0, 33.0])  # from there down to the screen
USUAL_DROP_DEG, DROP_DOUBT_DEG = 22.0, 7.0
RISE = 0.9  # of that drop, from there up to a look over people's heads


def yaw_axis(bearings: Bearings) -> Axis:
    n = len(bearings.front_deg)
    gains = _bell(np.log(GAINS / USUAL_GAIN) / GAIN_DOUBT)
    offsets = _bell(OFFSETS_DEG / bearings.doubt_deg[:, None])
    prior = np.einsum("e,g,no->nego", EYE_YAW_PRIOR, gains, offsets)
    scatter, slack = _each(YAW_SCATTER_DEG, n), _each(YAW_SLACK_DEG, n)
    assumed = Assumptions(prior, EYE_YAW_WEIGHTS, scatter, slack, _usual(n), YAW_CLUSTER_WORTH)
    return Axis(assumed, expected_yaws(bearings))


def expected_yaws(bearings: Bearings) -> Expected:
    """Return gain * bearing + offset, levelling off toward the limit."""
    targets = np.pad(np.nan_to_num(bearings.people_deg), ((0, 0), (0, 3)))
    turns = targets[..., None] * GAINS + bearings.front_deg[:, None, None]
    seen = turns[..., None] + OFFSETS_DEG
    shrink = (1 + np.square(np.square(seen / LIMIT_DEG))) ** -0.25
    squeeze = 1 - SQUEEZED + SQUEEZED * np.square(shrink**5)  # by the slope of that curve
    return Expected(seen * shrink, squeeze)


def pitch_axis(n: int) -> Axis:
    drops = _bell((DROPS_DEG - USUAL_DROP_DEG) / DROP_DOUBT_DEG)
    levels = _bell((LEVELS_DEG - USUAL_LEVEL_DEG) / LEVEL_DOUBT_DEG)
    prior = np.tile(np.outer(drops, levels), (n, 1, 1, 1))
    scatter, slack = _each(PITCH_SCATTER_DEG, n), _each(PITCH_SLACK_DEG, n)
    assumed = Assumptions(
        prior, np.array([EYE_PITCH_WEIGHT]), scatter, slack, _usual(n), PITCH_CLUSTER_WORTH
    )
    heights = _each((0, -1, RISE, 0), n)[:, None, None] * DROPS_DEG[:, None]
    pitches = np.tile(heights + LEVELS_DEG, (n, 1, 1, 1))
    return Axis(assumed, Expected(pitches, np.ones_like(pitches)))


def _each(values: tuple[float, ...], n: int) -> Floats:
    return np.repeat(values, [n, 1, 1, 1])


def _usual(n: int) -> Floats:
    return _each(USUAL_SHARE, n) / _each((max(n - 1, 1), 1, 1, 1), n)


def _bell(deviations: Floats) -> Floats:
    """Return a bell curve with a floor, so that evidence can reach an unusual set-up."""
    bell: Floats = np.exp(-0.5 * deviations**2) + 0.003
    return bell
