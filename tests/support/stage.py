"""A meeting that a test acts out on a real broker, message by message."""

import asyncio
import time

from bridge.loop import running
from bridge.messages import (
    Frame,
    GameLog,
    GameRecord,
    Mark,
    ModelSummary,
    Networks,
    Pulse,
    Receipt,
    Roster,
    Score,
    Seat,
    State,
)
from bridge.topics import topic
from bridge.wire import read

NAMES = ["<b>x</b>", "=1+1", "Zoë 李"]
WEAK = ModelSummary(name="weak", calibrated=True, auroc=0.55, ci95=(0.47, 0.63))


class Stage:
    """In second s, seat s speaks and everyone looks at the next seat clockwise."""

    def __init__(self, client, meeting="night", ids=("P1", "P2", "P3"), names=NAMES, **settings):
        self.client, self.meeting, self.ids = client, meeting, list(ids)
        seats = [Seat(id=id_) for id_ in ids]
        for seat, name in zip(seats, names, strict=False):
            seat.name = name
        self.roster = Roster(meeting=meeting, participants=seats, **{"session": "one"} | settings)
        self.second = 0

    def send(self, kind, message, participant=None):
        retain = kind in ("roster", "state", "status", "game", "pulse")
        self.client.publish(topic(self.meeting, kind, participant), message, retain=retain)

    def begin(self):
        self.send("roster", self.roster)
        self.send("state", State(state="running", session=self.roster.session, recording=True))
        return self

    def pulse(self, ago_s=0):
        beat = Pulse(session=self.roster.session, time=time.time() - ago_s, time_s=self.second)
        self.send("pulse", beat)

    def log(self, *roles, phase="playing", **fields):
        """Tell of a game for each list of deceivers, or None, in `roles`."""
        games = [
            GameRecord(name=str(number), start_second=number, deceivers=deceivers)
            for number, deceivers in enumerate(roles or [None], start=1)
        ]
        fields |= {"phase": phase, "game": games[-1].name, "games": games}
        self.send("game", GameLog(session=self.roster.session, **fields))

    async def apply_mark(self):
        """Wait for a mark, which the client must hear, and say that it was applied."""
        mark = read((await anext(aiter(self.client))).payload, Mark)
        self.pulse()
        self.send("receipts", Receipt(id=mark.id, outcome="applied"))
        return mark

    def playing(self):
        """Keep playing for as long as a block runs."""

        async def forever():
            while True:
                await self.play()
                await asyncio.sleep(0.5)

        return running(forever())

    def end(self):
        self.send("state", State(state="ended", session=self.roster.session))
        self.send("roster", b"")

    def frame(self):
        n = len(self.ids)
        scores = {
            id_: Score(
                present=True,
                suspicion=0.3 + seat / 100,
                interval=(0.2, 0.5),
                speaking=float(seat == self.second % n),
                looks_at={self.ids[(seat + 1) % n]: 0.8, "away": 0.2},
                talk_s=10.0 * seat,
            )
            for seat, id_ in enumerate(self.ids)
        }
        weights = [[(10 * row + column) / 1000 for column in range(n)] for row in range(n)]
        return Frame(
            meeting=self.meeting,
            second=self.second,
            participants=scores,
            base_rate=0.33,
            model=WEAK,
            networks=Networks(window_s=60, look_at=weights, speak_to=weights, listen_to=weights),
            simulated=self.roster.simulated,
        )

    async def play(self, seconds=1, change=lambda frame: None):
        for _ in range(seconds):
            frame = self.frame()
            change(frame)
            self.send("dashboard", frame)
            self.second += 1
        assert await self.client.flush(60)
