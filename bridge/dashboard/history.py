"""Suspicion over a whole meeting, in bounded memory."""

import msgspec

from bridge.messages import Frame

MAX_POINTS = 600  # about one a pixel of a chart


class History:
    """Evenly spaced points. When it is full, every other one goes and the spacing doubles."""

    def __init__(self) -> None:
        self.points: list[msgspec.Raw] = []  # encoded once for all browsers; only ever appended to
        self._stride = 1
        self._frames = 0

    def add(self, frame: Frame) -> None:
        if self._frames % self._stride == 0:
            if len(self.points) == MAX_POINTS:
                self.points, self._stride = self.points[::2], 2 * self._stride
            self.points.append(_point(frame))
        self._frames += 1


def _point(frame: Frame) -> msgspec.Raw:
    scores = [
        None if score.suspicion is None else (score.suspicion, *(score.interval or ()))
        for score in frame.participants.values()
    ]
    point = {
        "second": frame.second,
        "game": frame.game,
        "scored": frame.scored,
        "base_rate": frame.base_rate,
        "scores": scores,
    }
    return msgspec.Raw(msgspec.json.encode(point))
