"""From packets to the frames worth analysing, decoding as little as possible."""

import itertools
import math
import statistics
from collections import deque
from fractions import Fraction

import av
from av.video.stream import VideoStream

from analyzer.sources.feed import Link
from analyzer.sources.media.containers import SIZE_LIMIT, Packet
from analyzer.sources.media.packets import JUMP_S

TICK = Fraction(1, 1_000_000)  # packets are restamped in meeting time
SLOT_PHASE = 1 / 6  # keeps the frames of usual rates away from the slots' edges
SLOTS_REMEMBERED = 128  # more than frames are ever reordered, or thinned

# When analysis lags the clock, first fewer frames are analysed, and then whole runs go undecoded.
THIN_LAG_S = 0.15
THIN_STEP_S = 0.08  # each further lag of this much leaves out one more frame in a row
SKIP_LAG_S = 0.9

INTERLACED_ORDERS = range(2, 6)  # FFmpeg's AVFieldOrder
UNFILTERED_MIN_HEIGHT = 720  # below it, a face is small enough for block edges to matter


def shortcuts(stream: VideoStream, *, small_faces: bool) -> dict[str, str]:
    """Return the decoder options that save time without moving what is measured."""
    context = stream.codec_context
    large = min(context.width, context.height) >= UNFILTERED_MIN_HEIGHT and not small_faces
    return {"skip_loop_filter": "all"} if large and context.name in ("h264", "hevc") else {}


def can_skip(stream: VideoStream) -> bool:
    """In interlaced video two packets may make one frame, so neither can be passed over."""
    return stream.codec_context.field_order not in INTERLACED_ORDERS


class PictureDecoder:
    """Gives one frame for each slot of 1/fps seconds.

    The first packet to fall in a slot is decoded. The slot's other packets are decoded only if
    later frames refer to them, which in MJPEG none do.
    """

    def __init__(self, stream: VideoStream, fps: float, link: Link, *, small_faces: bool) -> None:
        self._context = stream.codec_context
        self._context.thread_count = 1
        self._context.options = {**SIZE_LIMIT, **shortcuts(stream, small_faces=small_faces)}
        self._independent = self._context.codec.intra_only
        # AVI stamps packets in the order of decoding, so the frames take those stamps in turn.
        depth = self._context.reorder_depth if stream.container.format.name == "avi" else 0
        self._stamps: deque[int] = deque(maxlen=depth + 1 if depth else 0)
        self._skips = not depth and can_skip(stream)
        self._times_s: deque[float] = deque(maxlen=SLOTS_REMEMBERED)
        self._fps, self._link = fps, link
        self._first_s: float | None = None
        self._chosen: dict[int, bool] = {}
        self._last_slot = -math.inf
        self._needs_keyframe = False

    def decode(
        self, time_s: float, packet: Packet, due_s: float = -math.inf
    ) -> list[tuple[float, av.VideoFrame]]:
        """Take a packet shown at meeting time `time_s`; return frames with rising times.

        One that is not needed before `due_s` is late only from then on.
        """
        self._times_s.append(time_s)
        lag_s = self._link.now() - max(time_s, due_s) if self._link.now else 0.0
        if packet.is_keyframe or self._independent:
            self._needs_keyframe = False
        if lag_s > SKIP_LAG_S and time_s >= 0:
            self._needs_keyframe = True
        wanted = time_s >= 0 and not packet.is_discard and self._choose(time_s, lag_s)
        if self._needs_keyframe or (self._skips and self._independent and not wanted):
            return []
        self._context.skip_frame = "NONREF" if self._skips and not wanted else "DEFAULT"
        packet.pts, packet.dts, packet.time_base = round(time_s * TICK.denominator), None, TICK
        self._stamps.append(packet.pts)
        # A frame comes out before any packet that shows much earlier goes in, unless its stamp is
        # damaged. Trusting that one would pass over all the frames up to it.
        return self._due(self._context.decode(packet), latest_s=time_s + JUMP_S)

    @property
    def source_fps(self) -> float | None:
        """The rate at which frames have lately come, whatever the source claims."""
        steps_s = [b - a for a, b in itertools.pairwise(sorted(self._times_s)) if b - a > 1e-3]
        return 1 / statistics.median(steps_s) if steps_s else None

    @property
    def gave_frames(self) -> bool:
        return self._last_slot > -math.inf

    def flush(self) -> list[tuple[float, av.VideoFrame]]:
        return self._due(self._context.decode(None), latest_s=math.inf)

    def _slot(self, time_s: float) -> int:
        if self._first_s is None:
            self._first_s = time_s
        return math.floor((time_s - self._first_s) * self._fps + SLOT_PHASE)

    def _choose(self, time_s: float, lag_s: float) -> bool:
        slot = self._slot(time_s)
        if slot in self._chosen:
            return False
        left_out = min(math.ceil((lag_s - THIN_LAG_S) / THIN_STEP_S), int(self._fps) - 1)
        crowded = any(self._chosen.get(slot + k) for k in range(-left_out, left_out + 1))
        self._chosen[slot] = chosen = not (crowded or self._needs_keyframe)
        self._link.drops += not chosen
        if len(self._chosen) > SLOTS_REMEMBERED:
            del self._chosen[next(iter(self._chosen))]
        return chosen

    def _due(
        self, frames: list[av.VideoFrame], latest_s: float
    ) -> list[tuple[float, av.VideoFrame]]:
        due = []
        for frame in frames:
            stamp = self._stamps.popleft() if self._stamps else frame.pts
            if stamp is None or not 0 <= stamp <= latest_s * TICK.denominator:
                continue
            time_s = stamp / TICK.denominator
            slot = self._slot(time_s)
            if slot > self._last_slot and self._chosen.get(slot):
                self._last_slot = slot
                due.append((time_s, frame))
        return due
