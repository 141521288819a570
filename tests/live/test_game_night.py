"""A host's marks against a real `serve` and real brokers, while both are killed."""

import asyncio
import random
from contextlib import AsyncExitStack

import msgspec
import pytest
from msgspec.structs import replace

from analyzer.live import service as service_module
from analyzer.live import standby
from analyzer.sources.formats.recording import read_inputs
from bridge.broker import Broker
from bridge.client import Client
from bridge.loop import running
from bridge.messages import Frame, Mark, Pulse, Receipt, Roster
from bridge.topics import parse, topic
from tests.live.test_service import GAME, roster, seated, send, serving, until
from tests.support import cli
from tests.support.games import events_of, names, random_game, read_frames


class Host:
    """Does as the host's page does: it sends a mark again until its receipt comes."""

    def __init__(self, client):
        self.client, self.outcomes, self.frames, self.roster, self.pulse = (
            client,
            {},
            {},
            None,
            None,
        )

    async def listen(self):
        async for name, payload, _ in self.client:
            match parse(name).kind if payload else None:
                case "receipts":
                    receipt = msgspec.json.decode(payload, type=Receipt)
                    self.outcomes.setdefault(receipt.id, receipt.outcome)
                case "dashboard":
                    frame = msgspec.json.decode(payload, type=Frame)
                    assert self.frames.setdefault(frame.second, frame) == frame
                case "roster":
                    self.roster = msgspec.json.decode(payload, type=Roster)
                case "pulse":
                    self.pulse = msgspec.json.decode(payload, type=Pulse)

    async def mark(self, mark):
        while mark.id not in self.outcomes:
            self.client.publish(topic("m", "marks"), mark)
            await asyncio.sleep(0.3)
        return self.outcomes[mark.id]

    def seat(self, seats):
        self.client.publish(
            topic("m", "roster"), replace(self.roster, session="", participants=seats)
        )


async def hosting(stack, broker):
    kinds = ("receipts", "dashboard", "roster", "pulse")
    client = await stack.enter_async_context(Client(broker.url, [topic("m", k) for k in kinds]))
    host = Host(client)
    await stack.enter_async_context(running(host.listen()))
    return host


def random_mark(rng, ids, made, second):
    fields = rng.choice(
        [
            *({"kind": kind} for kind in ("start", "round", "pause", "resume")),
            {"kind": "team", "participant": rng.choice(ids), "team": rng.sample(ids, 2)},
            {"kind": "team", "team": rng.sample(ids, 3)},
            {"kind": "vote", "approve": rng.sample(ids, 3)},
            {"kind": "mission", "fails": rng.randrange(2)},
            {"kind": "undo", "undoes": rng.choice(made).id},
            {"kind": "undo", "undoes": made[-1].id},
        ]
    )
    late_s = rng.randrange(3)
    return Mark(id=f"m{len(made)}", second=max(second - late_s, 0), confirmed=True, **fields)


async def test_no_mark_is_lost_or_doubled_and_the_recording_replays(
    mosquitto, background, tmp_path
):
    rng, ids, seconds = random.Random(5), names(5), 16
    game, scores = events_of(ids, *random_game(1, 5, seconds)), tmp_path / "scores.jsonl"

    def serve():
        return background("serve", "--broker", mosquitto.url, "--scores", scores)

    service, made, sending = serve(), [Mark(kind="start", id="first", second=1)], []
    async with AsyncExitStack() as stack:
        host = await hosting(stack, mosquitto)
        proposed = roster("m", ids, live=True, game="resistance")
        async with seated(mosquitto, proposed) as publishers:
            assert await host.mark(made[0]) == "applied"
            for second, batch in enumerate(game):
                await send(publishers, [batch])
                for _ in range(3):
                    made.append(random_mark(rng, ids, made, second))
                    sending.append(asyncio.create_task(host.mark(made[-1])))
                match second:
                    case 2 | 15:
                        await until(lambda: host.pulse and host.pulse.time_s >= second - 1)  # noqa: B023
                        host.seat(rng.sample(host.roster.participants, 5))
                    case 4:
                        service.kill()
                    case 5:
                        service = serve()
                    case 10:  # a service that finds no broker as it starts takes that for a mistake
                        await until(lambda: "Serving" in service.output)  # noqa: B023
                        mosquitto.stop()
                    case 11:
                        mosquitto.start()
            await asyncio.gather(*sending)
        await until(lambda: "ended" in service.output)

    (recording,) = (tmp_path / "recordings").iterdir()
    recorded = [item for item in read_inputs(recording) if isinstance(item, Mark) and item.id]
    applied = [mark for mark in made if host.outcomes[mark.id] == "applied"]
    assert len(applied) > 15
    assert "undo" in {mark.kind for mark in applied}
    times = [(mark.id, mark.second) for mark in recorded]
    assert len(set(times)) == len(times)
    assert {mark.id for mark in applied} <= {id_ for id_, _ in times}
    assert all(second <= int(id_[1:]) // 3 + 1 for id_, second in times[1:])  # when it was made

    cli("analyze", recording, "--scores", tmp_path / "again.jsonl")
    again = read_frames(tmp_path / "again.jsonl")
    assert read_frames(scores) == again
    assert [frame["second"] for frame in again] == list(range(len(again)))
    assert len({tuple(frame["participants"]) for frame in again}) > 1
    assert len(host.frames) >= seconds - 2
    for second, frame in host.frames.items():
        assert msgspec.convert(again[second], Frame) == frame


async def test_a_meeting_ends_after_someone_is_taken_off_its_roster(mosquitto, tap):
    stock = tap(mosquitto)
    async with serving(mosquitto) as frames, AsyncExitStack() as stack:
        host = await hosting(stack, mosquitto)
        async with seated(mosquitto, roster("m")) as publishers:
            await send(publishers, GAME[:5])
            await until(lambda: len(frames["m"]) == 5)
            host.seat(host.roster.participants[:2])
            await until(lambda: host.roster.session and len(host.roster.participants) == 2)
            await send(publishers, GAME[5:])
        await until(lambda: stock.state().get("state") == "ended")
    assert [len(frame.participants) for frame in frames["m"]] == [3] * 5 + [2] * 15


async def test_a_game_with_no_cameras_outlives_its_service_and_its_broker(
    mosquitto, tmp_path, monkeypatch
):
    monkeypatch.setattr(service_module, "SETTLE_S", 0)
    async with AsyncExitStack() as stack:
        host = await hosting(stack, mosquitto)
        async with serving(mosquitto, record=tmp_path):
            table = roster("m", names(5), live=True, game="avalon")
            host.client.publish(topic("m", "roster"), table, retain=True)
            assert await host.mark(Mark(kind="team", id="a", team=["P1", "P2"])) == "applied"
            assert await host.mark(Mark(kind="mission", id="b", fails=3)) == "refused"
        mosquitto.stop()
        await asyncio.to_thread(mosquitto.start)
        async with serving(mosquitto, record=tmp_path):
            pending = Mark(kind="mission", id="c", fails=2, session=host.roster.session)
            assert await host.mark(pending) == "applied"
            await until(lambda: any(f.board.mission == 2 for f in host.frames.values()))
    scores = [score.suspicion for score in host.frames[max(host.frames)].participants.values()]
    assert scores == pytest.approx([1, 1, 0, 0, 0], abs=0.05)


async def test_a_second_service_waits_says_why_and_takes_over(mosquitto, caplog, monkeypatch):
    monkeypatch.setattr(standby, "SILENT_S", 1.5)
    serving_now = set()

    def service(name, meetings=()):
        async def serve():
            serving_now.add(name)
            try:
                await asyncio.Event().wait()
            finally:
                serving_now.remove(name)

        return running(standby.Standby(Broker.at(mosquitto.url), meetings, 1, 1).run(serve))

    async with service("first", ["a"]) as (first,):
        await until(lambda: serving_now)
        async with service("second", ["a"]), service("other", ["b"]):
            await until(lambda: "so this one waits" in caplog.text)
            await until(lambda: serving_now == {"first", "other"})
            first.cancel()
            await until(lambda: serving_now == {"second", "other"})
