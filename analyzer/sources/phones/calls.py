"""Answers a phone's WebRTC call, on one address and with no outside server."""

import re

import aioice.ice
from aiortc import RTCBundlePolicy, RTCConfiguration, RTCPeerConnection, RTCSessionDescription

CANDIDATES = re.compile(r"^a=(candidate:|end-of-candidates).*\n?", re.MULTILINE)
MEDIA = re.compile(r"^m=(\w*)", re.MULTILINE)


def use_only(address: str) -> None:
    """Keep this process's media to one address. aioice has no setting for it, and uses them all."""
    aioice.ice.get_host_addresses = lambda use_ipv4, use_ipv6: [address]


async def answer_call(offer: str) -> RTCPeerConnection:
    """Return a connection whose local description is the answer. Raises ValueError for a bad offer.

    The addresses that the offer lists are dropped. So we look up no names and try no hosts, and
    only reply to the one that reaches us with the answer's password.
    """
    if sorted(MEDIA.findall(offer)) not in (["audio"], ["video"], ["audio", "video"]):
        raise ValueError("a call carries one camera, one microphone, or one of each")
    # With no list at all, aiortc asks Google's STUN server.
    call = RTCPeerConnection(RTCConfiguration([], bundlePolicy=RTCBundlePolicy.MAX_BUNDLE))
    try:
        await call.setRemoteDescription(RTCSessionDescription(CANDIDATES.sub("", offer), "offer"))
        await call.setLocalDescription(await call.createAnswer())
    except Exception as error:  # aiortc's parser fails with errors of many kinds
        await call.close()
        raise ValueError(f"not a WebRTC offer that we can answer: {error!r}") from error
    return call
