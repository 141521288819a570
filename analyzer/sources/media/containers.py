"""Opening media files with FFmpeg, and choosing their streams."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Discard, Disposition, Stream
from av.video.stream import VideoStream

from analyzer.sources.media.source import MediaSource
from bridge.errors import UserError
from bridge.limits import MAX_PICTURE_PIXELS

type Packet = av.Packet[Any]

SIZE_LIMIT = {"max_pixels": str(MAX_PICTURE_PIXELS)}
# A playlist or an SDP file may name hosts; the whitelist keeps FFmpeg off the network.
FILE_OPTIONS = {"protocol_whitelist": "file", "threads": "1", **SIZE_LIMIT}
TEXT_CODECS = {"ansi", "bintext", "idf", "xbin"}  # FFmpeg plays a text file as a video


def open_file(source: MediaSource | str) -> InputContainer:
    """Open a file, or a source's chapters as one."""
    if isinstance(source, str):
        return _open_one(source)
    if source.address != source.media.video or not source.media.chapters:
        return _open_one(source.address)
    script, first = ["ffconcat version 1.0"], None
    for path in (source.address, *source.media.chapters):
        with _open_one(path) as chapter:
            first = first or _make_up(chapter)
            if _make_up(chapter) != first:
                raise UserError(
                    f"{path}: its pictures or sound are of another kind than those of "
                    f"{source.name}; list only the chapters of one recording"
                )
            script.append("file 'file:" + path.replace("'", r"'\''") + "'")
            if length_s := duration_s(chapter):
                script.append(f"duration {length_s}")
    options = FILE_OPTIONS | {"safe": "0"}
    return av.open(io.BytesIO("\n".join(script).encode()), "r", "concat", options=options)


def _make_up(container: InputContainer) -> tuple[object, ...]:
    """Return what must not change from one chapter to the next."""
    video, audio = video_stream(container), audio_stream(container)
    return (
        video and (video.index, video.codec_context.name, video.time_base),
        audio and (audio.index, audio.codec_context.name, audio.time_base),
    )


def _open_one(path: str) -> InputContainer:
    if not Path(path).is_file():
        cause = "it is a folder, not a file" if Path(path).is_dir() else "no such file"
        raise UserError(f"{path}: {cause}")
    try:
        return av.open(Path(path), options=FILE_OPTIONS)
    except av.PermissionError:
        raise UserError(f"{path}: no permission to read it") from None
    except av.FFmpegError:
        raise UserError(
            f"{path}: not a video or sound file that can be read "
            "(an MP4 or MOV whose recording never finished has no index, and needs repair)"
        ) from None


def video_stream(container: InputContainer) -> VideoStream | None:
    """Return the moving pictures, which cover art, a photograph and text are not."""
    if container.format.name == "image2" or container.format.name.endswith("_pipe"):
        return None
    moving = [
        stream
        for stream in container.streams.video
        if stream.codec_context is not None
        and stream.codec_context.name not in TEXT_CODECS
        and not stream.disposition & (Disposition.attached_pic | Disposition.still_image)
    ]
    return min(moving, key=_not_default, default=None)


def audio_stream(container: InputContainer) -> AudioStream | None:
    playable = [stream for stream in container.streams.audio if stream.codec_context is not None]
    return min(playable, key=_not_default, default=None)


def _not_default(stream: Stream) -> bool:
    return not stream.disposition & Disposition.default


def wanted_streams(
    container: InputContainer, source: MediaSource
) -> tuple[VideoStream | None, AudioStream | None]:
    """Return the streams that the source is there to give. A video may lack sound."""
    video = video_stream(container) if source.seen else None
    audio = audio_stream(container) if source.heard else None
    if source.seen and video is None:
        cure = " (give a sound file as `audio`)" if audio_stream(container) else ""
        raise UserError(f"{source.name}: it holds no video that can be decoded{cure}")
    if audio is None and not source.seen and source.address == source.media.audio:
        raise UserError(f"{source.name}: it holds no sound that can be decoded")
    if video:
        width, height = video.codec_context.width, video.codec_context.height
        # FFmpeg zeroes a size past the limit. A stream may not have told its size yet.
        if width * height > MAX_PICTURE_PIXELS or not (width or source.live):
            raise UserError(
                f"{source.name}: its pictures are unreadable or past the limit of "
                f"{MAX_PICTURE_PIXELS:,} pixels"
            )
    if audio and audio.codec_context.channels:
        check_channels(source, audio.codec_context.channels)
    return video, audio


def check_channels(source: MediaSource, count: int) -> None:
    for person, channel in source.heard.items():
        if channel and channel > count:
            raise UserError(
                f'{source.name}: participant "{person}" has audio_channel = {channel}, '
                f"but the last channel is {count}"
            )


def read_only(container: InputContainer, *kept: Stream | None) -> None:
    """Let the demuxer pass over the other streams' data."""
    for stream in container.streams:
        if not any(stream is other for other in kept):
            stream.discard = Discard.all


def demux(container: InputContainer, streams: list[Stream]) -> Iterator[Packet]:
    """Yield the packets that hold data."""
    for packet in container.demux(tuple(streams)):
        if packet.size:
            yield packet
        elif packet.dts is None and packet.pos is None:
            # PyAV's mark for the end. Past it, PyAV fails on any stream that turned up midway.
            return


def duration_s(container: InputContainer, stream: Stream | None = None) -> float | None:
    """Return where a stream, or the whole file, says that it ends, from the file's start."""
    if stream is not None and stream.duration and stream.time_base:
        end_s = float(((stream.start_time or 0) + stream.duration) * stream.time_base)
        return end_s - (start_s(container) if stream.start_time is not None else 0)
    return container.duration / av.time_base if container.duration else None


def start_s(container: InputContainer) -> float:
    return (container.start_time or 0) / av.time_base
