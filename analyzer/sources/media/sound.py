"""From packets to 16 kHz samples, laid out second by second on the meeting's clock."""

import av
import numpy as np

from analyzer.perception.voice import RATE, Samples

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
        if (found := (frame.format.name, layout.name, frame.sample_rate)) != self._format:
            self._format = found
            self._resampler = av.AudioResampler("flt", rate=RATE, threads=1)
        frame.pts = None
        parts = [
            np.frombuffer(memoryview(part.planes[0]), np.float32, part.samples * layout.nb_channels)
            for part in self._resampler.resample(frame)
        ]
        return np.concatenate(parts or [np.empty(0, np.float32)]).reshape(-1, layout.nb_channels)

    def decode(
        self, time_s: float, packet: av.Packet[av.AudioStream]
    ) -> list[tuple[float, Samples]]:
        """Decode a packet stamped `time_s` into runs of samples, each with its own start."""
        runs = []
        for index, frame in enumerate(packet.decode()):
            if not index and frame.pts is not None and packet.pts is not None:
                # The decoder trims an encoder's lead-in, or holds sound back by a packet.
                tick = packet.time_base
                time_s += (frame.pts - packet.pts) * tick.numerator / tick.denominator
            runs.append((time_s, self.convert(frame)))
            time_s += frame.samples / frame.sample_rate
        return runs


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
