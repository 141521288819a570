"""What is assumed of a person before anything is learnt: the hypotheses and their priors.

The targets are the n people, the screen, and two kinds of looking away: up, and anywhere.
"""

import numpy as np

from analyzer.attention.axis import Axis
from analyzer.attention.geometry import Bearings
from analyzer.second import Floats

# Each of these gives a value for a person, the screen, up and anywhere.
USUAL_SHARE = (0.6, 0.25, 0.07, 0.08)  # the first is divided among the people
YAW_SCATTER_DEG = (6.0, 8.0, 30.0, 55.0)
YAW_SLACK_DEG = (3.0, 4.0, 3.0, 1.0)  # nobody sits exactly where the plan says
PITCH_SCATTER_DEG = (7.0, 7.0, 7.0, 30.0)
PITCH_SLACK_DEG = (4.0, 4.0, 4.0, 1.0)

OFFSETS_DEG = np.arange(-50.0, 51, 5)
GAINS = np.geomspace(0.4, 1.2, 8)  # measured turn over true bearing
USUAL_GAIN, GAIN_DOUBT = 0.85, 0.25  # the doubt is of the logarithm
LIMITS_DEG = np.array([70.0, 200.0])  # where the measured turn levels off: early, or hardly
LEVELS_DEG = np.arange(-30.0, 46, 5)  # the pitch of a look at a person
USUAL_LEVEL_DEG, LEVEL_DOUBT_DEG = 5.0, 14.0  # a camera is more often below the eyes than above
DROPS_DEG = np.array([14.0, 20.0, 27.0, 36.0])  # from there down to the screen
USUAL_DROP_DEG, DROP_DOUBT_DEG = 25.0, 8.0
RISE = 0.9


def per_target(values: tuple[float, ...], n: int) -> Floats:
    return np.repeat(values, [n, 1, 1, 1])


def usual_shares(n: int) -> Floats:
    """Return [n, n + 3]."""
    shares = np.tile(per_target(USUAL_SHARE, n), (n, 1))
    shares[:, :n] /= max(n - 1, 1)
    return shares


def yaw_axis(bearings: Bearings) -> Axis:
    n = len(bearings.front_deg)
    gains = np.repeat(_bell(np.log(GAINS / USUAL_GAIN) / GAIN_DOUBT), len(LIMITS_DEG))
    offsets = _bell(OFFSETS_DEG / bearings.doubt_deg[:, None])
    prior = gains[:, None] * offsets[:, None]
    axis = Axis(
        prior, per_target(YAW_SCATTER_DEG, n), per_target(YAW_SLACK_DEG, n), usual_shares(n)
    )
    aim(axis, bearings)
    return axis


def aim(axis: Axis, bearings: Bearings) -> None:
    """Set the yaw that each hypothesis expects: limit * tanh((gain * bearing + offset) / limit)."""
    targets = np.pad(np.nan_to_num(bearings.people_deg), ((0, 0), (0, 3)))
    turns = targets[..., None] * GAINS + bearings.front_deg[:, None, None]
    limits = LIMITS_DEG.astype(np.float32)[:, None]
    seen = turns.astype(np.float32)[..., None, None] + OFFSETS_DEG.astype(np.float32)
    axis.expected_deg[:] = (limits * np.tanh(seen / limits)).reshape(axis.expected_deg.shape)


def pitch_axis(n: int) -> Axis:
    drops = _bell((DROPS_DEG - USUAL_DROP_DEG) / DROP_DOUBT_DEG)
    levels = _bell((LEVELS_DEG - USUAL_LEVEL_DEG) / LEVEL_DOUBT_DEG)
    prior = np.tile(np.outer(drops, levels), (n, 1, 1))
    axis = Axis(
        prior, per_target(PITCH_SCATTER_DEG, n), per_target(PITCH_SLACK_DEG, n), usual_shares(n)
    )
    heights = per_target((0, -1, RISE, 0), n)[:, None, None] * DROPS_DEG[:, None]
    axis.expected_deg[:] = (heights + LEVELS_DEG).reshape(n + 3, -1)
    return axis


def _bell(deviations: Floats) -> Floats:
    """Return a bell curve with a floor, so that evidence can reach an unusual set-up."""
    bell: Floats = np.exp(-0.5 * deviations**2) + 0.003
    return bell
