"""Real faces for tests and accuracy benchmarks: read them, arrange them and watch them."""

import csv
import functools
import itertools

import av
import cv2
import numpy as np

from analyzer.perception.picture import Picture
from analyzer.perception.survey.stints import Surveyor
from analyzer.perception.watcher import FaceWatcher
from analyzer.setup.meeting import Meeting, Participant
from tests.support import DATA

FPS = 10


def labels(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def frames(path, seconds=None, fps=FPS):
    """Yield a video's frames at `fps`, or a photograph's one frame."""
    with av.open(str(path)) as file:
        count, start_s = 0, None
        for frame in file.decode(video=0):
            start_s = frame.time if start_s is None else start_s
            if seconds and count >= seconds * fps:
                return
            if frame.time - start_s >= count / fps - 1e-3:
                count += 1
                yield frame


@functools.cache
def clip(name, seconds=2, size=(320, 180)):
    """Return the start of a video in the test data, or a photograph, as RGB tiles of one size."""
    return [tile(frame.to_ndarray(format="rgb24"), size) for frame in frames(DATA / name, seconds)]


def head(person, pan=0, tilt=0):
    """Return a 384 x 288 RGB photograph from Pointing'04."""
    pattern = f"Person{person:02}/person{person:02}1??{tilt:+}{pan:+}.jpg"
    return clip(next((DATA / "head_pose").glob(pattern)), size=(384, 288))[0]


def picture(image, **options):
    if isinstance(image, np.ndarray):
        i420 = cv2.cvtColor(image, cv2.COLOR_RGB2YUV_I420)
        image = av.VideoFrame.from_ndarray(i420, format="yuv420p")
    return Picture(image, **options)


def swayed(image, index):
    """Move every other picture a little, as anyone does who is no photograph."""
    if not isinstance(image, np.ndarray):
        return image
    return np.roll(image, index % 2 * max(len(image) // 250, 1), axis=0)


def meeting_of(count=1, regions=None, **settings):
    regions = regions or [None] * count
    people = [Participant(id=f"P{i + 1}", region=region) for i, region in enumerate(regions)]
    return Meeting(id="test", participants=people, **settings)


def watch(images, meeting=None, fps=FPS, sway=True, **options):
    """Return [person][second] -> Face or None, for frames or RGB arrays, which `sway`."""
    meeting = meeting or meeting_of()
    watcher = FaceWatcher(meeting, meeting.participants, shared=len(meeting.participants) > 1)
    seconds = []
    for second, group in itertools.groupby(enumerate(images), lambda item: item[0] // fps):
        for index, image in group:
            watcher.see(picture(swayed(image, index * sway), **options), index / fps)
        seconds.append(watcher.take(second))
    watcher.close()
    return list(zip(*seconds, strict=True))


def surveyed(images, fps=FPS):
    """Return the stints in frames or RGB arrays, and whether each look for seams found some."""
    surveyor, seconds = Surveyor("litert"), []
    for second, group in itertools.groupby(enumerate(images), lambda item: item[0] // fps):
        for index, image in group:
            surveyor.see(picture(image), index / fps)
        seconds.append(surveyor.take(second))
    seconds.append(surveyor.take(len(seconds), last=True))
    surveyor.close()
    stints = [stint for second in seconds for stint in second.ended]
    return stints, [second.tiled for second in seconds if second.tiled is not None]


def series(faces, name):
    """Join one of a Face's arrays, or an action unit, over the seconds. Null becomes NaN."""
    parts = (face.units.get(name) or getattr(face, name) for face in faces if face)
    return np.array([value for part in parts for value in part], float)


def times(faces):
    return np.array([second + t for second, face in enumerate(faces) if face for t in face.t_s])


def tile(image, size):
    """Cut the middle out of an image to fill (width, height), as a call does."""
    zoom = max(size[0] / image.shape[1], size[1] / image.shape[0])
    scaled = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    return cv2.getRectSubPix(scaled, size, (scaled.shape[1] // 2, scaled.shape[0] // 2))


def gallery(images, columns=2, size=(640, 360)):
    """Lay images out in reading order; None is a tile whose camera is off."""
    rows = -(-len(images) // columns)
    width, height = size[0] // columns, size[1] // rows
    canvas = np.full((size[1], size[0], 3), 32, np.uint8)
    for index, image in enumerate(images):
        top, left = index // columns * height, index % columns * width
        if image is not None:
            canvas[top : top + height, left : left + width] = tile(image, (width, height))
    return canvas


def tiles_of(faces, columns=2, rows=2, aspect=16 / 9):
    """Return the tile of a gallery that each of a person's frames came from."""
    x, y, z = (series(faces, name) for name in "xyz")
    return ((0.5 - aspect * y / z) * rows // 1 * columns + (0.5 + x / z) * columns // 1).astype(int)


def looped(images, index):
    """Play a clip forward and back for ever, so that it never jumps."""
    index %= 2 * len(images)
    return images[min(index, 2 * len(images) - 1 - index)]
