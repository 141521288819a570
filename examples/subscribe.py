"""Print who speaks and who is most watched, each second, until the meeting ends.

python examples/subscribe.py mqtt://localhost:1883 game-night
"""

import sys

from bridge.loop import run
from bridge.subscriber import subscribe


async def main(broker: str, meeting: str) -> None:
    async for frame in subscribe(broker, meeting):
        people = frame.participants
        speakers = [id_ for id_, score in people.items() if (score.speaking or 0) >= 0.5]
        watched = {id_: score.watched_s for id_, score in people.items() if score.watched_s}
        favourite = max(watched, key=watched.__getitem__, default=None)
        print(f"{frame.second}: speaking {speakers}, most watched {favourite}", flush=True)


run(main(*sys.argv[1:]))
