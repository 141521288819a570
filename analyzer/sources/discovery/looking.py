"""Single pictures from anywhere in a video."""

import contextlib

import av

from analyzer.perception.picture import Picture
from analyzer.sources.media.containers import open_file, start_s, video_stream
from bridge.errors import UserError


def picture_at(path: str, time_s: float, *, exact: bool = True) -> Picture | None:
    """Return the picture shown at a time or, unless `exact`, the keyframe before it."""
    with open_file(path) as container, contextlib.suppress(av.FFmpegError):
        if (stream := video_stream(container)) is None:
            raise UserError(f"{path}: it holds no video that can be decoded")
        stamp_s = start_s(container) + time_s
        if time_s:
            container.seek(round(stamp_s * av.time_base))
        for frame in container.decode(stream):
            if not exact or frame.time is None or frame.time >= stamp_s - 1e-3:
                return Picture(frame, pixel_aspect=float(stream.sample_aspect_ratio or 1))
    return None
