"""Joining, leaving and what a player may see, by the requests that the page makes."""

import json
import ssl
import time
from uuid import uuid4

import aiohttp
import pytest_asyncio
from yarl import URL

from analyzer.live import phone_seats
from analyzer.sources.phones.certificate import kept_certificate
from tests.support.browser import IN_BROWSER

pytestmark = IN_BROWSER


class Player:
    def __init__(self, http, link):
        self.http, self.link, self.token = http, URL(link), uuid4().hex
        self.answers = []

    async def ask(self, method, path, body=None, **query):
        url = self.link.with_path(path).with_query({**self.link.query, **query})
        headers = {"X-Seat": self.token}
        async with self.http.request(method, url, json=body, headers=headers) as response:
            self.answers.append(await response.text())
            return response.status

    async def join(self, name, consent=True):
        return await self.ask("POST", "/join/seat", {"name": name, "consent": consent})

    async def view(self, condition=lambda view: True):
        after = ""
        for _ in range(50):
            assert await self.ask("GET", "/join/view", after=after) == 200
            if condition(view := json.loads(self.answers[-1])):
                return view
            after = view["version"]
        raise AssertionError(view)


@pytest_asyncio.fixture(loop_scope="session")
async def player(phone_table):
    """Call it for a new phone, which trusts the kept certificate and no other."""
    tls = ssl.create_default_context(cafile=kept_certificate("127.0.0.1"))
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(ssl=tls)) as http:

        async def make(name=None):
            made = Player(http, phone_table.link)
            assert name is None or await made.join(name) == 200, made.answers
            return made

        yield make


async def test_people_join_late_and_leave(phone_table, player, tmp_path):
    wire = phone_table.wire
    sam = await player("Sam")
    assert await sam.join("Sam") == 200  # a second tap
    for name in ("sam", "screen", "a/#+ <b>", "MO"):
        last = await player(name)
    everyone = ["M", "Sam", "sam 2", "screen 2", "a/#+ <b>"]
    await wire.until(
        lambda: list((wire.last("dashboard") or {}).get("participants", ())) == everyone
    )
    assert (await last.view())["name"] == "Mo"
    assert (await sam.view())["neighbours"] == ["sam 2", "Mo"]
    assert not wire.last("roster")["order_stated"]

    assert await sam.ask("DELETE", "/join/seat") == 200
    assert (await sam.view())["stage"] == "new"
    await wire.until(lambda: "Sam" not in wire.last("dashboard")["participants"])
    assert await sam.join("Samuel") == await sam.ask("DELETE", "/join/seat") == 200
    await player("Sam")  # another person, who must not inherit the first one's measurements
    assert await sam.join("Sam") == 200
    await wire.until(lambda: wire.ids[-2:] == ["Sam 3", "Sam"])

    [recording] = tmp_path.glob("*.jsonl")
    records = map(json.loads, recording.read_text().splitlines())
    seats = [seat for record in records for seat in record.get("participants", ())]
    consent = next(seat["consent"] for seat in seats if seat["id"] == "Sam")
    assert consent["terms"] == " ".join((await (await player()).view())["terms"])
    assert time.time() - 600 < consent["time"] < time.time()


async def test_a_game_keeps_the_seat_of_someone_who_leaves(phone_table, player):
    wire = phone_table.wire
    ana, ben, _ = [await player(name) for name in ("Ana", "Ben", "Cy")]
    await wire.mark("start")
    await wire.until(lambda: wire.last("game")["phase"] == "playing")
    for phone in (ana, ben):
        await phone.view()
        assert await phone.ask("DELETE", "/join/seat") == 200
    assert await ana.ask("POST", "/join/call", {"sdp": "v=0"}) == 409
    assert await ben.join("Benjamin") == 200
    assert (await ben.view())["name"] == "Ben"
    await player("Di")
    await wire.until(lambda: wire.ids == ["M", "Ana", "Ben", "Cy", "Di"])


async def test_the_host_reseats_removes_and_closes(phone_table, player):
    ana, ben, _ = [await player(name) for name in ("Ana", "Ben", "Cy")]
    await phone_table.wire.until(lambda: len(phone_table.wire.ids) == 4)
    await phone_table.wire.reseat(["Cy", "M", "Ana"])
    await ben.view(lambda view: view["stage"] == "removed")
    assert await ben.join("Benjamin") == 409
    assert await ben.ask("POST", "/join/call", {"sdp": "v=0"}) == 409
    await player("Di")
    await phone_table.wire.until(lambda: phone_table.wire.ids == ["Cy", "M", "Ana", "Di"])

    phone_table.open = False
    late = await player()
    assert "closed" in (await late.view())["refusal"]
    assert await late.join("Ed") == 409
    assert (await ana.view())["stage"] == "seated"


async def test_fixed_seats_admit_only_the_listed(phone_table, player):
    phone_table.source.roster.layout = "seats"
    phone = await player()
    assert await phone.join("Ana") == 409
    assert phone.answers[-1].endswith("a free one: Mo.")
    assert await phone.join("Mo") == 200


async def test_bad_requests_are_refused_with_the_limit(phone_table, player, monkeypatch):
    monkeypatch.setattr(phone_seats, "MAX_PHONES", 1)
    ana = await player()
    for name, consent, status, words in [
        ("Ana", False, 409, "tick the box"),
        (" \u200b ", True, 409, "Type your name"),
        ("A" * 61, True, 409, "at most 60 characters"),
        ("A" * 70_000, True, 413, "64000"),
        (None, True, 400, "body"),
    ]:
        assert await ana.join(name, consent) == status
        assert words in ana.answers[-1]
    assert phone_table.wire.ids == ["M"]
    assert await ana.join("Ana") == 200
    assert await (ben := await player()).join("Ben") == 409
    assert "takes 1 phones" in ben.answers[-1]
    for method, path in [("GET", "/join"), ("GET", "/join/view"), ("DELETE", "/join/seat")]:
        assert await ana.ask(method, path, key="é") == 403


async def test_a_player_sees_nothing_until_the_reveal_and_then_only_their_own(phone_table, player):
    wire = phone_table.wire
    ana, *_ = [await player(name) for name in ("Ana", "Ben", "Cy")]
    await wire.mark("start")
    first = (await wire.until(lambda: wire.last("dashboard")))["second"] + 2
    for second in (first, first + 1):
        await wire.until(lambda second=second: wire.last("dashboard")["second"] >= second - 1)
        for id_, target, speaking in [("Ana", "Cy", 0.75), ("Ben", "Ana", 0.25), ("Cy", "Ben", 0)]:
            event = {"type": "event", "participant": id_, "second": second, "speaking": speaking}
            wire.publish(f"events/{id_}", event | {"looks_at": {target: 1}})
    await wire.until(lambda: wire.last("dashboard")["participants"]["Cy"]["watched_s"] == 2)
    for id_ in ("Ana", "Ben", "Cy"):
        wire.publish(f"status/{id_}", {"participant": id_, "state": "ended"})
    await ana.view()
    await wire.mark("end")
    await wire.until(lambda: not wire.last("dashboard")["scored"])
    await ana.view()
    for method, path in [("GET", "/"), ("GET", "/live"), ("GET", "/overlay"), ("POST", "/marks")]:
        assert await ana.ask(method, path, {"kind": "start"}, meeting="m") == 404
    views = [json.loads(answer) for answer in ana.answers if answer.startswith("{")]
    assert [view["recap"] for view in views] == [None] * 3
    assert not any(word in "".join(ana.answers) for word in ("suspicion", "deceiver", "looks_at"))

    await wire.mark("roles", deceivers=["Ben"], confirmed=True)
    recap = (await ana.view(lambda view: view["recap"]))["recap"]
    assert (recap["talk_s"], recap["talk_share"]) == (1.5, 0.75)
    assert (recap["watched"][0], recap["watched_by"]) == (["Cy", 2], [["Ben", 2], ["Cy", 0]])
    assert recap["suspicion"] == wire.last("dashboard")["participants"]["Ana"]["suspicion"]
    assert "deceiver" not in ana.answers[-1]
    assert (await (await player()).view())["recap"] is None

    await wire.mark("start")
    await ana.view(lambda view: not view["recap"])
