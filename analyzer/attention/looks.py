"""Whom each person looks at, with a calibration that learns while the meeting runs."""

from collections.abc import Sequence

import numpy as np

from analyzer.attention import targets
from analyzer.attention.gaze import SLICES, Gaze, gaze_of, sameness, steadied
from analyzer.attention.geometry import RoomMap, seat_bearings
from analyzer.second import Floats
from bridge.messages import Face, Roster

SPEAKER_PULL = 4.0  # a speaker is this many times likelier to be looked at, plus 1
CROWD_PULL = 4.0  # likewise for someone whom all the others look at
PROMPT_PULL = 100.0  # and for the target of a guided look
HELD_LOOK_WORTH = 0.15  # a look that goes on repeats its own error, so it teaches little more
READING_PULL = 1.0
SETTLED_DEG = 8.0  # `calibration` is 0.5 when the targets' directions are this uncertain
IN_LINE_DEG = 8.0  # one camera on a room cannot tell apart two people closer than this in bearing
REMAP_S = 5


class LookReader:
    def __init__(self, roster: Roster) -> None:
        self._n = n = len(roster.participants)
        self._speaker_pull = SPEAKER_PULL if roster.speaker_cue else 0.0
        self._room = RoomMap(roster) if roster.layout == "room" else None
        self._bearings = self._room.bearings() if self._room else seat_bearings(roster)
        self._needs_place = roster.layout != "table"
        self._axes = (targets.yaw_axis(self._bearings), targets.pitch_axis(n))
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
        looks, cue, densities = self._weigh(gaze, speaking)

        people, steadiest = np.arange(self._n), support.argmax(axis=1)
        head, eyes = gaze.head_deg[:, people, steadiest], gaze.eyes_deg[:, people, steadiest]
        look = head + eyes / 2
        worth = 1 - (1 - HELD_LOOK_WORTH) * sameness(look - self._last_look_deg)
        seen = gaze.seen.any(axis=1)
        self._last_look_deg[:, seen] = look[:, seen]
        if prompt is not None:
            cue = self._possible()
            cue[:, prompt] *= PROMPT_PULL
            # The first second goes on finding the target, who has nobody to look at.
            worth = (people != prompt) * float(prompt == self._prompt)
        self._prompt = prompt
        for i, axis in enumerate(self._axes):
            axis.learn(head[i], eyes[i], cue, densities[1 - i][steadiest, people], worth * seen)
        return looks

    def reread(self, faces: Sequence[Face | None], speaking: Floats) -> Floats:
        return self._weigh(steadied(gaze_of(faces), self._unseen)[0], speaking)[0]

    def calibration(self) -> Floats:
        """Return [n]: 0 while the directions of the people and the screen are unknown, up to 1."""
        doubt = (self._axes[0].doubt() + self._axes[1].doubt())[:, : self._n + 1]
        possible = self._possible()[:, : self._n + 1]
        mean = (doubt * possible).sum(axis=1) / possible.sum(axis=1)
        return 1 / (1 + (mean / SETTLED_DEG**2) ** 2)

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

    def _weigh(
        self, gaze: Gaze, speaking: Floats
    ) -> tuple[Floats, Floats, list[Floats]]:
        """Return the looks, the [n, t] cue, and each axis's [s, n, t] densities."""
        n = self._n
        yaw, pitch = (
            axis.density(gaze.head_deg[i], gaze.eyes_deg[i]) for i, axis in enumerate(self._axes)
        )
        mean = np.full(yaw.shape[-1], 1 / yaw.shape[-1], np.float32)
        densities = [(yaw @ mean).astype(np.float64), (pitch @ mean).astype(np.float64)]
        fit = ((yaw * (self._axes[0].draws.looks + self._axes[0].usual_looks)) @ mean) * densities[1]
        shares = (gaze.seen / np.maximum(gaze.seen.sum(axis=1, keepdims=True), 1)).T[..., None]

        def looks_given(cue: Floats) -> Floats:
            joint = fit * cue
            looks: Floats = (joint * (shares / joint.sum(axis=2, keepdims=True))).sum(axis=0)
            return looks

        cue = self._possible()
        alone = looks_given(cue)[:, :n]
        crowd = (alone.sum(axis=0) - alone) / max(n - 2, 1)
        pull = (1 + self._speaker_pull * (speaking >= 0.5)) * (1 + CROWD_PULL * crowd)
        possible = cue[:, :n]
        pull *= possible
        cue[:, :n] = pull * (possible.sum(axis=1) / np.maximum(pull.sum(axis=1), 1))[:, None]
        looks = looks_given(cue**READING_PULL)
        looks[:, -2] += looks[:, -1]
        looks = looks[:, :-1]
        looks[~gaze.seen.any(axis=1)] = np.nan
        if self._needs_place:
            looks[self._cannot_tell(looks)] = np.nan
        return looks, cue, densities

    def _cannot_tell(self, looks: Floats) -> Floats:
        bearings = self._bearings.people_deg
        unplaced = np.isnan(bearings).all(axis=1) & (self._n > 1)
        if not self._room:
            return unplaced
        best = looks.argmax(axis=1)
        chosen = bearings[np.arange(self._n), np.minimum(best, self._n - 1)]
        in_line = (np.abs(bearings - chosen[:, None]) < IN_LINE_DEG).sum(axis=1) > 1
        return unplaced | (in_line & (best < self._n))
