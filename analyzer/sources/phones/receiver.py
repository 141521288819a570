"""In a phone's worker: takes its calls, and hands their pictures and sound to perception."""

import asyncio
import logging
import math
import threading
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, suppress

import av
from aiortc import MediaStreamError, MediaStreamTrack

from analyzer.sources.media.clock import SourceClock
from analyzer.sources.media.intake import MediaAnalyzer
from analyzer.sources.media.sound import Resampler
from analyzer.sources.phones.calls import answer_call, use_only
from analyzer.sources.phones.line import LineEnd
from bridge.loop import race

SILENCE_S = 1.5  # with nothing arriving, the phone counts as away
AWAY = "nothing is arriving from the phone: it is locked, or off the Wi-Fi"
WAITING_PICTURES = 3  # Wi-Fi delivers in bursts; with more waiting, the oldest is dropped
HELD_PACKETS = 3  # of sound, which aiortc keeps back in case one is out of order
MIN_SPACING = 0.6  # of the time between analysed frames, for a phone that sends more than asked

log = logging.getLogger(__name__)


class PhoneReader:
    """One thread receives and another analyses, so that slow analysis never delays the sound."""

    def __init__(self, intake: MediaAnalyzer, address: str, line: LineEnd) -> None:
        assert intake.link.now, "a live feed needs the meeting's clock"
        self.trouble: str | None = None
        self._intake, self._now = intake, intake.link.now
        self._pictures = asyncio.Queue[tuple[float, av.VideoFrame]](WAITING_PICTURES)
        self._call = AsyncExitStack()
        self._arrival_s = -math.inf
        self._closed = asyncio.Event()
        self._loop = asyncio.SelectorEventLoop()
        use_only(address)
        self._thread = threading.Thread(
            target=self._loop.run_until_complete, args=[self._run(line)], name="phone", daemon=True
        )
        self._thread.start()

    def advance(self, until_s: float) -> bool:
        """The threads do the work, and there is always more to come."""
        if not self._thread.is_alive():
            raise RuntimeError(f"{self._intake.source.people[0]}: the phone's reader crashed")
        self.trouble = AWAY if self._now() - self._arrival_s > SILENCE_S else None
        self._intake.link.detail = self.trouble  # phones come and go, so none of it stays shown
        return True

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closed.set)
        self._thread.join(SILENCE_S)

    async def _run(self, line: LineEnd) -> None:
        async def until_closed() -> None:
            await self._closed.wait()

        async with self._call, asyncio.TaskGroup() as self._tracks:
            await race(line.answer_offers(self._answer), self._analyse(), until_closed())
            await self._call.aclose()
            await self._closed.wait()

    async def _answer(self, offer: str) -> str:
        """A new call replaces the last."""
        try:
            call = await answer_call(offer)
        except ValueError as error:
            log.warning(f"{self._intake.source.people[0]}'s phone: {error}")
            return ""
        await self._call.aclose()
        self._call.push_async_callback(call.close)
        self._intake.link.reconnects += self._arrival_s > -math.inf
        for track in filter(None, (receiver.track for receiver in call.getReceivers())):
            follow = self._watch if track.kind == "video" else self._listen
            self._call.callback(self._tracks.create_task(follow(track)).cancel)
        return call.localDescription.sdp

    async def _frames[F: (av.VideoFrame, av.AudioFrame)](
        self, track: MediaStreamTrack, kind: type[F]
    ) -> AsyncIterator[tuple[float, F]]:
        """Yield a track's frames, each with the meeting time of its start."""
        clock = SourceClock()
        with suppress(MediaStreamError):
            while isinstance(frame := await track.recv(), kind):
                self._arrival_s = self._now()
                # Sound is sent when its last sample is in; a picture, at once.
                length_s = frame.samples / frame.rate if isinstance(frame, av.AudioFrame) else 0
                start_s = self._arrival_s - (1 + HELD_PACKETS) * length_s
                yield clock.place(frame.time, start_s), frame

    async def _listen(self, track: MediaStreamTrack) -> None:
        resampler = Resampler()
        async for time_s, frame in self._frames(track, av.AudioFrame):
            self._intake.hear(time_s, resampler.convert(frame))

    async def _watch(self, track: MediaStreamTrack) -> None:
        due_s = -math.inf
        async for time_s, frame in self._frames(track, av.VideoFrame):
            if time_s < due_s:
                continue
            due_s = time_s + MIN_SPACING / self._intake.meeting.fps
            if self._pictures.full():
                self._pictures.get_nowait()
                self._intake.link.drops += 1
            self._pictures.put_nowait((time_s, frame))

    async def _analyse(self) -> None:
        while True:
            await asyncio.to_thread(self._intake.see, *await self._pictures.get())
