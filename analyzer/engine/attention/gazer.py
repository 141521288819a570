"""One person's looks: which target each has, given the one before, and what each teaches.

Shapes: t targets (see `targets`), h hypotheses about yaw. The `focus` [t] is how much each person
holds the table's attention, from 0 to 1.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from analyzer.engine.attention import targets
from analyzer.engine.attention.axis import Fit, Grid
from analyzer.engine.attention.fixations import Fixation, UsualEyes
from analyzer.engine.attention.geometry import Outlook
from analyzer.engine.attention.habits import LONG_DWELL_S, Dwells, Slant
from analyzer.engine.attention.pulls import Following, Pull
from bridge.messages.calibration import Calibration

# Pulls are logarithms of how much likelier a target is. The first two are only first guesses.
FOCUS_PULL = 1.2
STAY_PULL = -2.5  # of the person who was looked at until the head moved
PROMPT_PULL = 4.6  # of the target of a guided look

RECENT_LOOKS = 2.5  # people come back to whom they have just looked at, as often as habit leads
NEAR_DEG, NEAR_BONUS = 30.0, 1.5  # a gaze moves to a neighbour more often than across the table
JITTER_DEG = 3.5  # a head that has moved this little tells nothing of a new target
DRIFT_DEG = 1.0  # a look is weighed again when its mean direction has moved this far
GLANCE_WORTH, LONG_LOOK_S = 0.85, 4.0  # a look's cue counts this much, plus its seconds up to this
LINGERING = 0.25  # glances go anywhere: the focus pulls by this power of a look's seconds
USUAL_CUE_POWER = 0.9  # under 1, since whoever talks most is indeed watched somewhat more
FIRST_CUE_LOOKS, CUE_MEMORY_LOOKS = 10, 300  # the span of each target's usual cue
SETTLED_DEG, SETTLED_GAPS = 6.0, 0.25  # `settled` is 0.5 at this doubt, or at this share of a gap
MAX_GAP_DEG = 45.0


class Weighing(NamedTuple):
    """One gaze direction against every target, before any cue."""

    gaze: complex
    prior: Grid  # [t, h]
    yaw: Fit
    pitch: Fit
    joint: Grid  # [t, h] prior times likelihood
    chances: Grid  # [t]


@dataclass(slots=True)
class Look:
    """A look that is under way."""

    fixation: Fixation
    weighing: Weighing
    staying: Grid  # [t] the share of each target's prior that is the last look going on
    focus: Grid  # [t] summed over its seconds


class Glimpse(NamedTuple):
    """A part of a second, with what is known so far of the look that it belongs to."""

    share: float
    look_s: float
    chances: Grid  # [t] by the gaze alone
    focus: Grid  # [t] summed over the look's seconds


class Gazer:
    def __init__(self, outlook: Outlook, earlier: Calibration | None) -> None:
        self._yaw = targets.yaw_axis(outlook, earlier)
        self._pitch = targets.pitch_axis(outlook, earlier)
        self._by_height = targets.by_height(len(outlook.people_deg))
        self._room = outlook.room
        self._eyes = UsualEyes(), UsualEyes()
        self._breadth = targets.Breadth()
        self._slant, self._dwells = Slant(), Dwells(len(self._yaw.habit))
        self._stay = Pull(STAY_PULL)
        self.forget_cues()
        self._recent = self._yaw.habit.copy()
        self._look: Look | None = None
        self._settled: float | None = None  # worked out when it is asked for
        self._face(outlook)

    @property
    def look_s(self) -> float:
        """How long the latest look has lasted."""
        return self._look.fixation.seconds if self._look else 0.0

    def aim(self, outlook: Outlook) -> None:
        """Follow targets that have moved."""
        self._yaw.aim(targets.expected_yaws(outlook))
        self._face(outlook)
        self._recent += (self._yaw.habit - self._recent) / RECENT_LOOKS
        if look := self._look:
            look.weighing = self._weigh(look.fixation, self._yaw.habit + self._recent)

    def forget_cues(self) -> None:
        """Learn afresh how this person follows the focus, as when it was put on the wrong seats."""
        self.pull = Pull(FOCUS_PULL)  # as their own looks show it
        self.following = Following(FOCUS_PULL, 0.0)  # as the whole table's do
        self._usual_cue = np.ones(len(self._yaw.habit), np.float32)
        self._looks = 0

    def interrupt(self) -> None:
        """Drop the look that is under way, since the next second does not follow on it."""
        self._look = None

    def read(self, fixations: list[Fixation], focus: Grid) -> tuple[Grid, Grid]:
        """Return [t] shares of a second, by the gaze alone and with the focus, and learn."""
        glimpses = []
        for fixation in fixations:
            look = self._look
            if not (look and look.fixation.absorb(fixation)):
                look = self._look = self._begin(fixation.copy(), look)
            elif abs(look.fixation.gaze - look.weighing.gaze) > DRIFT_DEG:
                look.weighing = self._weigh(look.fixation, look.weighing.prior)
            look.focus = look.focus + fixation.seconds * focus
            chances = look.weighing.chances
            glimpses.append(Glimpse(fixation.seconds, look.fixation.seconds, chances, look.focus))
        return self._shares(glimpses)

    def reread(self, fixations: list[Fixation], focus: Grid) -> Grid:
        """Return [t] shares of a second out of its turn, and learn nothing."""
        habit = self._yaw.habit
        glimpses = [
            Glimpse(f.seconds, f.seconds, self._weigh(f, habit).chances, f.seconds * focus)
            for f in fixations
        ]
        return self._shares(glimpses)[1]

    def guide(self, fixation: Fixation, target: int) -> None:
        """Learn from a look at a target that the person was asked to look at."""
        cue = np.ones_like(self._usual_cue)
        cue[target] = math.exp(PROMPT_PULL)
        self._learn(fixation, self._weigh(fixation, self._yaw.habit), cue, 1.0)

    def settled(self) -> float:
        """Return 0 while the directions of the people and the screen are unknown, up to 1."""
        if self._settled is None:
            aimed = self._people[: targets.UP].copy()
            aimed[-1] = 1  # the screen
            yaw = self._yaw.doubt()[: targets.UP] @ aimed / aimed.sum()
            doubt = float(yaw + self._pitch.doubt()[targets.LEVEL])
            gap_deg = min(180 / float(aimed.sum()), MAX_GAP_DEG)
            self._settled = 1 / (1 + (doubt / max(SETTLED_DEG, SETTLED_GAPS * gap_deg) ** 2) ** 2)
        return self._settled

    def summary(self) -> Calibration:
        return targets.summary(self._yaw, self._pitch)

    def _face(self, outlook: Outlook) -> None:
        possible, n = targets.usual_shares(outlook) > 0, len(outlook.people_deg)
        self._heights = self._by_height * possible
        self._people = (possible & (np.arange(len(possible)) < n)).astype(np.float32)
        self._others, self._things = float(self._people.sum()), 1 - self._people
        apart = np.nan_to_num(outlook.people_deg - outlook.people_deg[:, None], nan=180)
        self._moves = np.ones((len(possible),) * 2, np.float32)
        self._moves[:n, :n] += NEAR_BONUS * np.exp(-np.square(apart / NEAR_DEG))
        self._moves[range(n), range(n)] = 0
        self._settled = None

    def _begin(self, fixation: Fixation, before: Look | None) -> Look:
        """Learn from the look before, and start the next."""
        staying = np.zeros_like(self._usual_cue)
        if before is None:
            prior = self._yaw.habit
        else:
            last = self._end(before)
            still = math.exp(-0.5 * (abs(fixation.head - before.fixation.head) / JITTER_DEG) ** 2)
            staying = (last @ self._yaw.weights) * self._people
            staying *= math.exp(self._stay.value) + still
            moves = self._moves + np.diag(self._people * (math.exp(self._stay.value) + still))
            prior = moves @ last
            staying /= prior @ self._yaw.weights + 1e-20
            prior *= self._yaw.habit + self._recent
            prior /= prior.sum(axis=0)
            self._recent += (last - self._recent) / RECENT_LOOKS
        return Look(fixation, self._weigh(fixation, prior), staying, np.zeros_like(staying))

    def _end(self, look: Look) -> Grid:
        """Learn from a look that is over, and return [t, h]: its target."""
        seconds, weighing = look.fixation.seconds, look.weighing
        focus = look.focus * _lingering(seconds)
        cue = self._cue(self.pull.value * focus)
        expected, found = (weighing.prior @ self._yaw.weights) * cue, weighing.chances * cue
        expected, found = expected / expected.sum(), found / found.sum()
        self._stay.learn(look.staying, expected, found)
        self.pull.learn(focus, expected * self._people, found * self._people)
        self._dwells.learn(found, seconds)

        # A cue counts against its usual value, or every gaze would be drawn to whoever talks most.
        cue = self._cue(self.following.likeliest * focus)
        self._looks += 1
        span = min(FIRST_CUE_LOOKS + self._looks / 2, CUE_MEMORY_LOOKS)
        self._usual_cue += (cue - self._usual_cue) / span
        worth = GLANCE_WORTH + min(seconds, LONG_LOOK_S)
        self._learn(look.fixation, weighing, cue / self._usual_cue**USUAL_CUE_POWER, worth)
        last: Grid = weighing.joint * cue[:, None]
        last /= cue @ weighing.joint
        return last

    def _learn(self, fixation: Fixation, weighing: Weighing, cue: Grid, cue_worth: float) -> None:
        _, prior, yaw, pitch, joint, _ = weighing
        # Pitch is told how well the yaw suits each height, whatever the habits of the yaw axis.
        weights = self._yaw.weights
        suits = self._heights @ (((yaw.density * prior) @ weights) * cue)
        suits /= self._heights @ ((prior @ weights) * cue) + 1e-20
        heights = pitch.density * self._pitch.habit * (suits / suits.max())[:, None]
        likelihood = heights.sum(axis=0)
        heights /= likelihood
        self._slant.learn(fixation.head.real, self._pitch.miss_deg(pitch, heights))
        self._pitch.learn(pitch, heights, likelihood)

        clustering, cued = joint.sum(axis=0), cue @ joint
        added = (cued / (clustering * (cue @ prior))) ** cue_worth
        clustering *= self._breadth.of(yaw.gaze_deg)
        self._yaw.learn(yaw, joint * cue[:, None] / cued, clustering, added)
        if fixation.eye_seconds:
            self._eyes[0].learn(fixation.head.real, fixation.eyes.real)
            self._eyes[1].learn(fixation.head.imag, fixation.eyes.imag)
        self._settled = None

    def _weigh(self, fixation: Fixation, prior: Grid) -> Weighing:
        head, eyes = fixation.head, fixation.eyes
        if not fixation.eye_seconds:
            eyes = complex(self._eyes[0].at(head.real), self._eyes[1].at(head.imag))
        # A room sees faces in profile, where a tilt is measured badly and people seldom read.
        tilt = max(math.cos(math.radians(head.real)), 0) if self._room else 1
        yaw = self._yaw.fit(head.real, eyes.real)
        pitch = self._pitch.fit(tilt * head.imag - self._slant.at(head.real), tilt * eyes.imag)
        heights = pitch.density @ self._pitch.weights
        joint = yaw.density * prior
        joint *= (heights / heights.max() @ self._heights)[:, None]
        chances = joint @ self._yaw.weights
        return Weighing(fixation.gaze, prior, yaw, pitch, joint, chances / chances.sum())

    def _shares(self, glimpses: list[Glimpse]) -> tuple[Grid, Grid]:
        plain, cued = np.zeros((2, len(self._people)), np.float32)
        for share, look_s, chances, focus in glimpses:
            plain += share * chances
            likely = chances * self._dwells.lasting(look_s)
            if pull := self.following.proven:
                likely *= self._cue(pull * _lingering(look_s) * focus)
            cued += likely * (share / likely.sum())
        return plain, cued

    def _cue(self, pulls: Grid) -> Grid:
        """Return [t]: how much likelier each person is just now. Together they are as likely."""
        cue: Grid = np.exp(pulls) * self._people
        cue *= self._others / (cue.sum() + 1e-20)
        cue += self._things
        return cue


def _lingering(look_s: float) -> float:
    """Return the factor from the focus, summed over a look's seconds, to its pull on that look."""
    return math.pow(min(look_s, LONG_DWELL_S), LINGERING) / look_s
