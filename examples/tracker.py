"""Feed the service from a tracker of your own, such as eye-tracking glasses.

meeting-analyzer serve --broker-port 1883
python examples/tracker.py mqtt://localhost:1883 game-night 60
"""

import asyncio
import sys

from bridge.loop import run
from bridge.messages import Event, Roster, Seat
from bridge.publisher import Publisher

PEOPLE = ["P1", "P2", "P3"]
TURN_S = 5


def measure(person: str, second: int) -> Event:
    """Put your tracker here. In this simulation, all watch the speaker, who reads a screen."""
    speaker = PEOPLE[second // TURN_S % len(PEOPLE)]
    looks_at = {"screen": 1.0} if person == speaker else {speaker: 0.9}
    speaking = float(person == speaker)
    return Event(participant=person, second=second, looks_at=looks_at, speaking=speaking)


async def track(broker: str, roster: Roster, person: str, seconds: int) -> None:
    async with Publisher(broker, roster.meeting, person, roster=roster) as publisher:
        first = max(0, int(publisher.now()))
        for second in range(first, first + seconds):
            await asyncio.sleep(second + 1 - publisher.now())  # until that second is over
            await publisher.send(measure(person, second))


async def main(broker: str, meeting: str, seconds: str) -> None:
    seats = [Seat(id=person) for person in PEOPLE]
    roster = Roster(meeting=meeting, participants=seats, live=True, simulated=True)
    await asyncio.gather(*(track(broker, roster, person, int(seconds)) for person in PEOPLE))


run(main(*sys.argv[1:]))
