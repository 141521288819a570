"""A phone that costs little: it sends packets that were encoded beforehand, as a browser would."""

import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from uuid import uuid4

import aiohttp
from aiortc import RTCBundlePolicy, RTCConfiguration, RTCPeerConnection, RTCSessionDescription
from aiortc.contrib.media import MediaPlayer

from analyzer.sources.phones.calls import use_only
from tests.support import program

# What the join page asks of a browser. Keyframes recur, since none can be sent on request.
ENCODING = "-r 10 -c:v libvpx -deadline realtime -minrate 400k -maxrate 400k -b:v 400k -g 50 "
ENCODING += "-cpu-used 8 -auto-alt-ref 0 -c:a libopus -b:a 32k -ar 48000"


def encoded(video: Path, folder: Path, seconds: int) -> Path:
    options = ["-v", "error", "-t", str(seconds), "-i", str(video), *ENCODING.split()]
    subprocess.run([program("ffmpeg"), *options, path := folder / "sent.webm"], check=True)
    return path


@asynccontextmanager
async def sending(link: str, name: str, clip: Path) -> AsyncIterator[None]:
    use_only("127.0.0.1")
    call = RTCPeerConnection(RTCConfiguration([], bundlePolicy=RTCBundlePolicy.MAX_BUNDLE))
    player = MediaPlayer(clip, decode=False)
    try:
        for track in (player.audio, player.video):
            call.addTransceiver(track, "sendonly")
        await call.setLocalDescription(await call.createOffer())
        async with aiohttp.ClientSession(
            headers={"X-Seat": uuid4().hex},
            connector=aiohttp.TCPConnector(ssl=False),
            raise_for_status=True,
        ) as http:
            await http.post(link.replace("?", "/seat?"), json={"name": name, "consent": True})
            offer = {"sdp": call.localDescription.sdp}
            answer = await (await http.post(link.replace("?", "/call?"), json=offer)).json()
        await call.setRemoteDescription(RTCSessionDescription(answer["sdp"], "answer"))
        yield
    finally:
        await call.close()
