"""Whether people sit as listed, and no camera shows a mirror image.

At most moments several people look at the same person, who is usually the speaker. Each look is
known as a rank: the first person from the left, the second, and so on. Only under the right
seating do those ranks meet on one person. A score is the logarithm of how much better a seating
explains the looks than chance does.

Shapes: s seconds, n people, o orders. Rank n - 1 stands for oneself.
"""

from functools import cache
from itertools import permutations
from math import lgamma, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.common.arrays import Bools, Floats

Indices = NDArray[np.intp]

# The share of looks at people that the common focus draws is this over the number of seats, within
# that range: a large table has more side talk, and its looks are read less surely.
FOCUS_SEATS, AT_FOCUS = 3.0, (0.35, 0.75)
# The chance that it is the speaker, at a table that follows speakers and at one that does not.
SPEAKER_FOCUS = np.array([0.9, 0.0])
NO_FOCUS = 0.05  # the chance that there is none
HABIT_S = 20.0  # a look counts against the person's habits, which start even for this long
GUIDED_WORTH = 4.0  # of a prompted look
MEMORY_S = 300

# The score by which another seating must beat the present one, and chance.
ORDER_MARGIN = {True: 4.5, False: 2.0}  # by whether the order was stated
# Where people watch someone silent, no order beats chance. So many margins then prove a reversal.
OUTRIGHT = {True: 2.5, False: 1.5}
# A camera's mirror image must beat leaving that person out, and by far the camera as it is: a true
# mirror image is at odds with the table, and a calibration that is a seat off only vague.
MIRROR_MARGIN, UNMIRRORED_MARGIN = 3.0, 7.5
MAX_CROWDING = 2.0  # past four seats, which are read less surely, those margins grow up to this
RETURN_MARGIN = 2.0  # once the seating as listed has been left
SHUFFLE_MARGIN = 2.0  # more for a mixed order, and again for each factor of e in their number
MAX_SHUFFLED = 10  # at a larger table, only the reverse order is tried


class Seating(NamedTuple):
    places: tuple[int, ...]  # each person's, counted clockwise from the first person
    mirrored: tuple[bool, ...]

    @property
    def reordered(self) -> bool:
        return self.places != tuple(sorted(self.places))

    @property
    def misread(self) -> Bools:
        """[n] whose looks the seating as listed gets wrong."""
        return np.array(self.mirrored) | self.reordered


class SeatingCheck:
    """`planned_deg` [n, n] are the roster's bearings. Only a round table's order can be found."""

    def __init__(self, planned_deg: Floats, *, round_: bool, stated: bool) -> None:
        self._n = n = len(planned_deg)
        self._by_rank = planned_deg.argsort(axis=1)  # NaN sorts last
        self._round = round_
        self._crowding = min(max(n / 4, 1), MAX_CROWDING)
        self._at_focus = float(np.clip(FOCUS_SEATS / n, *AT_FOCUS))
        self._margin, self._outright = ORDER_MARGIN[stated] * self._crowding, OUTRIGHT[stated]
        self._fits = np.zeros((MEMORY_S, n, n), np.float32)  # of each person's look, by rank
        self._focus = np.zeros((MEMORY_S, n, len(SPEAKER_FOCUS)), np.float32)
        self._worth = np.zeros(MEMORY_S, np.float32)
        self._habits = np.full((n, n - 1), HABIT_S / max(n - 1, 1))
        self._seconds = 0
        self._likeliest = np.arange(n)
        self.seating = Seating(tuple(range(n)), (False,) * n)

    def see(self, looks: Floats, look_s: Floats, speaking: Floats, *, guided: bool = False) -> None:
        """Take a second's [n, n] looks at the seats as listed, and [n] speech or prompts.

        look_s: [n] how long each look has lasted. One that is held says less with every second, or
        a single stare that happens to suit another seating would prove it.
        """
        n, row = self._n, self._seconds % MEMORY_S
        ranked = np.take_along_axis(looks, self._by_rank[:, :-1], axis=1)
        self._habits += ranked - self._habits * (ranked.sum(axis=1, keepdims=True) / MEMORY_S)
        unusual = ranked * self._habits.sum(axis=1, keepdims=True) / self._habits
        fits = np.log1p(self._at_focus * (unusual - ranked.sum(axis=1, keepdims=True)))
        self._fits[row, :, :-1] = fits / np.maximum(look_s, 1)[:, None]
        spoken = SPEAKER_FOCUS * speaking[:, None] / max(speaking.sum(), 1)
        self._focus[row] = spoken + (1 - NO_FOCUS - spoken.sum(axis=0)) / n
        self._worth[row] = GUIDED_WORTH if guided else 1
        self._seconds += 1

    def columns(self) -> Indices:
        """Return [n, n]: the seat as listed at which each person really finds each other one."""
        ranks = self._ranks(np.array(self.seating.places), np.array(self.seating.mirrored))
        return np.take_along_axis(self._by_rank, ranks, axis=1)

    def review(self) -> bool:
        """Move to the seating that the looks favour most, if they clearly do; tell if it moved."""
        places, mirrored = (np.array(part) for part in self.seating)
        options = [self._best_mirror(places, mirrored)]
        if self._round:
            options.append(self._best_order(places, mirrored))
            if mirrored.any():
                options.append(self._unmirrored_reverse(places, mirrored))
        lead, seating = max(options)
        if lead > 0:
            self.seating = seating
        return lead > 0

    def _best_order(self, places: Indices, mirrored: Bools) -> tuple[float, Seating]:
        """Return the best other order, after the lead that it has beyond its margin."""
        n, listed = self._n, np.arange(self._n)
        if n <= MAX_SHUFFLED:
            self._climb(places, mirrored)
        orders = np.array([places, listed, -listed % n, self._likeliest])
        plain = (orders[:, None] == orders[1:3]).all(axis=2).any(axis=1)
        shuffled = SHUFFLE_MARGIN * (1 + lgamma(n)) * ~plain
        present, *scores = self._order_scores(orders, mirrored) - shuffled
        margin = RETURN_MARGIN if self.seating.reordered else self._margin
        rival = max(present, 0) + margin
        outright = min(rival, present + self._outright * margin)
        leads = np.subtract(scores, [present + RETURN_MARGIN, outright, rival])
        best = tuple(orders[1 + leads.argmax()].tolist())
        return float(leads.max()), self.seating._replace(places=best)

    def _unmirrored_reverse(self, places: Indices, mirrored: Bools) -> tuple[float, Seating]:
        """A reversed order mirrors everyone, and may show in one person's looks first."""
        reverse, unmirrored = -places % self._n, np.zeros_like(mirrored)
        (present,) = self._order_scores(places[None], mirrored)
        (score,) = self._order_scores(reverse[None], unmirrored)
        seating = Seating(tuple(reverse.tolist()), tuple(unmirrored.tolist()))
        return float(score - present - RETURN_MARGIN), seating

    def _best_mirror(self, places: Indices, mirrored: Bools) -> tuple[float, Seating]:
        """Return the best change of one camera, after the lead that it has beyond its margin."""
        people = np.arange(self._n)[:, None]
        fits = self._fits[: self._seconds]
        now, flipped = (fits[:, people, self._ranks(places, m)] for m in (mirrored, ~mirrored))
        total = now.sum(axis=1, keepdims=True)
        present, ignored, changed = map(self._scores, (total, total - now, total - now + flipped))
        rival = np.maximum(
            np.maximum(ignored, 0) + MIRROR_MARGIN * self._crowding,
            present + UNMIRRORED_MARGIN * self._crowding,
        )
        leads = changed - np.where(mirrored, present + RETURN_MARGIN, rival)
        best = tuple((mirrored ^ (people[:, 0] == leads.argmax())).tolist())
        return float(leads.max()), self.seating._replace(mirrored=best)

    def _climb(self, places: Indices, mirrored: Bools) -> None:
        """Improve the likeliest order one move at a time."""
        for _ in range(self._n):
            orders = np.vstack([_moves(self._n)[:, self._likeliest], places])
            best = self._order_scores(orders, mirrored).argmax()
            self._likeliest = (orders[best] - orders[best, 0]) % self._n
            if best == 0:
                break

    def _ranks(self, places: Indices, mirrored: Bools) -> Indices:
        """Return [..., n, n]: the rank at which each person's camera shows each other person."""
        n = self._n
        if self._round:
            ranks = (places[..., None, :] - places[..., None] - 1) % n
        else:
            ranks = self._by_rank.argsort(axis=1)
        return np.where(mirrored[:, None], (n - 2 - ranks) % n, ranks)

    def _order_scores(self, orders: Indices, mirrored: Bools) -> Floats:
        n, fits = self._n, self._fits[: self._seconds]
        chosen = np.eye(n, dtype=np.float32)[self._ranks(orders, mirrored)]  # [o, n, focus, rank]
        totals = fits.reshape(-1, n * n) @ chosen.transpose(1, 3, 0, 2).reshape(n * n, -1)
        return self._scores(totals.reshape(len(fits), len(orders), n))

    def _scores(self, totals: NDArray[np.float32]) -> Floats:
        """Return [o] scores, given [s, o, n] how well all looks fit each person as the focus."""
        mixed = np.exp(totals.clip(max=60)) @ self._focus[: len(totals)]
        by_kind = np.tensordot(self._worth[: len(totals)], np.log(NO_FOCUS + mixed), 1)
        scores: Floats = np.logaddexp.reduce(by_kind, axis=1) - log(len(SPEAKER_FOCUS))
        return scores


@cache
def _moves(n: int) -> Indices:
    """Return [moves, n] new places for old: none first, then shifts, swaps and reversals."""
    same = list(range(n))
    moves = [same]
    for a, b in permutations(same, 2):
        shifted = [place for place in same if place != a]
        shifted.insert(b, a)
        swapped = [{a: b, b: a}.get(place, place) for place in same]
        moves += [shifted, swapped, same[:a] + same[a : b + 1][::-1] + same[max(a, b + 1) :]]
    return np.array(list({tuple((place - move[0]) % n for place in move): 0 for move in moves}))
