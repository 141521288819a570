"""One simulated game, with gaze and play, by every route to its scores."""

import asyncio
from contextlib import AsyncExitStack

import msgspec
from msgspec.structs import replace

from analyzer.evidence.fusion import play_probabilities
from analyzer.evidence.load import load_model
from analyzer.live import service as live
from analyzer.live.session import SessionSettings
from analyzer.sources.simulation.game import simulate
from analyzer.sources.simulation.players import simulate_play
from bridge.broker import Broker
from bridge.client import Client
from bridge.loop import running
from bridge.publisher import Publisher
from bridge.topics import topic
from tests.support import cli
from tests.support.games import read_frames

SECONDS = 60


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.02)


async def test_live_replayed_and_analysed_scores_are_equal(mosquitto, tmp_path, monkeypatch):
    monkeypatch.setattr(live, "SETTLE_S", 0)
    game = simulate(0, players=5, seconds=SECONDS)
    roster = replace(game.roster(), game="avalon")
    marks, frames = simulate_play(roster, game.deceiver, SECONDS, seed=0), []
    settings = SessionSettings(record=tmp_path, on_frame=frames.append)
    service = live.Service(Broker.at(mosquitto.url), load_model(), settings)
    async with running(service.run()), AsyncExitStack() as stack:
        await until(lambda: service.connected)
        host = await stack.enter_async_context(Client(mosquitto.url))
        seats = (Publisher(mosquitto.url, roster.meeting, id_, roster=roster) for id_ in roster.ids)
        publishers = [await stack.enter_async_context(seat) for seat in seats]
        for second, batch in enumerate(game.events()):
            for mark in marks:
                if mark.second == second:
                    await until(lambda: len(frames) == second)  # noqa: B023
                    host.publish(topic(roster.meeting, "marks"), mark)
                    await host.flush(None)
            for publisher, event in zip(publishers, batch, strict=True):
                await publisher.send(event)
        await until(lambda: len(frames) == SECONDS)

    (recording,) = tmp_path.glob("*.jsonl*")
    cli("analyze", recording, "--scores", tmp_path / "analysed")
    cli("replay", recording, "--speed", "max", "--no-dashboard", "--scores", tmp_path / "replayed")
    published = msgspec.json.decode(msgspec.json.encode(frames))
    assert read_frames(tmp_path / "analysed") == published
    assert read_frames(tmp_path / "replayed") == published
    last = [score.suspicion for score in frames[-1].participants.values()]
    assert frames[-1].stage == "at the end"
    assert 0 < abs(play_probabilities(roster, marks) - last).max() < 0.05  # gaze moves it a little
