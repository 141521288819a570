"""A file's packets in their places in time, and an account of what could not be read."""

import contextlib
import itertools
from collections.abc import Iterator
from datetime import timedelta

import av
from av.container import InputContainer
from av.stream import Stream

from analyzer.sources.media.containers import Packet, demux, duration_s, read_only, start_s

JUMP_S = 1.0  # a step in time that is no ordinary gap between packets
MAX_GAP_S = 3600.0  # in a file of unknown length, a longer step is a new clock and not a pause
MAX_READ_ERRORS = 1000  # in a row; the demuxer will not find its way again
SEEK_MARGIN_S = 5.0  # some demuxers land after the place asked for
SPANS_SHOWN = 3
DEFAULT_STEP_S = 0.04


class PacketReader:
    """Reads one stream. Times are seconds from the file's start."""

    def __init__(self, container: InputContainer, stream: Stream) -> None:
        self._container, self._stream = container, stream
        self._tick_s = float(stream.time_base or 0)
        self._stated_s = duration_s(container, stream)
        self._ordered = container.format.name != "avi"  # AVI stores no time of showing
        self._lost: list[list[float]] = []
        self._end_s = 0.0
        read_only(container, stream)

    def packets(self, from_s: float = 0.0) -> Iterator[tuple[float, Packet]]:
        """Yield each packet with the time at which it is shown, in the order of decoding."""
        shift_s = -start_s(self._container)
        if from_s > SEEK_MARGIN_S and self._stated_s:
            with contextlib.suppress(av.FFmpegError):  # then it is read from the start
                self._container.seek(round((from_s - SEEK_MARGIN_S - shift_s) * av.time_base))
        last_s, step_s = None, DEFAULT_STEP_S
        stamped = ((self._stamp_s(packet), packet) for packet in self._read())
        ahead = itertools.pairwise(itertools.chain(stamped, [(None, av.Packet())]))
        for (stamp_s, packet), (next_stamp_s, _) in ahead:
            expected_s = 0.0 if last_s is None else last_s + step_s
            time_s = expected_s if stamp_s is None else stamp_s + shift_s
            if last_s is None and not self._plausible(time_s, 0):
                shift_s, time_s = shift_s - time_s, 0  # a stream with a clock of its own
            elif last_s is not None and stamp_s is not None and abs(time_s - expected_s) > JUMP_S:
                if next_stamp_s is not None and abs(next_stamp_s + shift_s - last_s) < JUMP_S:
                    time_s = expected_s  # one damaged timestamp
                elif time_s < last_s or not self._plausible(time_s, last_s):
                    shift_s += expected_s - time_s  # joined files: the clock began again
                    time_s = expected_s
                elif time_s > last_s + JUMP_S:
                    self.lose(expected_s, time_s)
            last_s, step_s = time_s, (packet.duration or 0) * self._tick_s or DEFAULT_STEP_S
            if self._ordered and packet.pts is not None and packet.dts is not None:
                reordered_s = (packet.pts - packet.dts) * self._tick_s
                time_s += reordered_s if 0 <= reordered_s < MAX_GAP_S else 0
            self._end_s = max(self._end_s, time_s + step_s)
            if packet.is_corrupt:
                self.lose(time_s)
            yield time_s, packet

    def lose(self, from_s: float, to_s: float | None = None) -> None:
        to_s = from_s if to_s is None else to_s
        if self._lost and from_s <= self._lost[-1][1] + JUMP_S:
            self._lost[-1][1] = max(self._lost[-1][1], to_s)
        else:
            self._lost.append([from_s, to_s])

    def losses(self) -> str | None:
        """After the last packet, say what was missing."""
        kind = "pictures" if self._stream.type == "video" else "sound"
        notes = []
        if self._lost:
            spans = [f"{_clock(a)} to {_clock(max(b, 0) + 1)}" for a, b in self._lost[:SPANS_SHOWN]]
            if more := len(self._lost[SPANS_SHOWN:]):
                spans.append(f"{more} more places")
            notes.append(f"{kind} damaged or missing at {', '.join(spans)}")
        if self._stated_s and self._end_s < self._stated_s - JUMP_S:
            notes.append(
                f"no {kind} after {_clock(self._end_s)}, though it should last "
                f"{_clock(round(self._stated_s))} (was it cut short?)"
            )
        return "; ".join(notes) or None

    def _plausible(self, time_s: float, last_s: float) -> bool:
        if self._stated_s:
            return time_s <= self._stated_s + JUMP_S
        return time_s - last_s < MAX_GAP_S

    def _stamp_s(self, packet: Packet) -> float | None:
        stamp = packet.pts if packet.dts is None else packet.dts
        return None if stamp is None else stamp * self._tick_s

    def _read(self) -> Iterator[Packet]:
        errors = 0
        while errors < MAX_READ_ERRORS:
            try:
                for packet in demux(self._container, [self._stream]):
                    errors = 0
                    yield packet
                return
            except av.FFmpegError:
                errors += 1
                self.lose(self._end_s)


def _clock(time_s: float) -> str:
    return str(timedelta(seconds=max(int(time_s), 0)))
