"""Keeping a live source open: a thread reads it, another analyses it, and failures are retried."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Iterator

import av
from av.stream import Stream
from av.video.stream import VideoStream

from analyzer.perception.voice import Samples
from analyzer.sources.media.batches import Batch, in_batches
from analyzer.sources.media.containers import Packet, read_only, wanted_streams
from analyzer.sources.media.intake import MediaAnalyzer
from analyzer.sources.media.keep import Keepers
from analyzer.sources.media.microphones import microphone_sound
from analyzer.sources.media.sound import Resampler
from analyzer.sources.media.streams import SILENCE_S, explain, live_packets, open_live
from bridge.errors import UserError

FIRST_RETRY_S = 0.25
LAST_RETRY_S = 2.0  # short, so that a camera is back within 5 s of its return
REFUSED_RETRY_S = 10.0  # cameras lock an account that keeps failing to log in
CLOSE_WAIT_S = 1.0  # a thread stuck in a dead connection is left to time out by itself

log = logging.getLogger(__name__)


class LiveReader:
    def __init__(self, intake: MediaAnalyzer, keepers: Keepers) -> None:
        assert intake.link.now, "a live feed needs the meeting's clock"
        self._intake, self._source, self._now = intake, intake.source, intake.link.now
        self._keepers = keepers
        self.trouble: str | None = None
        self._retry_s = FIRST_RETRY_S
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._supervise, name="source", daemon=True)
        self._thread.start()

    def advance(self, until_s: float) -> bool:
        """The threads do the work, and there is always more to come."""
        if not self._thread.is_alive():
            raise RuntimeError(f"{self._source.name}: its reader crashed")
        return True

    def close(self) -> None:
        self._closed.set()
        self._thread.join(CLOSE_WAIT_S)

    def _supervise(self) -> None:
        read = self._microphone if self._source.address.startswith("mic:") else self._container
        while not self._closed.is_set():
            began_s = time.monotonic()
            try:
                read()
            except UserError as error:
                self._fail(str(error))
            except (av.FFmpegError, TimeoutError, EOFError) as error:
                self._fail(explain(self._source, error))
                if isinstance(error, av.HTTPUnauthorizedError):
                    self._retry_s = REFUSED_RETRY_S
            self._closed.wait(max(began_s + self._retry_s - time.monotonic(), FIRST_RETRY_S))
            self._retry_s = min(2 * self._retry_s, LAST_RETRY_S)

    def _fail(self, trouble: str) -> None:
        if self.trouble is None and not self._closed.is_set():
            log.warning("%s; trying again", trouble)
        self.trouble = trouble

    def _arriving(self) -> bool:
        """Note that the source works, and return whether to read on."""
        if self.trouble:
            log.info("%s: connected", self._source.name)
            self._intake.link.reconnects += 1
            self.trouble, self._retry_s = None, FIRST_RETRY_S
        return not self._closed.is_set()

    def _hear(self, time_s: float, samples: Samples) -> None:
        self._keepers.hear(self._source, time_s, samples)
        self._intake.hear(time_s, samples)

    def _microphone(self) -> None:
        for time_s, samples in microphone_sound(self._source, self._now, SILENCE_S):
            if not self._arriving():
                return
            self._hear(time_s, samples)

    def _container(self) -> None:
        with contextlib.ExitStack() as stack:
            container = stack.enter_context(open_live(self._source))
            video, audio = wanted_streams(container, self._source)
            streams: list[Stream] = [stream for stream in (video, audio) if stream is not None]
            read_only(container, *streams)
            analyse = stack.enter_context(self._analysis(video)) if video else None
            listen = stack.enter_context(self._listening()) if audio else None
            keeper = stack.enter_context(self._keepers.keep(self._source, streams))
            for time_s, packet in live_packets(container, streams, self._now):
                if packet.stream is streams[0] and not self._arriving():
                    return
                if keeper:
                    keeper.write(time_s, packet)
                if offer := analyse if packet.stream is video else listen:
                    offer(time_s, packet)

    def _listening(self) -> contextlib.AbstractContextManager[Callable[[float, Packet], object]]:
        resampler = Resampler()

        def work(batch: Batch, _: float) -> None:
            for run in resampler.decode(batch):
                self._hear(*run)

        return in_batches(work, self._now)

    @contextlib.contextmanager
    def _analysis(self, stream: VideoStream) -> Iterator[Callable[[float, Packet], object]]:
        decoder = self._intake.decoder(stream)
        broken = False

        def analyse(run: Batch, due_s: float) -> None:
            frames = []
            for item in run:
                # A stream joined between keyframes cannot be decoded until the next one.
                with contextlib.suppress(av.FFmpegError):
                    frames += decoder.decode(*item, due_s)
            for time_s, frame in frames:
                self._intake.see(time_s, frame)

        def work(batch: Batch, due_s: float) -> None:
            behind = self._now() > due_s  # then each frame's time decides whether the next is taken
            for run in [[item] for item in batch] if behind else [batch]:
                analyse(run, due_s)

        def offer(time_s: float, packet: Packet) -> None:
            nonlocal broken
            broken = (broken and not packet.is_keyframe) or not queue(time_s, packet)
            self._intake.link.drops += broken

        with in_batches(work, self._now) as queue:
            yield offer
