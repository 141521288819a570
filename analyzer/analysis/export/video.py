"""The meeting's own video, with what was measured drawn on it. Several cameras make one grid."""

import itertools
import math
from collections.abc import Generator, Iterable
from contextlib import ExitStack, closing
from pathlib import Path

import av
import numpy as np
from av.audio.stream import AudioStream
from msgspec.structs import replace

from analyzer.analysis.export import overlay
from analyzer.common.progress import track
from analyzer.engine.timeline import Timeline
from analyzer.perception.picture import Pixels
from analyzer.perception.voice import RATE, Samples
from analyzer.setup.meeting import Meeting
from analyzer.sources.feed import Link
from analyzer.sources.media.files import Pump, file_frames, file_sound
from analyzer.sources.media.intake import PictureIntake
from analyzer.sources.media.sound import SoundTrack
from analyzer.sources.media.source import MediaSource, meeting_sources
from bridge.messages import Event, Face

FPS = 20
WIDTH_PX = 1280  # of one camera's picture; a grid is half as wide again
SOUND_BITS_A_SECOND = 48_000  # the default is more than this sound can fill, and hangs the encoder
HOLD_S = 2.0  # a picture older than this is shown as black: its video has ended
FACE_REACH_S = 0.3  # a face that was last found longer ago is not drawn


class CameraTile:
    """One video's latest picture, upright and unmirrored, at its place in the grid."""

    def __init__(self, meeting: Meeting, source: MediaSource, stack: ExitStack) -> None:
        self.people = [person.id for person in source.seen]
        self._intake = PictureIntake(replace(meeting, fps=FPS), source, Link())
        frames = stack.enter_context(closing(file_frames(self._intake, _told_already)))
        first = list(itertools.islice(frames, 1))
        picture = self._intake.picture(first[0][1]) if first else None
        self.aspect = picture.width / picture.height if picture else 16 / 9
        self._pump = Pump((item for item in itertools.chain(first, frames)), self._keep)
        self._latest: tuple[float, av.VideoFrame] | None = None
        self._corner, self._size = np.zeros(2, int), np.ones(2, int)

    def paint(self, image: Pixels, cell: tuple[int, int, int, int], time_s: float) -> None:
        """Fit the picture of this moment into a cell: left, top, width and height."""
        self._pump.run(time_s + 1 / FPS)
        if self._latest is None or time_s - self._latest[0] > HOLD_S:
            return
        frame = self._latest[1]
        picture = self._intake.picture(frame)
        whole = np.array([picture.width, picture.height])
        self._size = (whole * min(cell[2:] / whole)).round().clip(1).astype(int)
        self._corner = cell[:2] + (cell[2:] - self._size) // 2
        turns = round(frame.rotation / 90)
        width, height = self._size[:: -1 if turns % 2 else 1].tolist()
        upright = np.rot90(frame.to_ndarray(width=width, height=height, format="rgb24"), turns)
        (left, top), (right, bottom) = self._corner, self._corner + self._size
        image[top:bottom, left:right] = upright[:, ::-1] if picture.mirrored else upright

    def spot(self, face: Face | None, t_s: float) -> overlay.Spot | None:
        """Return where a face is in the grid, at a time within its second."""
        if face is None or not (face.x and face.y and face.z):
            return None
        nearest = int(np.abs(np.array(face.t_s) - t_s).argmin())
        if abs(face.t_s[nearest] - t_s) > FACE_REACH_S:
            return None
        width_px = self._size[0] / face.z[nearest]
        offset = np.array([face.x[nearest], -face.y[nearest]]) * width_px
        return overlay.Spot(self._corner + self._size / 2 + offset, width_px)

    def _keep(self, time_s: float, frame: av.VideoFrame) -> None:
        self._latest = time_s, frame


def write_video(
    timeline: Timeline, meeting: Meeting, batches: Iterable[list[Event]], path: Path
) -> None:
    with ExitStack() as stack:
        sources = meeting_sources(meeting)
        tiles = [CameraTile(meeting, source, stack) for source in sources if source.seen]
        cells, (width, height) = _grid([tile.aspect for tile in tiles])
        heard = [source for source in sources if source.heard]
        sounds = [stack.enter_context(closing(_seconds_of_sound(source))) for source in heard]
        file = stack.enter_context(av.open(str(path), "w", options={"movflags": "+faststart"}))
        video = file.add_stream("libx264", FPS, {"preset": "superfast", "crf": "24"})
        video.cctx.width, video.cctx.height, video.cctx.pix_fmt = width, height, "yuv420p"
        audio = file.add_stream("aac", RATE, layout="mono")
        audio.cctx.bit_rate = SOUND_BITS_A_SECOND
        seats = enumerate(zip(timeline.names, timeline.roster.ids, strict=True), start=1)
        names = [overlay.legible(name, id_, f"seat {number}") for number, (name, id_) in seats]
        seconds = zip(range(timeline.length_s), batches, strict=False)
        for second, batch in track(seconds, "Seconds drawn", timeline.length_s):
            faces = {event.participant: event.face for event in batch}
            for step in range(FPS):
                image = np.zeros((height, width, 3), np.uint8)
                spots: dict[str, overlay.Spot | None] = {}
                for tile, cell in zip(tiles, cells, strict=True):
                    tile.paint(image, cell, second + step / FPS)
                    spots |= {id_: tile.spot(faces.get(id_), step / FPS) for id_ in tile.people}
                overlay.draw(image, _shown(timeline, names, second, spots))
                frame = av.VideoFrame.from_ndarray(image, "rgb24")
                frame.pts = second * FPS + step
                file.mux(video.encode(frame))
            file.mux(_encoded(audio, [next(sound) for sound in sounds], second))
        file.mux([*video.encode(None), *audio.encode(None)])


def _grid(aspects: list[float]) -> tuple[list[tuple[int, int, int, int]], tuple[int, int]]:
    """Return each camera's cell, and the size of the whole, in even numbers of pixels."""
    columns = math.ceil(math.sqrt(len(aspects)))
    rows, aspect = math.ceil(len(aspects) / columns), float(np.median(aspects))
    widest = WIDTH_PX * (1 if columns == 1 else 1.5)
    width = min(widest / columns, 0.75 * widest * aspect / rows)
    width, height = (2 * math.ceil(side / 2) for side in (width, width / aspect))
    cells = [
        (i % columns * width, i // columns * height, width, height) for i in range(len(aspects))
    ]
    return cells, (columns * width, rows * height + overlay.CAPTION_PX)


def _shown(
    timeline: Timeline, names: list[str], second: int, spots: dict[str, overlay.Spot | None]
) -> list[overlay.Shown]:
    people, n = [], len(names)
    for seat, (id_, name) in enumerate(zip(timeline.roster.ids, names, strict=True)):
        looks = timeline.looks[second, seat]
        likeliest = int(looks.argmax())
        target = likeliest if likeliest < n else timeline.targets[likeliest]
        known, speaking = np.isfinite(looks).all(), timeline.speaking[second, seat]
        people.append(overlay.Shown(name, spots.get(id_), speaking, target if known else None))
    return people


def _seconds_of_sound(source: MediaSource) -> Generator[Samples]:
    """Yield each second's samples, with silence where the source has none."""
    sound = SoundTrack(None)
    with closing(file_sound(source, _told_already)) as samples:
        pump = Pump(samples, sound.add)
        for second in itertools.count():
            pump.run(second + 1)
            taken = sound.take(second)
            yield np.zeros(RATE, np.float32) if taken is None else np.nan_to_num(taken)


def _encoded(
    audio: AudioStream, sounds: list[Samples], second: int
) -> list[av.Packet[AudioStream]]:
    mixed = sum(sounds, np.zeros(RATE, np.float32)) / math.sqrt(len(sounds) or 1)
    frame = av.AudioFrame.from_ndarray(mixed.clip(-1, 1)[None], "flt", "mono")
    frame.sample_rate, frame.pts = RATE, second * RATE
    return audio.encode(frame)


def _told_already(loss: str) -> None:
    """Damage to a file was reported when it was analysed."""
