"""When a second may close. It does no I/O; times are meeting time."""

import math
from array import array
from collections.abc import Iterable

from bridge.limits import MAX_KEPT_S
from bridge.messages import Roster
from bridge.messages.control import FeedState

DEADLINE_S = 0.15  # after the second's end, so that its frame is out within a quarter second
PATIENCE_S = 0.7  # for a worker that sent the second before: it is slow, not dead
SILENCE_S = 2.5  # with no event from anyone for this long, the fault was on the way
RECOVERY_S = 3.0  # after such a fault, for every worker to reconnect and send what it kept
CATCHING_UP_S = 0.5  # and for as long as kept events arrive this close together
REMEMBERED_S = MAX_KEPT_S + 60
LONGEST_GAP_S = 900  # a longer stretch with no events is skipped, not sent as empty frames


class Closer:
    """A live second closes when all have reported or at a deadline; a replay's has no deadline."""

    def __init__(self, roster: Roster, fed: frozenset[str] | None = None) -> None:
        """`fed` is who has a worker from the start, where that is known."""
        # Where the host's marks may be all that there is, seconds pass without workers too.
        self.by_clock = roster.live and bool(roster.open or roster.game or fed == frozenset())
        self.joined: set[str] = set()
        self.newest = -1
        self._live, self._fed = roster.live, fed
        self._seated = set(roster.ids)
        self._ended: set[str] = set()
        self._offline: set[str] = set()
        self._reported: dict[str, array[int]] = {}  # rings, in which a second marks its own slot
        self._filled: set[int] = set()  # open seconds that have an event
        self._closed = -1
        self._last_event_s = math.inf
        self._hold_until_s = -math.inf

    @property
    def expected(self) -> set[str]:
        """Those whose events a second waits for."""
        return self._seated if self._fed is None else self._seated & (self._fed | self.joined)

    @property
    def deserted(self) -> bool:
        """Whether every worker that joined is known to have gone."""
        return bool(self.joined) and self.joined <= self._ended | self._offline

    def finished(self, *, all_must_join: bool) -> bool:
        waited_for = self.expected if all_must_join else self.joined & self._seated
        return bool(waited_for) and waited_for <= self._ended and self._closed >= self.newest

    def seat(self, ids: Iterable[str]) -> None:
        self._seated = set(ids)

    def has(self, participant: str, second: int) -> bool:
        ring = self._reported.get(participant)
        return ring is not None and ring[second % REMEMBERED_S] >= max(second, 0)

    def store(self, participant: str, second: int) -> None:
        if participant not in self._reported:
            self._reported[participant] = array("i", [-1]) * REMEMBERED_S
        self._reported[participant][second % REMEMBERED_S] = second
        self.newest = max(self.newest, second)
        if second > self._closed:
            self._filled.add(second)

    def arrived(self, participant: str, second: int, now_s: float) -> None:
        self.store(participant, second)
        self.tell(participant, "running")
        if now_s - self._last_event_s > SILENCE_S:
            self.hold(now_s)
        elif now_s < self._hold_until_s and self._closed < second < now_s - SILENCE_S:
            self._hold_until_s = max(self._hold_until_s, now_s + CATCHING_UP_S)
        self._last_event_s = now_s

    def tell(self, participant: str, state: FeedState) -> None:
        if state == "offline":
            self._offline.add(participant)
            return
        self.joined.add(participant)
        self._offline.discard(participant)
        (self._ended.add if state == "ended" else self._ended.discard)(participant)

    def hold(self, now_s: float) -> None:
        """Suspend the deadline, since events may be on their way again."""
        self._hold_until_s = now_s + RECOVERY_S

    def closed(self, second: int) -> None:
        self._closed = second
        self._filled.discard(second)

    def next_second(self, *, skip_any_gap: bool = False) -> int:
        second = self._closed + 1
        if self._live and self._filled and second not in self._filled:
            oldest = min(self._filled)
            if skip_any_gap or oldest - second > LONGEST_GAP_S:
                return oldest
        return second

    def closes_at_s(self, second: int) -> float:
        """Return when the second may close if nothing more arrives; infinity is never."""
        missing = [id_ for id_ in self.expected - self._ended if not self.has(id_, second)]
        working = (self.joined & self._seated) - self._ended - self._offline
        unheard = (self.by_clock and not working) or (self._live and self.deserted and missing)
        if self.newest < second and not unheard:
            return math.inf  # nobody is heard, so it may be this service that is cut off
        if not self._live:
            return math.inf if missing else second + 1
        # Before a skip, wait out the hold: events for the gap may yet come.
        if not missing and second == self._closed + 1:
            return second + 1
        slow = any(id_ not in self._offline and self.has(id_, second - 1) for id_ in missing)
        return max(second + 1 + (PATIENCE_S if slow else DEADLINE_S), self._hold_until_s)
