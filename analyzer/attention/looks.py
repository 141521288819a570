"""Whom each person looks at, with a calibration that learns while the meeting runs."""

from collections.abc import Sequence

import numpy as np

from analyzer.attention import targets
from analyzer.attention.gaze import SLICES, Gaze, UsualEyes, gaze_of, sameness, steadied
from analyzer.attention.geometry import RoomMap, seat_bearings
from analyzer.second import Bools, Floats
from bridge.messages import Face, Roster

# Pulls are logarithms of how much likelier someone is to be looked at.
SPEAKER_PULL = 1.0
CROWD_PULL = 0.4  # of someone whom all the others look at, beyond what speech has told
LONE_CROWD_PULL = 1.8  # the same, where speech is unknown or may not be used
PROMPT_PULL = 4.6  # of the target of a guided look
HABIT_POWER = 0.6  # habits are learnt from uncertain looks, so they must not decide the next ones
FIRST_CUE_S, CUE_MEMORY_S = 10, 300  # the span of each target's usual cue, at first and at most
SETTLED_DEG = 6.0  # `calibration` is 0.5 when the targets' directions are this uncertain
IN_LINE_DEG = 8.0  # one camera on a room cannot tell apart two people closer than this in bearing
REMAP_S = 5


class LookReader:
    def __init__(self, roster: Roster) -> None:
        self._n = n = len(roster.participants)
        self._speaker_cue = roster.speaker_cue
        self._room = RoomMap(roster) if roster.layout == "room" else None
        self._bearings = self._room.bearings() if self._room else seat_bearings(roster)
        self._axes = (targets.yaw_axis(self._bearings), targets.pitch_axis(n))
        self._eyes = UsualEyes(n)
        self._usual_cue = np.ones((n, n + 3))
        self._unseen = Gaze(*np.zeros((2, 2, n, SLICES)), *np.zeros((2, n, SLICES), bool))
        self._seconds = 0
        self.rewind()

    def rewind(self) -> None:
        self._before = self._unseen
        self._last_look_deg = np.full((2, self._n), np.inf)
        self._prompt: int | None = None

    def read(self, faces: Sequence[Face | None], speaking: Floats, prompt: int | None) -> Floats:
        """Return [n, n + 2] for the next second and learn from it. `prompt` is a column."""
        if self._room:
            self._follow(self._room, faces)
        self._seconds += 1
        raw = gaze_of(faces)
        gaze, support = steadied(raw, self._before)
        self._before = raw
        gaze = self._eyes.fill(gaze)
        looks, cue, densities = self._weigh(gaze, speaking)

        people, steadiest = np.arange(self._n), support.argmax(axis=1)
        head, eyes = gaze.head_deg[:, people, steadiest], gaze.eyes_deg[:, people, steadiest]
        seen = gaze.seen[people, steadiest]
        worth, cue = self._lesson(head + eyes / 2, seen, cue, prompt)
        self._eyes.learn(head, eyes, worth * gaze.eyes_seen[people, steadiest])
        chances = np.stack([self._possible(), cue], axis=1)
        for i, axis in enumerate(self._axes):
            axis.learn(head[i], eyes[i], chances, densities[1 - i][steadiest, people], worth)
        return looks

    def reread(self, faces: Sequence[Face | None], speaking: Floats) -> Floats:
        gaze, _ = steadied(gaze_of(faces), self._unseen)
        return self._weigh(self._eyes.fill(gaze), speaking)[0]

    def calibration(self) -> Floats:
        """Return [n]: 0 while the directions of the people and the screen are unknown, up to 1."""
        doubt = (self._axes[0].doubt() + self._axes[1].doubt())[:, : self._n + 1]
        possible = self._possible()[:, : self._n + 1]
        mean = (doubt * possible).sum(axis=1) / possible.sum(axis=1)
        return np.where(self._unplaced(), np.nan, 1 / (1 + (mean / SETTLED_DEG**2) ** 2))

    def _lesson(
        self, look_deg: Floats, seen: Bools, cue: Floats, prompt: int | None
    ) -> tuple[Floats, Floats]:
        """Return what each person's [2, n] look is worth to calibration, and the cue to learn by.

        A look that goes on only repeats its own error, so it is worth nothing more. And the cue
        is taken against its usual value, or every gaze would be drawn to whoever talks most.
        """
        worth = (1 - sameness(look_deg - self._last_look_deg)) * seen
        self._last_look_deg[:, seen] = look_deg[:, seen]
        held, self._prompt = prompt == self._prompt, prompt
        if prompt is not None:
            cue = self._possible()
            cue[:, prompt] *= np.exp(PROMPT_PULL)
            # The first second goes on finding the target, who has nobody to look at.
            return (seen & held & (np.arange(self._n) != prompt)).astype(float), cue
        span_s = min(FIRST_CUE_S + self._seconds / 2, CUE_MEMORY_S)
        self._usual_cue += (cue - self._usual_cue) * (cue > 0) * worth[:, None] / span_s
        return worth, cue / self._usual_cue

    def _follow(self, room: RoomMap, faces: Sequence[Face | None]) -> None:
        room.see(faces)
        if self._seconds % REMAP_S == 0 or np.isnan(self._bearings.people_deg).sum() > self._n:
            self._bearings = room.bearings()
            self._axes[0].aim(targets.expected_yaws(self._bearings))

    def _possible(self) -> Floats:
        """Return [n, n + 3]: 0 for oneself and for people whose place is unknown, else 1."""
        possible = np.ones((self._n, self._n + 3))
        possible[:, : self._n] = ~np.isnan(self._bearings.people_deg)
        return possible

    def _weigh(self, gaze: Gaze, speaking: Floats) -> tuple[Floats, Floats, list[Floats]]:
        """Return the looks, the [n, t] cue, and each axis's [s, n, t] densities."""
        n = self._n
        yaw, pitch = (
            axis.density(gaze.head_deg[i], gaze.eyes_deg[i]) for i, axis in enumerate(self._axes)
        )
        mean = np.full(yaw.shape[-1], 1 / yaw.shape[-1], np.float32)
        densities = [(yaw @ mean).astype(np.float64), (pitch @ mean).astype(np.float64)]
        habit = (self._axes[0].draws.looks + self._axes[0].usual_looks) ** HABIT_POWER
        fit = ((yaw * habit) @ mean) * densities[1]
        shares = (gaze.seen / np.maximum(gaze.seen.sum(axis=1, keepdims=True), 1)).T[..., None]

        def looks_given(cue: Floats) -> Floats:
            joint = fit * cue
            looks: Floats = (joint * (shares / joint.sum(axis=2, keepdims=True))).sum(axis=0)
            return looks

        cue = self._possible()
        possible, alone = cue[:, :n], looks_given(cue)[:, :n]
        pull = self._pull((alone.sum(axis=0) - alone) / max(n - 2, 1), speaking) * possible
        cue[:, :n] = pull * (possible.sum(axis=1) / np.maximum(pull.sum(axis=1), 1))[:, None]
        looks = looks_given(cue)
        looks[:, -2] += looks[:, -1]
        looks = looks[:, :-1]
        looks[~gaze.seen.any(axis=1) | self._unplaced()] = np.nan
        if self._room:
            looks[self._in_line(looks)] = np.nan
        return looks, cue, densities

    def _pull(self, crowd: Floats, speaking: Floats) -> Floats:
        """Return [n, n]: how much likelier each look is, given the share of others who make it."""
        if self._speaker_cue and not np.isnan(speaking).all():
            return np.exp(SPEAKER_PULL * np.fmax(speaking, 0) + CROWD_PULL * crowd)
        return np.exp(LONE_CROWD_PULL * crowd)

    def _unplaced(self) -> Bools:
        return np.logical_and(np.isnan(self._bearings.people_deg).all(axis=1), self._n > 1)

    def _in_line(self, looks: Floats) -> Bools:
        """Return [n]: whose likeliest target has another person just before or behind them."""
        bearings, best = self._bearings.people_deg, looks.argmax(axis=1)
        chosen = bearings[np.arange(self._n), np.minimum(best, self._n - 1)]
        alike = (np.abs(bearings - chosen[:, None]) < IN_LINE_DEG).sum(axis=1)
        in_line: Bools = (alike > 1) & (best < self._n)
        return in_line
