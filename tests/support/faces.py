"""Real faces for tests and accuracy benchmarks: read them, arrange them and watch them."""

import csv
import itertools

import av
import cv2
import numpy as np

from analyzer.meeting import Meeting, Participant
from analyzer.perception.picture import Picture
from analyzer.perception.watcher import FaceWatcher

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


def arrays(path, seconds=None):
    return [frame.to_ndarray(format="rgb24") for frame in frames(path, seconds)]


def picture(image, **options):
    if isinstance(image, np.ndarray):
        i420 = cv2.cvtColor(image, cv2.COLOR_RGB2YUV_I420)
        image = av.VideoFrame.from_ndarray(i420, format="yuv420p")
    return Picture(image, **options)


def meeting_of(count=1, regions=None, **settings):
    regions = regions or [None] * count
    people = [Participant(id=f"P{i + 1}", region=region) for i, region in enumerate(regions)]
    return Meeting(id="test", participants=people, **settings)


def watch(images, meeting=None, fps=FPS, **options):
    """Return [person][second] -> Face or None, for frames or RGB arrays."""
    meeting = meeting or meeting_of()
    watcher = FaceWatcher(meeting, meeting.participants, shared=len(meeting.participants) > 1)
    seconds = []
    for second, group in itertools.groupby(enumerate(images), lambda item: item[0] // fps):
        for index, image in group:
            watcher.see(picture(image, **options), index / fps)
        seconds.append(watcher.take(second))
    watcher.close()
    return list(zip(*seconds, strict=True))


def series(faces, name):
    """Join one of a Face's arrays, or an action unit, over the seconds. Null becomes NaN."""
    parts = (face.units.get(name) or getattr(face, name) for face in faces if face)
    return np.array([value for part in parts for value in part], float)


def times(faces):
    return np.array([second + t for second, face in enumerate(faces) if face for t in face.t_s])
