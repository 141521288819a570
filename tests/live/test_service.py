"""The graph service and publishers in one process, through real brokers.

Most meetings here are not live, so they take no longer than their messages do.
"""

import asyncio
import json
from collections import defaultdict
from contextlib import AsyncExitStack, asynccontextmanager

import msgspec
import pytest
from msgspec.structs import replace

from analyzer.engine.core import Engine
from analyzer.evidence.load import Uncalibrated, load_model
from analyzer.live import filter as intake
from analyzer.live import service as graph
from analyzer.live import session
from analyzer.live.service import Listed, Service, Share
from analyzer.live.session import SessionSettings
from bridge.broker import Broker
from bridge.client import Client
from bridge.errors import UserError
from bridge.limits import MAX_MESSAGE_BYTES
from bridge.loop import running
from bridge.messages import Event, Status
from bridge.publisher import InvalidEventError, Publisher
from bridge.topics import topic
from tests.support.games import engine_of, events_of, names, play, random_game, roster_of

IDS = names(3)
GAME = events_of(IDS, *random_game(0, len(IDS), 20))


@pytest.fixture(autouse=True)
def no_earlier_service(monkeypatch):
    monkeypatch.setattr(graph, "SETTLE_S", 0)


def roster(meeting, ids=IDS, **settings):
    return replace(roster_of(ids, **settings), meeting=meeting)


def expected(meeting):
    return play(engine_of(roster(meeting)), GAME)


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.02)


@asynccontextmanager
async def serving(broker, record=None, model=None, **options):
    """Give the frames of each meeting."""
    frames = defaultdict(list)
    terms = SessionSettings(
        record=record, on_frame=lambda frame: frames[frame.meeting].append(frame)
    )
    service = Service(Broker.at(broker.url), model or load_model(), terms, **options)
    async with running(service.run()):
        await until(lambda: service.connected)
        yield frames


@asynccontextmanager
async def seated(broker, proposed):
    async with AsyncExitStack() as stack:
        yield [
            await stack.enter_async_context(
                Publisher(broker.url, proposed.meeting, id_, roster=proposed)
            )
            for id_ in proposed.ids
        ]


async def send(publishers, batches):
    for batch in batches:
        for publisher, event in zip(publishers, batch, strict=True):
            await publisher.send(event)


async def hold_meeting(broker, meeting):
    async with seated(broker, roster(meeting)) as publishers:
        await send(publishers, GAME)


async def test_bad_messages_are_counted_and_dropped_and_harm_no_meeting(broker, tap, monkeypatch):
    monkeypatch.setattr(intake, "MAX_MESSAGES_PER_S", 100)
    good = {"participant": "P1", "second": 11, "looks_at": {"screen": 1}}
    bad = {
        "malformed": [b"{", b"\xff\xfe", b"[]", b'{"x":' + b"[" * 50_000, good | {"second": -1}],
        "oversized": [good | {"padding": "x" * MAX_MESSAGE_BYTES}],
        "version": [good | {"v": 2}],
        "future": [good | {"second": 1_000_000}],
        "stranger": [good | {"participant": "P2"}],
        "session": [good | {"session": "last week"}],
    }
    bad["malformed"] += [good | {"speaking": float("nan")}, good | {"speaking": float("inf")}]
    stock = tap(broker)
    async with serving(broker) as frames, Client(broker.url) as client:
        async with seated(broker, roster("a")) as publishers:
            await send(publishers, GAME[:10])
            for message in (message for messages in bad.values() for message in messages):
                payload = message if isinstance(message, bytes) else json.dumps(message).encode()
                client.publish(topic("a", "events", "P1"), payload)
                client.publish(topic("nobody's", "roster"), payload)
            client.publish(topic("a", "events", "P9"), Event(participant="P9", second=11))
            client.publish(topic("a", "marks"), b'{"kind": "out", "participant": "P9"}')
            for _ in range(600):
                client.publish(
                    topic("a", "status", "P3"), Status(participant="P3", state="running")
                )
            await client.flush(None)
            await hold_meeting(broker, "b")
            await send(publishers, GAME[10:])
            await asyncio.sleep(1)  # for P3's allowance to return
        await until(lambda: stock.state("a").get("state") == "ended")
    assert frames == {"a": expected("a"), "b": expected("b")}
    counts = stock.state("a")["dropped"]
    assert counts.pop("rate") > 0
    assert counts == {reason: len(messages) for reason, messages in bad.items()} | {"stranger": 3}


async def test_two_services_divide_the_meetings(broker):
    meetings = [f"table-{number}" for number in range(6)]
    async with serving(broker, share=Share(1, 2)) as one, serving(broker, share=Share(2, 2)) as two:
        await asyncio.gather(*(hold_meeting(broker, meeting) for meeting in meetings))
        await until(lambda: sum(map(len, [*one.values(), *two.values()])) >= 6 * len(GAME))
    assert one and two and not one.keys() & two.keys()
    assert one | two == {meeting: expected(meeting) for meeting in meetings}


async def test_a_second_run_starts_afresh_with_a_recording_of_its_own(mosquitto, tap, tmp_path):
    stock, folder = tap(mosquitto), tmp_path / "recordings"
    folder.mkdir()
    async with serving(mosquitto, record=folder) as frames:
        for runs in (1, 2):
            await hold_meeting(mosquitto, "../m")
            await until(
                lambda runs=runs: (
                    [s["state"] for s in stock.messages("state")].count("ended") == runs
                )
            )
        earlier = msgspec.convert(stock.messages("roster")[0], type(roster("")))
        async with Publisher(mosquitto.url, "../m", "P1", roster=earlier) as straggler:
            assert straggler.ended
    assert frames["../m"] == 2 * expected("../m")
    assert len(list(folder.iterdir())) == 2


async def test_a_plain_client_needs_only_a_roster_and_events_and_may_seat_more(broker, tap):
    stock, four = tap(broker), names(4)
    async with serving(broker) as frames, Client(broker.url) as client:
        client.publish(topic("m", "roster"), roster("m", live=True), retain=True)
        await until(lambda: stock.state().get("state") == "waiting")
        client.publish(topic("m", "events", "P1"), Event(participant="P1", second=10**6))
        await asyncio.sleep(0.2)
        for event in GAME[0]:
            client.publish(topic("m", "events", event.participant), event)
        await until(lambda: frames["m"])
        client.publish(topic("m", "roster"), roster("m", four), retain=True)
        for id_ in four:
            client.publish(topic("m", "events", id_), Event(participant=id_, second=1, speaking=1))
            status = Status(participant=id_, state="ended")
            client.publish(topic("m", "status", id_), status, retain=True)
        await until(lambda: stock.state().get("state") == "ended")
    assert frames["m"][0] == expected("m")[0]
    assert [score.present for score in frames["m"][1].participants.values()] == [True] * 4
    assert stock.retained() == ["meetings/m/state"]


async def test_a_listed_meeting_gives_the_roster_and_the_wanted_channels(mosquitto):
    class Listening(Uncalibrated):
        channels = frozenset({"mfcc"})

    listed = {"m": Listed(roster("m", channels=["appearance"], live=True))}
    async with serving(mosquitto, model=Listening(), listed=listed):
        with pytest.raises(UserError, match='"P9" is not on its roster'):
            await Publisher(mosquitto.url, "m", "P9", roster=roster("m", ["P9"])).__aenter__()
        async with Publisher(mosquitto.url, "m", "P1") as publisher:
            assert publisher.roster.ids == IDS
            assert publisher.channels == {"appearance", "mfcc"}
            with pytest.raises(InvalidEventError, match="speaking"):
                await publisher.send(Event(participant="P1", second=0, speaking=2))


async def test_a_full_service_says_so_and_an_abandoned_meeting_makes_room(
    mosquitto, tap, monkeypatch
):
    monkeypatch.setattr(graph, "MAX_MEETINGS", 1)
    stock = tap(mosquitto)
    async with serving(mosquitto) as frames, Client(mosquitto.url) as client:
        client.publish(topic("a", "roster"), roster("a"), retain=True)
        client.publish(topic("a", "events", "P1"), GAME[0][0])
        await until(lambda: stock.state("a").get("session"))
        with pytest.raises(UserError, match="the service is full"):
            await hold_meeting(mosquitto, "b")
        with monkeypatch.context() as patch:
            patch.setattr(session, "ABANDONED_S", 0)
            await until(lambda: stock.state("a")["state"] == "ended")
        await hold_meeting(mosquitto, "b")
        await until(lambda: frames["b"] == expected("b"))


async def test_a_fault_in_one_meeting_ends_that_one_alone(mosquitto, tap, monkeypatch, caplog):
    real = Engine.close

    def close(engine, index):
        if (engine.roster.meeting, index) == ("a", 5):
            raise FloatingPointError("a planted fault")
        return real(engine, index)

    monkeypatch.setattr(Engine, "close", close)
    stock = tap(mosquitto)
    async with serving(mosquitto) as frames:
        await asyncio.gather(hold_meeting(mosquitto, "a"), hold_meeting(mosquitto, "b"))
        await until(lambda: {stock.state(id_).get("state") for id_ in "ab"} == {"ended"})
    assert (len(frames["a"]), len(frames["b"])) == (5, len(GAME))
    assert "a planted fault" in caplog.text
