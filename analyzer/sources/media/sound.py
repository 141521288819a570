"""From packets to 16 kHz samples, laid out second by second on the meeting's clock."""

from collections.abc import Callable, Iterable, Iterator

import av
import numpy as np

from analyzer.perception.voice import RATE, Samples

type Stamped = Iterable[tuple[float, av.Packet[av.AudioStream]]]

RUN_S, JOIN_S = 0.5, 0.005  # frames that follow on within the second figure are converted together
# Timestamps are rounded and clocks jitter, so within this much the samples simply follow on.
SLIP = RATE * 30 // 1000
OPPOSED = -0.5  # a channel that correlates so with the first is wired the wrong way round
OPPOSED_MEMORY = 10 * RATE


class Resampler:
    """Gives [sample, channel] at RATE, even when the format changes in mid-stream."""

    def __init__(self) -> None:
        self._format: tuple[str, str, int] | None = None

    def convert(self, frame: av.AudioFrame) -> Samples:
        layout = frame.layout
        if (found := _format(frame)) != self._format:
            self._format = found
            self._resampler = av.AudioResampler("flt", rate=RATE, threads=1)
        frame.pts = None
        parts = [
            np.frombuffer(memoryview(part.planes[0]), np.float32, part.samples * layout.nb_channels)
            for part in self._resampler.resample(frame)
        ]
        return np.concatenate(parts or [np.empty(0, np.float32)]).reshape(-1, layout.nb_channels)

    def decode(
        self, packets: Stamped, lose: Callable[[float], None] = lambda _: None
    ) -> Iterator[tuple[float, Samples]]:
        """Yield runs of samples, each with its start. Converting every frame would cost twice."""
        run: av.AudioFifo | None = None
        start_s = end_s = 0.0
        kind = None
        for time_s, frame in _frames(packets, lose):
            earlier, kind = kind, _format(frame)
            if run and (kind != earlier or abs(time_s - end_s) > JOIN_S or end_s - start_s > RUN_S):
                yield from self._converted(start_s, run)
                run = None
            if not run:
                run, start_s, end_s = av.AudioFifo(), time_s, time_s
            frame.pts = None
            run.write(frame)
            end_s += frame.samples / frame.sample_rate
        if run:
            yield from self._converted(start_s, run)

    def _converted(self, start_s: float, run: av.AudioFifo) -> Iterator[tuple[float, Samples]]:
        if frame := run.read():
            yield start_s, self.convert(frame)


def _format(frame: av.AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate


def _frames(
    packets: Stamped, lose: Callable[[float], None]
) -> Iterator[tuple[float, av.AudioFrame]]:
    """Decode the packets. A damaged one leaves a gap."""
    for time_s, packet in packets:
        try:
            frames = packet.decode()
        except av.FFmpegError:
            lose(time_s)
            continue
        pts = frames[0].pts if frames else None
        if pts is not None and packet.pts is not None and pts != packet.pts:
            # The decoder trims an encoder's lead-in, or holds sound back by a packet.
            time_s += float((pts - packet.pts) * packet.time_base)
        for frame in frames:
            yield time_s, frame
            time_s += frame.samples / frame.sample_rate


class SoundTrack:
    """One channel's samples for the seconds not yet taken. NaN marks what was not heard."""

    def __init__(self, channel: int | None) -> None:
        self._channel = channel
        self._seconds: dict[int, Samples] = {}
        self._next: int | None = None
        self._products = np.zeros((1, 1))  # of each two channels, fading

    def add(self, time_s: float, samples: Samples) -> None:
        """Place `samples` [sample, channel], which start at `time_s`."""
        count = samples.shape[1]
        if self._channel is None and count > 1:
            mono = self._mixed(samples)
        elif (self._channel or 1) <= count:
            mono = samples[:, (self._channel or 1) - 1]
        else:
            return
        position = round(time_s * RATE)
        if self._next is not None and abs(position - self._next) <= SLIP:
            position = self._next
        self._next = position + len(mono)
        while len(mono):
            second, start = divmod(position, RATE)
            part, mono = mono[: RATE - start], mono[RATE - start :]
            position += len(part)
            if second >= 0:
                if second not in self._seconds:
                    self._seconds[second] = np.full(RATE, np.nan, np.float32)
                self._seconds[second][start : start + len(part)] = part

    def _mixed(self, samples: Samples) -> Samples:
        """Average the channels, turning over any that would cancel the first."""
        count = samples.shape[1]
        if len(self._products) != count or not np.isfinite(self._products[0, 0]):
            self._products = np.zeros((count, count))
        self._products *= max(1 - len(samples) / OPPOSED_MEMORY, 0)
        self._products += samples.T @ samples
        weights, first = np.full(count, 1 / count, np.float32), self._products[0]
        if first.min() < 0:
            weights[first < OPPOSED * np.sqrt(first[0] * self._products.diagonal())] *= -1
        mono: Samples = samples @ weights
        return mono

    def take(self, second: int) -> Samples | None:
        """Return a second's samples [RATE], and forget it and all before it."""
        samples = self._seconds.get(second)
        self._seconds = {s: kept for s, kept in self._seconds.items() if s > second}
        return samples
