"""Guided calibration: everyone looks at each target in turn, and gets a verdict."""

from collections.abc import Sequence
from copy import deepcopy

import numpy as np

from analyzer.engine.attention.fixations import Fixation
from analyzer.engine.attention.gazer import Gazer
from analyzer.engine.attention.seating import Indices
from bridge.messages.calibration import Outcome

OVER_S = 2  # with no prompt for this long, a tour is over
MIN_SEEN = 0.6  # of the targets
MIN_RANGE_DEG = 8.0  # a gaze that ranges less than this has not moved
MIN_RIGHT = 0.7  # of the guided looks, as read once they have been learnt from
MIN_SETTLED = 0.5
LESSONS = 3  # a guided look is worth this many


class Tour:
    """Collects each person's look at each prompted target. A target is a column of the looks."""

    def __init__(self, n: int) -> None:
        self.looks: dict[int, list[Fixation | None]] = {}
        self._n = n
        self._prompt: int | None = None
        self._idle_s = 0

    @property
    def over(self) -> bool:
        return self._idle_s >= OVER_S

    def see(self, looks: Sequence[Fixation | None], prompt: int | None) -> None:
        held, self._prompt = prompt == self._prompt, prompt
        self._idle_s = self._idle_s + 1 if prompt is None else 0
        if prompt is not None and held:  # the first second goes on finding the target
            before = self.looks.get(prompt, [None] * self._n)
            self.looks[prompt] = [now or last for now, last in zip(looks, before, strict=True)]

    def _seen(self, seat: int) -> dict[int, Fixation]:
        """Return a person's looks by target, or none if their face was seen too seldom."""
        asked = {target: looks[seat] for target, looks in self.looks.items() if target != seat}
        seen = {target: look for target, look in asked.items() if look}
        return seen if len(seen) >= MIN_SEEN * len(asked) else {}

    def judge(self, seat: int, gazer: Gazer, columns: Indices) -> tuple[Outcome, Gazer]:
        """Return how it went, and the gazer to go on with: the old one unless it went well.

        `columns` gives the gazer's own number for each target.
        """
        seen = {int(columns[target]): look for target, look in self._seen(seat).items()}
        if not seen:
            return "unseen", gazer
        gazes = np.array([look.gaze for look in seen.values()])
        if len(gazes) > 1 and np.abs(gazes - gazes[:, None]).max() < MIN_RANGE_DEG:
            return "still", gazer
        guided = deepcopy(gazer)
        for target, look in [*seen.items()] * LESSONS:
            guided.guide(look, target)
        nobody = np.zeros(len(columns), np.float32)
        right = [guided.reread([look], nobody).argmax() == target for target, look in seen.items()]
        good = np.mean(right) >= MIN_RIGHT and guided.settled() >= MIN_SETTLED
        return ("good", guided) if good else ("unclear", gazer)
