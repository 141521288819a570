"""What an offer can make the host do."""

import asyncio
import socket

import aioice.ice
import pytest
from aiortc import RTCConfiguration, RTCPeerConnection

from analyzer.sources.phones.calls import answer_call, use_only
from analyzer.sources.phones.line import Line, LineEnd


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    monkeypatch.setattr(aioice.ice, "get_host_addresses", None)  # so that it is put back
    use_only("127.0.0.1")


async def offer_of(*kinds):
    phone = RTCPeerConnection(RTCConfiguration([]))
    for kind in kinds:
        phone.addTransceiver(kind, "sendonly")
    offer = await phone.createOffer()
    await phone.close()
    return offer.sdp


async def test_the_addresses_in_an_offer_are_not_tried():
    with socket.socket(type=socket.SOCK_DGRAM) as bystander:
        bystander.bind(("127.0.0.1", 0))
        candidate = f"a=candidate:1 1 udp 1 127.0.0.1 {bystander.getsockname()[1]} typ host\r\n"
        call = await answer_call(await offer_of("video") + candidate)
        await asyncio.sleep(0.2)
        lines = call.localDescription.sdp.splitlines()
        await call.close()
        with pytest.raises(BlockingIOError):
            bystander.recv(1, socket.MSG_DONTWAIT)
    assert [line.split()[4] for line in lines if line.startswith("a=candidate")] == ["127.0.0.1"]


async def test_a_bad_offer_is_refused():
    for offer in ("hello", "v=0\r\nm=audio", await offer_of("video", "video")):
        with pytest.raises(ValueError, match=r"one camera|not a WebRTC offer"):
            await answer_call(offer)


async def test_only_the_worker_with_the_secret_gets_an_offer():
    heard = []

    async def answer(offer):
        heard.append(offer)
        return offer.upper()

    async with Line() as line:
        stranger = asyncio.create_task(LineEnd(line.end.port, bytes(16)).answer_offers(answer))
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(line.ask("first"), 0.2)
        stranger.cancel()
        worker = asyncio.create_task(line.end.answer_offers(answer))
        assert [await line.ask("second"), await line.ask("third")] == ["SECOND", "THIRD"]
    await worker  # it ends with the line
    assert heard == ["second", "third"]
