"""Suspicion over a whole meeting, in bounded memory."""

import secrets

import msgspec

from bridge.limits import MAX_PACKET_BYTES
from bridge.messages import Frame
from bridge.messages.history import History, HistoryPoint

MAX_POINTS = 600  # about one a pixel of a chart
MAX_BYTES = MAX_PACKET_BYTES // 2  # so that a broker passes the whole of it


class ScoreHistory:
    """The first point of each step. When it is full, the step doubles."""

    def __init__(self, step_s: int = 1) -> None:
        self.step_s = step_s
        self.points: dict[int, msgspec.Raw] = {}  # by second; encoded, to take little room
        self._bytes = 0
        self._id = secrets.token_hex(4)

    @property
    def name(self) -> str:
        """While this stays the same, points are only appended."""
        return f"{self._id}-{self.step_s}"

    def add(self, frame: Frame) -> None:
        if not self._due(frame.second):
            return
        scores = {
            id_: [score.suspicion, *(score.interval or ())]
            for id_, score in frame.participants.items()
            if score.suspicion is not None
        }
        point = HistoryPoint(
            second=frame.second,
            game=frame.game,
            scored=frame.scored,
            base_rate=frame.base_rate,
            scores=scores,
        )
        self._keep(frame.second, _encoded(point))

    def message(self, session: str) -> History:
        points = [msgspec.json.decode(raw, type=HistoryPoint) for raw in self.points.values()]
        return History(session=session, step_s=self.step_s, points=points)

    def after(self, earlier: History) -> ScoreHistory:
        """Return the service's history, followed by the points of this one that are later."""
        whole = ScoreHistory(earlier.step_s)
        for point in earlier.points:
            whole._keep(point.second, _encoded(point))
        for second, raw in self.points.items():
            whole._keep(second, raw)
        return whole

    def _due(self, second: int) -> bool:
        return second // self.step_s > next(reversed(self.points), -1) // self.step_s

    def _keep(self, second: int, raw: msgspec.Raw) -> None:
        if not self._due(second):
            return
        self.points[second] = raw
        self._bytes += len(raw)
        if len(self.points) > 1 and (len(self.points) > MAX_POINTS or self._bytes > MAX_BYTES):
            dense, self.points, self._bytes = self.points, {}, 0
            self.step_s *= 2
            for item in dense.items():
                self._keep(*item)


def _encoded(point: HistoryPoint) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(point))
