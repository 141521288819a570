"""Whom each person looks at, with a calibration that learns while the meeting runs.

Each `Gazer` knows the seats as listed. If people prove to sit otherwise, only the names change.
"""

from collections.abc import Sequence

import numpy as np

from analyzer.common.arrays import Bools, Floats
from analyzer.engine.attention.axis import Grid
from analyzer.engine.attention.fixations import Fixation, fixations
from analyzer.engine.attention.gazer import FOCUS_PULL, Gazer
from analyzer.engine.attention.geometry import seat_outlooks
from analyzer.engine.attention.pulls import pooled
from analyzer.engine.attention.room import RoomMap
from analyzer.engine.attention.seating import Seating, SeatingCheck
from analyzer.engine.attention.targets import ANYWHERE, OTHER_TARGETS
from analyzer.engine.attention.tour import Tour
from bridge.messages import Face, Roster
from bridge.messages.calibration import Calibration, Outcome

CROWD_FOCUS = 1.5  # without speech, the focus is this times the share of others who look there
FIRST_REVIEW_S = 20  # of the seating; until then, the directions are too uncertain
REVIEW_SHARE, MAX_REVIEW_S = 0.07, 15  # the wait for the next: this share of the time, up to this
MIN_SETTLED = 0.3  # a calibration that never reached this gives no looks in a second pass


class LookReader:
    def __init__(self, roster: Roster, earlier: Sequence[Calibration | None]) -> None:
        self._n = n = len(roster.participants)
        self._speaker_cue, self._screens = roster.speaker_cue, roster.screens
        self._stated = roster.order_stated
        self._room = RoomMap(roster) if roster.layout in ("room", "panorama") else None
        outlooks = self._room.outlooks() if self._room else seat_outlooks(roster)
        self._gazers = [Gazer(*pair) for pair in zip(outlooks, earlier, strict=True)]
        planned = np.array([outlook.people_deg for outlook in outlooks])
        self._unplaced: Bools = np.isnan(planned)
        self._check = SeatingCheck(planned, round_=roster.layout == "table", stated=self._stated)
        # One picture of everyone cannot be out of order, and two people have only one order.
        self._checking = not self._room and n > 2 and self._unplaced.sum() == n
        self._columns = np.tile(np.arange(n + OTHER_TARGETS), (n, 1))  # for each real target
        self._rows = np.arange(n)[:, None]
        self._best_settled = np.full(n, np.nan)
        self._before = np.zeros((n, n))  # who looked at whom in the last second
        self._seconds, self._review_s = 0, float(FIRST_REVIEW_S)
        self.unsettled: Bools = np.zeros(n, bool)  # in all of a first pass

    @property
    def seating(self) -> Seating:
        return self._check.seating

    def rewind(self) -> None:
        """Start the meeting again, with the seating and the calibrations that it ended with."""
        if self._seconds >= FIRST_REVIEW_S:
            self._review()
        self._checking = False
        if self._n > 1 and not self._room:  # in a room, the picture itself shows the directions
            self.unsettled = self._best_settled < MIN_SETTLED
        self._before[:] = 0
        for gazer in self._gazers:
            gazer.interrupt()

    def read(self, faces: Sequence[Face | None], speaking: Floats) -> Floats:
        """Return [n, n + 2] for the next second, and learn from it."""
        if self._room:
            self._follow(self._room, faces)
        n, focus = self._n, self._focus(speaking, self._before)
        shares, uncued = np.full(focus.shape, np.nan), np.zeros(focus.shape)
        followings = pooled([gazer.pull for gazer in self._gazers], FOCUS_PULL)
        for seat, (gazer, face) in enumerate(zip(self._gazers, faces, strict=True)):
            gazer.following = followings[seat]
            if face:
                uncued[seat], shares[seat] = gazer.read(fixations(face), focus[seat])
                self._best_settled[seat] = np.fmax(self._best_settled[seat], gazer.settled())
        self._before = uncued[self._rows, self._columns[:, :n]]
        self._seconds += 1
        if self._checking:
            look_s = np.array([gazer.look_s for gazer in self._gazers])
            self._check.see(uncued[:, :n], look_s, np.fmax(speaking, 0))
            if self._seconds >= self._review_s:
                self._review_s += min(REVIEW_SHARE * self._seconds, MAX_REVIEW_S)
                self._review()
        return self._published(shares)

    def reread(self, faces: Sequence[Face | None], speaking: Floats) -> Floats:
        """Return [n, n + 2] for a second out of its turn, and learn nothing."""
        looks = [fixations(face) if face else [] for face in faces]
        return self._published(self._shares(looks, self._focus(speaking, 0 * self._before)))

    def finish(self, tour: Tour) -> list[Outcome]:
        """Learn from a guided calibration, and return how it went for each person."""
        n = self._n
        for target, looks in tour.looks.items():
            if self._checking and target < n:
                others = [[look] if look and i != target else [] for i, look in enumerate(looks)]
                shares = self._shares(others, np.zeros(self._columns.shape, np.float32))
                shares = np.nan_to_num(shares[:, :n])
                self._check.see(shares, np.ones(n), np.eye(n)[target], guided=True)
        self._review()
        outcomes: list[Outcome] = []
        for seat, wrong in enumerate(self._misseated()):
            outcome, self._gazers[seat] = tour.judge(seat, self._gazers[seat], self._columns[seat])
            self._gazers[seat].interrupt()
            outcomes.append("seating" if wrong and outcome in ("good", "unclear") else outcome)
        return outcomes

    def settled(self) -> Floats:
        """Return [n] from 0 to 1, or NaN for someone whom nothing places among the others."""
        settled = np.array([gazer.settled() for gazer in self._gazers])
        return np.where(self._unplaced.all(axis=1) & (self._n > 1), np.nan, settled)

    def calibrations(self) -> list[Calibration]:
        return [gazer.summary() for gazer in self._gazers]

    def _follow(self, room: RoomMap, faces: Sequence[Face | None]) -> None:
        room.see(faces)
        outlooks = room.outlooks()
        self._unplaced = np.isnan(np.array([outlook.people_deg for outlook in outlooks]))
        for gazer, outlook, face in zip(self._gazers, outlooks, faces, strict=True):
            if face:
                gazer.aim(outlook)

    def _focus(self, speaking: Floats, looks: Floats) -> Grid:
        """Return [n, t]: who speaks or, where speech is not used, whom the others look at."""
        if self._speaker_cue and not np.isnan(speaking).all():
            held = np.fmax(speaking, 0)
        else:
            held = CROWD_FOCUS * (looks.sum(axis=0) - looks) / max(self._n - 2, 1)
        focus = np.zeros(self._columns.shape, np.float32)
        focus[self._rows, self._columns[:, : self._n]] = held
        return focus

    def _shares(self, looks: Sequence[list[Fixation]], focus: Grid) -> Floats:
        shares = np.full(focus.shape, np.nan)
        for seat, found in enumerate(looks):
            if found:
                shares[seat] = self._gazers[seat].reread(found, focus[seat])
        return shares

    def _published(self, shares: Floats) -> Floats:
        """Return [n, n + 2] looks for [n, t] shares, with NaN for those that cannot be trusted."""
        n, shares = self._n, shares[self._rows, self._columns]
        away = n + self._screens
        looks = np.zeros((n, n + 2))
        looks[:, :away], looks[:, -1] = shares[:, :away], shares[:, away:].sum(axis=1)
        looks /= looks.sum(axis=1, keepdims=True)
        if self._unplaced.sum() > n:  # a level look at nobody may be at someone who is not placed
            level = shares.argmax(axis=1) >= shares.shape[1] + ANYWHERE
            looks[self._unplaced.all(axis=1) | (level & (self._unplaced.sum(axis=1) > 1))] = np.nan
        looks[self.unsettled | self._misseated()] = np.nan
        return looks

    def _misseated(self) -> Bools:
        """Return [n]: whose looks contradict a seating that is not ours to correct."""
        return self.seating.misread & self._stated

    def _review(self) -> None:
        if self._checking and self._check.review():
            columns = self._check.columns()
            for seat in np.flatnonzero((columns != self._columns[:, : self._n]).any(axis=1)):
                self._gazers[seat].forget_cues()
            self._columns[:, : self._n] = columns
